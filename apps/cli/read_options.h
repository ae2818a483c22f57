#pragma once

#include "cli/command.h"
#include "corpus/reader.h"

namespace mien::cli {

// --format, --encoding, --column, --sheet and --split: enough to find the texts.
inline void add_text_options(Command command, ReadOptions& options) {
  std::string formats;
  for (const std::string& name : format_names()) formats += (formats.empty() ? "" : ", ") + name;
  command
      .option("--format", options.format,
              "The input's format, when it cannot be told from the file: " + formats)
      .value_name("NAME");
  command.option("--encoding", options.encoding, "The input's encoding, such as gb18030, if it is not UTF-8")
      .value_name("NAME");
  command
      .option("--column", options.text_column, "The column (name or number) or JSON key that holds the text")
      .value_name("NAME");
  command.option("--sheet", options.sheet, "The sheet of an .xlsx workbook").value_name("NAME");
  command.option("--split", options.split, "Read only this split: train, validation or test")
      .value_name("NAME");
}

// Those, with --label-column and --label-names.
inline void add_read_options(Command command, ReadOptions& options) {
  add_text_options(command, options);
  command
      .option(
          "--label-column", options.label_column,
          "The column or JSON key that holds the labels, or a list such as joy,anger with one for each label")
      .value_name("NAME");
  command
      .option("--label-names", options.label_names,
              "Names for numbered labels: calm,joy (from 0), 1=calm,2=joy, or a file with one a line")
      .value_name("NAMES");
}

}  // namespace mien::cli
