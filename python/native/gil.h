// The engine runs without the GIL, and never calls Python from a thread of its own.
#pragma once

#include <nanobind/nanobind.h>

#include <chrono>

namespace mien::python {

// Releases the GIL for its lifetime. Unlike nanobind's guard, it lets a daemon thread outlive the
// interpreter.
class WithoutGil {
 public:
  // A fork, and the end of the process, wait for threads that are computing, since those may hold a lock or
  // use a static object.
  enum class Doing { computing, waiting };

  explicit WithoutGil(Doing doing = Doing::computing);
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();

  // Runs Python's signal handlers, a few times a second at most, and throws what they raise.
  void check_signals();

 private:
  void release();
  void acquire();

  int computing_;
  PyThreadState* thread_ = nullptr;
  std::chrono::steady_clock::time_point checked_ = std::chrono::steady_clock::now();
};

template <class Work>
auto without_gil(const Work& work) {
  const WithoutGil released;
  return work();
}

// Once, when the module is imported.
void watch_forks_and_exit();
// Differs between a process and those forked from it.
int fork_generation();

}  // namespace mien::python
