#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

namespace mien::server {

// Counts of requests in Prometheus's text format. Labels come from the route table, never from a client.
class Metrics {
 public:
  // The views must last.
  void count(std::string_view method, std::string_view route, int status, std::chrono::duration<double> time);
  std::string text() const;

  std::atomic<std::size_t> connections = 0;

 private:
  static constexpr std::array kBounds{0.0001, 0.00025, 0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10.0};
  struct Tally {
    std::map<int, std::uint64_t> statuses;
    std::array<std::uint64_t, kBounds.size() + 1> buckets{};
    double seconds = 0;
  };

  mutable std::mutex mutex_;
  std::map<std::pair<std::string_view, std::string_view>, Tally> tallies_;  // by route and method
};

std::string gauge(std::string_view name, std::string_view help, std::size_t value);

}  // namespace mien::server
