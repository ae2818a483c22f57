#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "eval/evaluation.h"

namespace mien::cli {

struct EvalArguments {
  std::string data, task, labels, lexicon, vectors;
  std::vector<std::string> models, outputs, excluded, ignored;
  ReadOptions reading;
  EvalOptions options;

  bool json = false, details = false;
  std::string html, saved_rows;

  std::string rating_sheet, rating_key;
  int rating_posts = 100;
  std::vector<std::string> ratings;

  std::string search = "diverse";
  bool plain = false;
  int limit = 0;
};

void add_eval_options(Command command, EvalArguments& arguments);

}  // namespace mien::cli
