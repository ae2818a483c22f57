#pragma once

#include "decode/search.h"

namespace mien {

// The log-probability of each given reply to one prompt.
void log_likelihoods(nn::Backend& backend, const Generator& model, const Prompts& prompt,
                     const nn::TokenBatch& replies, std::vector<float>& totals);

// Each candidate's log-probability when the model is not shown the dialogue. Training hides it now and then,
// so that the model learns this too.
void unprompted_likelihoods(nn::Backend& backend, const Generator& model, Prompts prompt,
                            std::span<const Candidate> candidates, std::vector<float>& totals);

// How good a reply a candidate is; the higher the better. `feeling`, from 0 to 1, is how surely a classifier
// hears the wanted emotion in it.
float rank_score(const Candidate& candidate, float unprompted, float feeling);

// True for a model that has learnt a few set replies by heart. Its likeliest candidates are those, and the
// others are garbled copies, which ranking for variety would prefer.
bool recites(const ModelSpec& spec);

}  // namespace mien
