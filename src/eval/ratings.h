#pragma once

#include <span>

#include "eval/evaluation.h"

namespace mien {

// The sheet names no system. The key says who wrote each of its items.
struct RatingSheet {
  TableRows sheet;
  TableRows key;
};

// Every system's reply to at most `posts` posts drawn at random, shuffled. `replies` is what
// evaluate_replies() gave. Systems that answer a post alike share one item.
RatingSheet make_rating_sheet(const Evaluation& replies, int posts, int seed);

// Each system's mean coherence and emotional fit. Each of `sheets` is one person's.
Evaluation total_ratings(std::span<const std::string> sheets, const Path& key, const std::string& encoding,
                         const BootstrapOptions& bootstrap);

}  // namespace mien
