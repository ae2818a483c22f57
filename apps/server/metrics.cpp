#include "server/metrics.h"

#include <fmt/core.h>

#include <algorithm>

namespace mien::server {
namespace {

std::string heading(std::string_view name, std::string_view type, std::string_view help) {
  return fmt::format("# HELP {0} {2}\n# TYPE {0} {1}\n", name, type, help);
}

}  // namespace

void Metrics::count(std::string_view method, std::string_view route, int status,
                    std::chrono::duration<double> time) {
  const auto bucket = std::ranges::lower_bound(kBounds, time.count()) - kBounds.begin();
  const std::lock_guard lock(mutex_);
  Tally& tally = tallies_[{route, method}];
  ++tally.statuses[status];
  ++tally.buckets[bucket];
  tally.seconds += time.count();
}

std::string Metrics::text() const {
  constexpr std::string_view kRequests = "mien_requests_total";
  constexpr std::string_view kTimes = "mien_request_duration_seconds";
  std::string requests = heading(kRequests, "counter", "Requests answered.");
  std::string times = heading(kTimes, "histogram", "From a request's head to its answer.");
  std::unique_lock lock(mutex_);
  const auto tallies = tallies_;
  lock.unlock();
  for (const auto& [key, tally] : tallies) {
    const std::string labels = fmt::format(R"(route="{}",method="{}")", key.first, key.second);
    for (const auto& [status, count] : tally.statuses) {
      requests += fmt::format("{}{{{},status=\"{}\"}} {}\n", kRequests, labels, status, count);
    }
    std::uint64_t total = 0;
    for (std::size_t bucket = 0; bucket < tally.buckets.size(); ++bucket) {
      const std::string bound = bucket < kBounds.size() ? fmt::format("{}", kBounds[bucket]) : "+Inf";
      total += tally.buckets[bucket];
      times += fmt::format("{}_bucket{{{},le=\"{}\"}} {}\n", kTimes, labels, bound, total);
    }
    times += fmt::format("{0}_sum{{{1}}} {2}\n{0}_count{{{1}}} {3}\n", kTimes, labels, tally.seconds, total);
  }
  return requests + times + gauge("mien_connections", "Open connections.", connections);
}

std::string gauge(std::string_view name, std::string_view help, std::size_t value) {
  return fmt::format("{}{} {}\n", heading(name, "gauge", help), name, value);
}

}  // namespace mien::server
