// Reads other systems' labels, scores and replies.
#include <algorithm>
#include <map>

#include "corpus/input/label_values.h"
#include "corpus/overlap.h"
#include "eval/label_space.h"
#include "eval/named_rows.h"
#include "eval/systems.h"
#include "text/unicode.h"

namespace mien {
namespace {

using Names = NamedRows::Names;

// A prediction comes first: a column named "label" beside it is likely to be the truth.
Names label_columns() {
  return {"predicted label",
          "predicted labels",
          "predicted emotion",
          "prediction",
          "predictions",
          "predicted",
          "pred",
          "y pred",
          "output",
          "label",
          "labels",
          "emotion",
          "emotions",
          "预测",
          "标签",
          "情绪"};
}
Names reply_columns() {
  return {"prediction", "hypothesis", "generated", "output", "reply", "response", "回复", "text"};
}

std::vector<int> score_columns(const Names& names) {
  std::vector<int> columns;
  for (int column = 0; column < std::ssize(names); ++column) {
    if (is_emotion_name(names[column])) columns.push_back(column);
  }
  return columns.size() > 1 ? columns : std::vector<int>();
}

// The file's row for each row of the test set.
std::vector<const Row*> align(const NamedRows& file, const TestSet& test) {
  const auto fits = [&](std::size_t count) {
    return count == test.rows().size() || count == test.all_rows();
  };
  std::vector<const Row*> all, filled;
  for (const Row& row : file.rows()) {
    all.push_back(&row);
    if (!is_blank(row)) filled.push_back(&row);
  }
  // An empty line is an empty output only where the count needs it.
  while (!all.empty() && !fits(all.size()) && is_blank(*all.back())) all.pop_back();
  std::vector<const Row*> rows = fits(filled.size()) || file.names().size() > 1 ? filled : all;
  if (!fits(rows.size())) {
    throw Error(
        "{} has {} outputs, but {} has {} rows{}; --save-rows lists them", file.file(), rows.size(),
        test.name(), test.all_rows(),
        test.rows().size() < test.all_rows() ? fmt::format(", of which {} count", test.rows().size()) : "");
  }
  if (rows.size() == test.rows().size()) return rows;
  std::vector<const Row*> kept;
  kept.reserve(test.rows().size());
  for (const TestRow& row : test.rows()) kept.push_back(rows[row.position]);
  return kept;
}

// Outputs in another order would give figures that look real and mean nothing.
void require_same_texts(const NamedRows& file, std::span<const Row* const> rows, int column,
                        const TestSet& test) {
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const std::string& found = rows[index]->cells[column];
    const std::string& expected = test.rows()[index].text;
    if (overlap_key(found) == overlap_key(expected)) continue;
    throw Error("{}:{}: found the output for {}, but {} has {} here; keep the data's order", file.file(),
                rows[index]->line, excerpt(found), test.name(), excerpt(expected));
  }
}

int outputs_column(const NamedRows& file, const Names& wanted, const OutputsOptions& options) {
  if (!options.column.empty() && !file.names().empty()) return file.require(wanted);
  if (const std::optional<int> column = file.find(wanted)) return *column;
  const auto wide = std::ranges::find_if(file.rows(), [](const Row& row) { return row.cells.size() > 1; });
  if (wide == file.rows().end()) return 0;
  throw Error("{}:{}: no column is named {}; give the outputs' column with --outputs-column", file.file(),
              wide->line, excerpt(wanted.front()));
}

std::string column_remark(const NamedRows& file, int column) {
  return file.names().size() > 1 ? fmt::format("is read from the column {}", excerpt(file.names()[column]))
                                 : "";
}

Predictions read_scores(const NamedRows& file, std::span<const Row* const> rows,
                        std::span<const int> columns) {
  Predictions predictions;
  for (const int column : columns) predictions.labels.push_back(folded(trimmed(file.names()[column])));
  bool adds_up = true, has_fractions = false;
  for (const Row* row : rows) {
    double sum = 0;
    for (const int column : columns) {
      constexpr double kMaxScore = 1000;
      const std::string& cell = row->cells[column];
      const double score = cell.empty() ? 0 : parse_number(cell).value_or(-1);
      if (score < 0 || score > kMaxScore) {
        throw Error("{}:{}: {} under {} is not a score from 0 to {}", file.file(), row->line, excerpt(cell),
                    excerpt(file.names()[column]), kMaxScore);
      }
      predictions.scores.push_back(score);
      has_fractions |= score > 0 && score < 1;
      sum += score;
    }
    constexpr double kRounding = 0.02;
    adds_up &= std::abs(sum - 1) < kRounding;
  }
  if (!has_fractions || std::ranges::max(predictions.scores) > 1) {
    predictions.kind = Predictions::Scores::intensities;
  } else if (adds_up) {
    predictions.kind = Predictions::Scores::exclusive;
  }
  return predictions;
}

Predictions read_labels(const NamedRows& file, std::span<const Row* const> rows, int column) {
  Predictions predictions{.remark = column_remark(file, column)};
  std::map<std::string, int> numbers;
  for (const Row* row : rows) {
    std::vector<int>& chosen = predictions.chosen.emplace_back();
    for (const std::string& label : parse_labels(row->cells[column])) {
      const auto [entry, is_new] = numbers.try_emplace(label, numbers.size());
      if (is_new) predictions.labels.push_back(label);
      chosen.push_back(entry->second);
    }
    if (numbers.size() > LabelSpace::kMaxLabels) {
      throw Error("{}:{}: more than {} different labels; are these replies, for --task reply?", file.file(),
                  row->line, LabelSpace::kMaxLabels);
    }
  }
  return predictions;
}

}  // namespace

Predictions read_predictions(const Path& path, const TestSet& test, const OutputsOptions& options) {
  const Names wanted = options.column.empty() ? label_columns() : Names{options.column};
  const NamedRows file(path, options.encoding, [&](const Names& cells) {
    return find_name(cells, wanted) || !score_columns(cells).empty();
  });
  const std::vector<int> scores = score_columns(file.names());
  const bool by_scores = options.column.empty() && !file.find(wanted) && !scores.empty();
  const int column = by_scores ? 0 : outputs_column(file, wanted, options);
  const std::vector<const Row*> rows = align(file, test);
  if (const std::optional<int> text = file.find({"text", "utterance", "sentence", "文本"})) {
    require_same_texts(file, rows, *text, test);
  }
  return by_scores ? read_scores(file, rows, scores) : read_labels(file, rows, column);
}

Replies read_replies(const Path& path, const TestSet& test, const OutputsOptions& options) {
  const Names wanted = options.column.empty() ? reply_columns() : Names{options.column};
  const NamedRows file(path, options.encoding,
                       [&](const Names& cells) { return find_name(cells, wanted).has_value(); });
  const int column = outputs_column(file, wanted, options);
  const std::vector<const Row*> rows = align(file, test);
  if (const std::optional<int> post = file.find({"post"})) require_same_texts(file, rows, *post, test);
  const std::optional<int> emotion = file.find({"emotion", "label"});
  Replies replies{.remark = column_remark(file, column)};
  for (const Row* row : rows) {
    replies.texts.push_back(row->cells[column]);
    replies.emotions.push_back(emotion ? folded(row->cells[*emotion]) : "");
  }
  return replies;
}

}  // namespace mien
