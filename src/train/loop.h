#pragma once

#include <atomic>

#include "train/checkpoint.h"
#include "train/task.h"

namespace mien {

enum class Ending { finished, out_of_time };

// One epoch's batches: seeded, of like lengths, in random order.
std::vector<std::vector<int>> plan_epoch(const Task& task, int batch_size, std::uint64_t seed);

// The index of the point with the highest merit.
std::size_t best_point(const std::vector<HistoryPoint>& history);

// Trains on from `state`. The learner's team shares each batch, and goes by its leader's clock. Once
// `interrupted` is set in any process, it saves the checkpoint and throws an Error.
Ending run_loop(Task& task, Learner& learner, const Recipe& recipe, const Checkpoint& checkpoint,
                RunState& state, const std::atomic<bool>& interrupted);

}  // namespace mien
