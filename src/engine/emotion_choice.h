#pragma once

#include <span>

#include "emotion/labels.h"

namespace mien {

// The emotion to answer `heard` with, from a corpus's [heard, reply] counts.
int choose_reply_emotion(std::span<const float> counts, const LabelSet& emotions, int heard);

}  // namespace mien
