// The thread of a live receiver: it connects, tries again, and tells the user what goes wrong.
#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include "output/send/pacer.h"
#include "output/send/receiver.h"

namespace mien {
namespace {

using namespace std::chrono_literals;
using Clock = Pacer::Clock;
using Lock = std::unique_lock<std::mutex>;

constexpr Clock::duration kFirstRetry = 50ms;
constexpr Clock::duration kSlowestRetry = 500ms;
constexpr auto kWaitAtStart = 250ms;  // enough for a receiver that is there
constexpr auto kWaitForPerson = 20s;
constexpr auto kWaitAtEnd = 3s;   // beyond the delay and the way to rest
constexpr auto kSteady = 1500ms;  // a connection that fails sooner is part of the same outage

// Signals are left to the program's own threads. A closed pipe is then an error, and not the end.
template <class Work>
std::thread thread_without_signals(Work work) {
  struct Blocked {
    sigset_t before{};
    Blocked() {
      sigset_t all;
      sigfillset(&all);
      pthread_sigmask(SIG_BLOCK, &all, &before);
    }
    ~Blocked() { pthread_sigmask(SIG_SETMASK, &before, nullptr); }
  } blocked;
  return std::thread(work);
}

class LiveDestination final : public Destination {
 public:
  LiveDestination(const Request& request, std::unique_ptr<Receiver> receiver)
      : receiver_(std::move(receiver)),
        report_(request.report),
        in_a_hurry_(request.in_a_hurry),
        pacer_(request.rig, request.delay, receiver_->traits.moves_hardware),
        shown_(pacer_.rest()) {}

  ~LiveDestination() override {
    end(false);
    join();
  }

  bool live() const override { return true; }

  void start() override {
    started_ = Clock::now();
    thread_ = thread_without_signals([this] { run(); });
  }

  void await_start() override {
    Lock lock(mutex_);
    const auto tried = [&] { return state_ != State::starting; };
    if (receiver_->traits.must_wake) return changed_.wait(lock, tried);
    changed_.wait_until(lock, started_ + kWaitAtStart, tried);
  }

  void send(const Pose& pose) override {
    Lock lock(mutex_);
    pacer_.add(pose, Clock::now());
    lock.unlock();
    changed_.notify_all();
  }

  void end(bool complete) override {
    const Lock lock(mutex_);
    if (!complete) pacer_.discard_frames();
    ended_ = true;
    complete_ = complete;
    changed_.notify_all();
  }

  void finish() override { join(); }
  bool reached() const override { return reached_; }

 private:
  enum class State { starting, asking, connected, away, done };

  void join() {
    if (!thread_.joinable()) return;
    Lock lock(mutex_);
    const auto hurried = [&] { return !complete_ || (in_a_hurry_ && in_a_hurry_()); };
    const auto wait_while = [&](State state, Clock::duration longest) {
      for (const auto limit = Clock::now() + longest; state_ == state && Clock::now() < limit;) {
        if (hurried()) {
          if (state == State::asking) return;
          pacer_.discard_frames();
          changed_.notify_all();
        }
        changed_.wait_for(lock, 50ms);
      }
    };
    if (state_ == State::asking && !hurried()) {
      report_(fmt::format("waiting up to {} s for your answer there", kWaitForPerson.count()));
    }
    wait_while(State::asking, kWaitForPerson);
    wait_while(State::connected, pacer_.longest_ending() + kWaitAtEnd);
    receiver_->abandoned = true;
    lock.unlock();
    changed_.notify_all();
    thread_.join();
  }

  // The rest runs on the destination's own thread.

  void enter(State state) {
    const Lock lock(mutex_);
    state_ = state;
    changed_.notify_all();
  }

  void run() {
    for (bool again = true; again;) {
      try {
        if (connect()) serve();
        again = false;
      } catch (const Refusal& refusal) {
        report_(fmt::format("{}; going on without it", refusal.what()));
        again = false;
      } catch (const std::exception& failure) {
        receiver_->drop();
        again = recover_from(failure.what());
      }
    }
    receiver_->drop();
    if (receiver_->traits.moves_hardware && shown_ != pacer_.rest())
      report_("it could not be brought to rest");
    enter(State::done);
  }

  // False when it is too late to try again.
  bool recover_from(const std::string& cause) {
    Lock lock(mutex_);
    // Giving up is news only when nothing has been said about the receiver.
    const bool news =
        receiver_->abandoned ? causes_.empty() && state_ != State::asking : !causes_.contains(cause);
    const bool over = ended_;
    lock.unlock();
    if (news && causes_.size() < 8) {
      causes_.insert(cause);
      report_(over ? cause : cause + "; going on, and trying again");
    }
    enter(State::away);
    lock.lock();
    const auto pause = std::exchange(retry_, std::min(2 * retry_, kSlowestRetry));
    return !changed_.wait_for(lock, pause, [&] { return ended_; });
  }

  bool connect() {
    while (!receiver_->connect(shown_)) {
      enter(State::asking);
      if (receiver_->abandoned) return false;
    }
    {
      const Lock lock(mutex_);
      pacer_.resume(shown_, Clock::now());
    }
    enter(State::connected);
    return true;
  }

  void serve() {
    const auto connected = Clock::now();
    while (!receiver_->abandoned && take_turn()) {
      if (Clock::now() > connected + kSteady) report_recovery();
    }
    receiver_->close();
    report_recovery();
  }

  void report_recovery() {
    if (!std::exchange(causes_, {}).empty()) report_("connected");
    retry_ = kFirstRetry;
  }

  // False at the end.
  bool take_turn() {
    using enum Pacer::Turn::Kind;
    Lock lock(mutex_);
    const Pacer::Turn turn = pacer_.next(Clock::now(), ended_);
    if (turn.kind == wait) changed_.wait_until(lock, turn.until);
    lock.unlock();
    if (turn.kind == keep_alive) receiver_->keep_alive();
    if (turn.kind == show) {
      receiver_->show(pacer_.pose());
      shown_ = pacer_.pose().values;
      reached_ = true;
      note_skipped(turn.skipped);
    }
    return turn.kind != end;
  }

  // A hiccup is forgiven; losing more than one frame in ten for long is not.
  void note_skipped(std::size_t frames) {
    skipped_lately_ = std::max(skipped_lately_ + frames - 0.1, 0.0);
    if (skipped_lately_ == 0) said_slow_ = false;
    if (skipped_lately_ > 30 && !std::exchange(said_slow_, true))
      report_("it is slow, so frames are skipped");
  }

  std::unique_ptr<Receiver> receiver_;
  Report report_;
  std::function<bool()> in_a_hurry_;
  Clock::time_point started_;
  std::thread thread_;

  // Shared between the threads.
  std::mutex mutex_;
  std::condition_variable changed_;
  Pacer pacer_;
  State state_ = State::starting;
  bool ended_ = false;
  bool complete_ = false;

  // The destination's own.
  std::vector<double> shown_;
  Clock::duration retry_ = kFirstRetry;
  std::set<std::string> causes_;  // reported in this outage
  double skipped_lately_ = 0;
  bool said_slow_ = false;
  bool reached_ = false;
};

}  // namespace

Report without_repeats(Report report) {
  return [report = std::move(report), said = std::set<std::string>()](const std::string& line) mutable {
    if (said.size() < 16 && said.insert(line).second) report(line);
  };
}

std::unique_ptr<Destination> open_live(const Request& request, std::unique_ptr<Receiver> receiver) {
  return std::make_unique<LiveDestination>(request, std::move(receiver));
}

}  // namespace mien
