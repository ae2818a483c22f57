// What a team does with its collectives, which are in torch/.
#include "train/team.h"

#include <unistd.h>

#include <array>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/numbers.h"

namespace mien {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

std::string_view required(const char* name) {
  if (!variable(name).empty()) return variable(name);
  throw UsageError("{} is not set; several processes need RANK, WORLD_SIZE, MASTER_ADDR and MASTER_PORT",
                   name);
}

int number(const char* name, int lowest, int highest) {
  const std::string_view text = required(name);
  const std::optional<int> value = whole_text_as<int>(text);
  if (!value || *value < lowest || *value > highest)
    throw UsageError("{} must be a whole number from {} to {}, not \"{}\"", name, lowest, highest, text);
  return *value;
}

}  // namespace

Place place_from_environment() {
  constexpr int kMostProcesses = 4096;
  Place place;
  if (!variable("LOCAL_RANK").empty()) place.local_rank = number("LOCAL_RANK", 0, kMostProcesses - 1);
  if (variable("WORLD_SIZE").empty() && (variable("RANK").empty() || variable("RANK") == "0")) return place;
  place.size = number("WORLD_SIZE", 1, kMostProcesses);
  if (place.size == 1) return place;
  place.rank = number("RANK", 0, place.size - 1);
  place.host = required("MASTER_ADDR");
  place.port = number("MASTER_PORT", 1, 65'535);
  place.launcher_has_store = variable("TORCHELASTIC_USE_AGENT_STORE") == "True";
  return place;
}

void Team::lead(const std::function<void()>& work) const {
  std::exception_ptr failure;
  std::string cause;
  try {
    if (leads()) work();
  } catch (const std::exception& error) {
    failure = std::current_exception();
    cause = fmt::format("rank 0 stopped: {}", error.what());
  }
  share(cause);
  if (cause.empty()) return;
  part();
  if (failure) std::rethrow_exception(failure);
  throw Error("{}", cause);
}

void Team::require_same(const std::map<std::string, std::string>& facts) const {
  using Facts = std::map<std::string, std::string>;
  const auto facts_of = [&](int rank) {
    std::vector<std::uint8_t> bytes = nlohmann::json::to_cbor(facts);
    share(bytes, rank);
    return nlohmann::json::from_cbor(bytes).get<Facts>();
  };
  const Facts first = facts_of(0);
  for (int rank = 1; rank < size_; ++rank) {
    const Facts other = facts_of(rank);
    Facts either = first;
    either.insert(other.begin(), other.end());
    for (const auto& entry : either) {
      const std::string& name = entry.first;
      const auto value = [&](const Facts& own) { return own.contains(name) ? own.at(name) : "the default"; };
      if (value(first) == value(other)) continue;
      part();
      throw Error("the processes differ in {}: rank 0 has {}, and rank {} has {}", name, value(first), rank,
                  value(other));
    }
  }
}

int Team::count_here() const {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  int count = 0;
  for (int rank = 0; rank < size_; ++rank) {
    std::string other = name.data();
    share(other, rank);
    count += other == name.data();
  }
  return count;
}

void Team::part() const {
  int nothing = 0;
  try {
    sum(std::span(&nothing, 1));
  } catch (const std::runtime_error&) {
    return;  // whoever has left had nothing more to say
  }
}

}  // namespace mien
