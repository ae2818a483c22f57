#include "engine/voice_styles.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/setting.h"
#include "emotion/labels.h"

namespace mien {

void apply_voice_styles(const Path& path, std::span<Action> actions) {
  const toml::table file = read_toml(path);
  const Setting top = Setting::top(file, "styles", 1);
  if (const auto all = top.find("all")) {
    for (Action& action : actions) action.voice = read_voice(*all, action.voice);
  }
  std::vector<std::string> names(actions.size());
  std::ranges::transform(actions, names.begin(), &Action::name);
  const LabelSet labels(names);
  for (const Setting& style : top.entries()) {
    if (style.name() == "format" || style.name() == "version" || style.name() == "all") continue;
    if (const std::optional<int> action = labels.find(style.name())) {
      actions[*action].voice = read_voice(style, actions[*action].voice);
    } else {
      style.fail(
          fmt::format("unknown action \"{}\"; choose from all, {}", style.name(), fmt::join(names, ", ")));
    }
  }
}

}  // namespace mien
