#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace at {
class Tensor;
}

namespace mien {

// A process's place in a run, as torchrun's environment variables give it.
struct Place {
  int rank = 0;
  int size = 1;
  int local_rank = 0;  // among the processes of its machine
  std::string host;    // of the store at which the processes meet
  int port = 0;
  bool launcher_has_store = false;  // otherwise rank 0 opens it
};

// Throws a UsageError when the variables are incomplete.
Place place_from_environment();

struct TeamSettings {
  std::string device = "cpu";
  double wait_seconds = 120;  // for a process that has not started, or has gone silent
  // Called on another thread when a process is lost and this one has not stopped by itself within seconds,
  // since it is busy or waits for ever. It should end the program.
  std::function<void(const std::string& message)> on_loss;
};

// The processes that train one model, on libtorch's c10d. All must make the same calls in the same order, and
// each call throws once one of them is lost. Copies share the connections.
class Team {
 public:
  // One process alone.
  Team() = default;
  // Returns once all have joined.
  Team(const Place& place, const TeamSettings& settings);

  int rank() const { return rank_; }
  int size() const { return size_; }
  // The leader alone writes files and reports.
  bool leads() const { return rank_ == 0; }
  // Whether the job of this number falls to this process.
  bool takes(std::size_t job) const { return job % size_ == static_cast<std::size_t>(rank_); }

  // Each value becomes its sum over the processes.
  void sum(std::span<int> values) const;
  void sum(std::span<float> values) const;
  void sum(std::span<double> values) const;
  void sum(at::Tensor& on_device) const;

  // `values` become those of the process `from`.
  template <class Values>
  void share(Values& values, int from = 0) const {
    std::size_t count = values.size();
    broadcast(std::as_writable_bytes(std::span(&count, 1)), from);
    values.resize(count);
    broadcast(std::as_writable_bytes(std::span(values)), from);
  }

  // Only the leader does `work`. If that throws, all do, with the same cause.
  void lead(const std::function<void()>& work) const;
  // Throws in all processes unless they have the same value under each name.
  void require_same(const std::map<std::string, std::string>& facts) const;
  // How many of the processes run on this machine.
  int count_here() const;
  // The last call: a process that left at once could cut off what the others have yet to receive.
  void part() const;

 private:
  class Groups;
  void broadcast(std::span<std::byte> bytes, int from) const;

  int rank_ = 0;
  int size_ = 1;
  std::shared_ptr<Groups> groups_;
};

}  // namespace mien
