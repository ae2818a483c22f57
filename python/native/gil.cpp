#include "gil.h"

#include <pthread.h>

#include <atomic>
#include <exception>
#include <thread>

namespace mien::python {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

std::atomic<int> threads_computing = 0;
int generation = 0;

// The caller has the GIL or has ended the interpreter, so no more threads can begin.
void wait_for_computing() {
  const Clock::time_point deadline = Clock::now() + 5s;
  while (threads_computing > 0 && Clock::now() < deadline) std::this_thread::sleep_for(100us);
}

// Before 3.14, Python ends a thread that asks for the GIL during shutdown by pthread_exit(). Unwinding
// through C++ from there would abort the process, so the thread sleeps instead, as it does in later versions.
[[gnu::noinline]] void restore_or_sleep(PyThreadState* thread) {
  struct Sleeper {
    bool restored = false;
    ~Sleeper() {
      while (!restored) std::this_thread::sleep_for(1h);
    }
  } sleeper;
  PyEval_RestoreThread(thread);
  sleeper.restored = true;
}

}  // namespace

WithoutGil::WithoutGil(Doing doing) : computing_(doing == Doing::computing ? 1 : 0) { release(); }

WithoutGil::~WithoutGil() { acquire(); }

void WithoutGil::check_signals() {
  if (Clock::now() - checked_ < 50ms) return;
  acquire();
  const bool raised = PyErr_CheckSignals() != 0;
  const std::exception_ptr error = raised ? std::make_exception_ptr(nanobind::python_error()) : nullptr;
  release();
  if (error) std::rethrow_exception(error);
  checked_ = Clock::now();
}

void WithoutGil::release() {
  threads_computing += computing_;
  thread_ = PyEval_SaveThread();
}

void WithoutGil::acquire() {
  threads_computing -= computing_;
  restore_or_sleep(thread_);
}

void watch_forks_and_exit() {
  pthread_atfork(wait_for_computing, nullptr, [] {
    threads_computing = 0;
    ++generation;
  });
  Py_AtExit(wait_for_computing);
}

int fork_generation() { return generation; }

}  // namespace mien::python
