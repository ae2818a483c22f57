#include "train/loop.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "base/error.h"
#include "train/progress.h"

namespace mien {
namespace {

// Each epoch and update has a seed of its own, so a resumed run repeats an unbroken one exactly.
std::uint64_t derived_seed(std::uint64_t seed, std::uint64_t index) { return combined_key(seed, index); }

double learning_rate(const Schedule& schedule, double done) {
  if (done < schedule.warmup) return schedule.learning_rate * done / schedule.warmup;
  return schedule.learning_rate * (schedule.decays ? std::max(0.01, (1 - done) / (1 - schedule.warmup)) : 1);
}

void validate(Task& task, Learner& learner, double epoch, RunState& state, ProgressBar& bar) {
  const Validation result = task.validate(learner);
  if (!std::isfinite(result.merit))
    throw Error("the validation loss is not a number; lower training.learning_rate");
  const double loss = state.recent_loss / state.recent_updates;
  state.history.push_back({epoch, loss, state.recent_accuracy / state.recent_updates, result.loss,
                           result.accuracy, result.value, result.merit});
  state.recent_loss = state.recent_accuracy = state.recent_updates = 0;
  const bool best = best_point(state.history) + 1 == state.history.size();
  if (best) state.best_weights = learner.weights();
  const std::string by_source = result.values_by_source.empty()
                                    ? ""
                                    : fmt::format(" [{:.3f}]", fmt::join(result.values_by_source, " "));
  bar.say(fmt::format("Epoch {:5.2f}  loss {:.4f}  validation loss {:.4f}  {} {:.4f}{}{}", epoch, loss,
                      result.loss, result.measure, result.value, by_source, best ? "  (best)" : ""));
}

// A batch is in order of length, so taking turns gives each process about as much work.
BatchLoss own_loss(Task& task, Learner& learner, const std::vector<int>& batch, std::uint64_t seed) {
  std::vector<int> share;
  for (std::size_t index = 0; index < batch.size(); ++index) {
    if (learner.team().takes(index)) share.push_back(batch[index]);
  }
  learner.begin_update(learner.team().leads() ? seed : derived_seed(seed, learner.team().rank()));
  return share.empty() ? BatchLoss() : task.loss(learner, share, batch.size(), seed);
}

// What the team knows after an update. Every decision rests on this, so that all processes make the same one.
struct Outcome {
  double loss;
  double accuracy;
  double seconds;
  bool interrupted;
};

Outcome agree(Learner& learner, const BatchLoss& own, double seconds, bool interrupted) {
  std::array<double, 5> sums = {own.loss ? learner.backend().read(own.loss)[0] : 0, 1.0 * own.right,
                                1.0 * own.labelled, learner.team().leads() ? seconds : 0,
                                interrupted ? 1.0 : 0};
  learner.team().sum(sums);
  const auto [loss, right, labelled, leaders_seconds, interrupts] = sums;
  return {loss, right / std::max(1.0, labelled), leaders_seconds, interrupts > 0};
}

}  // namespace

std::vector<std::vector<int>> plan_epoch(const Task& task, int batch_size, std::uint64_t seed) {
  // Sorting within pools of this many batches saves most padding, and still mixes the batches each epoch.
  constexpr int kPoolBatches = 50;
  std::mt19937_64 random(seed);
  std::vector<int> order = task.epoch();
  std::shuffle(order.begin(), order.end(), random);
  // With little data, batches of one length would each be a biased sample.
  const std::size_t pool =
      std::clamp<std::size_t>(order.size() / batch_size / 4, 1, kPoolBatches) * batch_size;
  const auto at = [&](std::size_t index) { return order.begin() + std::min(index, order.size()); };
  for (std::size_t start = 0; start < order.size(); start += pool) {
    std::stable_sort(at(start), at(start + pool),
                     [&](int a, int b) { return task.length(a) < task.length(b); });
  }
  std::vector<std::vector<int>> batches;
  for (std::size_t start = 0; start < order.size(); start += batch_size)
    batches.emplace_back(at(start), at(start + batch_size));
  std::shuffle(batches.begin(), batches.end(), random);
  return batches;
}

std::size_t best_point(const std::vector<HistoryPoint>& history) {
  return std::max_element(history.begin(), history.end(),
                          [](const HistoryPoint& a, const HistoryPoint& b) { return a.merit < b.merit; }) -
         history.begin();
}

Ending run_loop(Task& task, Learner& learner, const Recipe& recipe, const Checkpoint& checkpoint,
                RunState& state, const std::atomic<bool>& interrupted) {
  const Schedule& schedule = recipe.schedule;
  const std::int64_t per_epoch = (task.epoch().size() - 1) / schedule.batch + 1;
  const std::int64_t total = schedule.updates > 0 ? schedule.updates : per_epoch * schedule.epochs;
  const double budget = schedule.minutes > 0 ? schedule.minutes * 60 : INFINITY;
  // The learning rate follows whichever limit is nearer, so a run that the clock ends has still cooled down.
  const auto done = [&] { return std::max((state.updates + 0.5) / total, state.seconds / budget); };
  const auto stalled = [&] {
    return schedule.patience > 0 && state.history.size() > best_point(state.history) + schedule.patience;
  };

  ProgressBar bar("Training", done());
  const Stopwatch watch;
  const double seconds_before = state.seconds;
  double saved_at = state.seconds;
  std::vector<std::vector<int>> batches;
  while (state.updates < total && !stalled()) {
    if (state.seconds >= budget) {
      checkpoint.save(state, learner);
      return Ending::out_of_time;
    }
    const std::int64_t position = state.updates % per_epoch;
    if (position == 0 || batches.empty()) {
      batches = plan_epoch(task, schedule.batch, derived_seed(recipe.seed, state.updates / per_epoch));
    }
    const BatchLoss own =
        own_loss(task, learner, batches[position], derived_seed(~recipe.seed, state.updates));
    learner.update(own.loss, learning_rate(schedule, done()));
    const Outcome outcome = agree(learner, own, seconds_before + watch.seconds(), interrupted);
    if (!std::isfinite(outcome.loss)) throw Error("the loss is not a number; lower training.learning_rate");
    ++state.updates;
    ++state.recent_updates;
    state.recent_loss += outcome.loss;
    state.recent_accuracy += outcome.accuracy;
    state.seconds = outcome.seconds;

    const double epoch = static_cast<double>(state.updates) / per_epoch;
    bar.show(done(),
             fmt::format("epoch {:.2f}  loss {:.4f}", epoch, state.recent_loss / state.recent_updates));
    const bool due =
        (position + 1) * schedule.validations / per_epoch > position * schedule.validations / per_epoch;
    if (due || state.updates == total || state.seconds >= budget) validate(task, learner, epoch, state, bar);
    if (outcome.interrupted || state.seconds - saved_at >= schedule.checkpoint_seconds) {
      checkpoint.save(state, learner);
      saved_at = state.seconds;
    }
    if (outcome.interrupted) {
      learner.team().part();
      throw Error("interrupted; the same command resumes from {}", checkpoint.path().string());
    }
  }
  if (state.updates < total) bar.say("Stopping early: validation no longer improves.");
  return Ending::finished;
}

}  // namespace mien
