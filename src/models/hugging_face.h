#pragma once

#include "base/files.h"
#include "text/subwords.h"

namespace mien {

struct EncoderConfig {
  int hidden;
  int heads;
  int feed_forward;
  int layers;
  int first_position;  // RoBERTa numbers positions from after its padding id
  double epsilon;
};

// Hugging Face's config.json and tokenizer.json. An Error names the file, and what in it is not supported.
EncoderConfig read_encoder_config(const Path& path);
SubwordSpec read_tokenizer_json(const Path& path);

}  // namespace mien
