#include "output/destinations.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "base/error.h"
#include "output/send/servos.h"

namespace mien {
namespace {

constexpr std::size_t kMaxDestinations = 32;

struct Entry {
  Url url;
  const DestinationKind* kind = nullptr;
  std::size_t rig = 0;
  double delay = 0;
  std::unique_ptr<Destination> destination;
};

Path resolved(const Path& path) {
  std::error_code ignored;
  const Path result = weakly_canonical(absolute(path), ignored);
  return result.empty() ? path : result;
}

}  // namespace

struct Destinations::State {
  Report report;
  std::mutex reporting;
  std::vector<Rig> rigs;
  std::vector<Entry> entries;  // after what their threads use
  Pose pose;

  ~State() {
    for (const Entry& entry : entries) {
      if (entry.destination) entry.destination->end(false);
    }
  }

  void say(const Url& url, const std::string& line) {
    const std::lock_guard lock(reporting);
    if (report) report(fmt::format("{}: {}", url.place == "-" ? "standard output" : url.name, line));
  }

  std::size_t add_rig(const std::string& name) {
    Rig rig = Rig::load(name);
    const auto same = std::ranges::find(rigs, rig.path, &Rig::path);
    if (same != rigs.end()) return same - rigs.begin();
    rigs.push_back(std::move(rig));
    return rigs.size() - 1;
  }

  void add(Url url, bool rig_chosen) {
    Entry& entry = entries.emplace_back(Entry{std::move(url)});
    concerning(entry.url.name, [&] {
      entry.kind = &kind_of(entry.url);
      entry.delay = entry.url.seconds("delay", 0, kMaxDelaySeconds);
    });
    if (const std::string rig = entry.url.text("rig"); !rig.empty()) {
      entry.rig = add_rig(rig);
    } else if (entry.kind->suits && !entry.kind->suits(rigs[0])) {
      entry.rig = add_rig(std::string(entry.kind->own_rig));
      if (!rig_chosen) return;
      say(entry.url,
          fmt::format("uses the rig {}, since {} is made for something else; ?rig= chooses another",
                      entry.kind->own_rig, rigs[0].name()));
    }
  }

  void refuse_shared_files(std::vector<Path> taken) const {
    bool standard_output = false;
    for (const Entry& entry : entries) {
      if (!entry.kind->writes_file) continue;
      const Path path = entry.url.place;
      if (path.empty())
        throw UsageError("{}: no file is named, as in {}", entry.url.name, entry.kind->example);
      if (path == "-" && !std::exchange(standard_output, true)) continue;
      for (const Rig& rig : rigs) refuse_to_overwrite(rig.path, path);
      std::error_code ignored;
      const auto same = [&](const Path& other) {
        return !other.empty() && resolved(other) == resolved(path);
      };
      if (path == "-" || (std::ranges::any_of(taken, same) && !is_character_file(path, ignored))) {
        throw UsageError("{} is used twice; give each output a file of its own", path.string());
      }
      taken.push_back(path);
    }
  }
};

Destinations::Destinations(const DestinationOptions& options) : state_(std::make_unique<State>()) {
  if (options.urls.size() > kMaxDestinations) {
    throw UsageError("at most {} outputs can be used at once, not {}", kMaxDestinations, options.urls.size());
  }
  State& state = *state_;
  state.report = options.report;
  state.add_rig(options.rig.empty() ? "ren-xin" : options.rig);
  if (options.frames == "-")
    throw UsageError("--frames needs a file's name; --send csv:- writes to standard output");
  if (!options.frames.empty()) state.add(Url::of_file(options.frames.string()), false);
  for (const std::string& url : options.urls) {
    if (url.empty()) throw UsageError("--send needs a URL, such as {}", destination_examples()[0]);
    state.add(concerning(url, [&] { return Url::parse(url); }), !options.rig.empty());
  }
  state.refuse_shared_files(options.other_files);
  for (Entry& entry : state.entries) {
    const Report report = [&state, &entry](const std::string& line) { state.say(entry.url, line); };
    concerning(entry.url.name, [&] {
      const Request request{entry.url, state.rigs[entry.rig], entry.delay, report, options.in_a_hurry};
      const DestinationKind& kind = *entry.kind;
      entry.destination =
          kind.open_board ? open_servos(request, kind.open_board(entry.url, report)) : kind.open(request);
      entry.url.reject_unknown();
    });
  }
  for (const Entry& entry : state.entries) entry.destination->start();
  for (const Entry& entry : state.entries) entry.destination->await_start();
}

Destinations::~Destinations() = default;

const std::vector<Rig>& Destinations::rigs() const { return state_->rigs; }

bool Destinations::live() const {
  return std::ranges::any_of(state_->entries, [](const Entry& entry) { return entry.destination->live(); });
}

bool Destinations::uses_standard_output() const {
  return std::ranges::any_of(state_->entries, [](const Entry& entry) {
    return entry.kind->writes_file && (entry.url.place == "-" || entry.url.place == "/dev/stdout");
  });
}

void Destinations::send(const Frame& frame) {
  Pose& pose = state_->pose;
  pose.doing = frame.doing;
  for (const Entry& entry : state_->entries) {
    pose.time = static_cast<double>(frame.number) / kFramesPerSecond + entry.delay;
    pose.values = frame.values.at(entry.rig);
    entry.destination->send(pose);
  }
}

bool Destinations::finish() {
  for (const Entry& entry : state_->entries) entry.destination->end(true);
  for (const Entry& entry : state_->entries) entry.destination->finish();
  const auto reached = [](const Entry& entry) { return entry.destination->reached(); };
  const bool delivered = state_->entries.empty() || std::ranges::any_of(state_->entries, reached);
  state_->entries.clear();
  return delivered;
}

}  // namespace mien
