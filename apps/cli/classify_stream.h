#pragma once

#include <ostream>

#include "cli/classify_sink.h"

namespace mien::cli {

struct ClassifyTotals {
  std::size_t texts = 0;
  std::size_t unsupported = 0;
};

// Classifies on all cores, in input order and constant memory. `out`, which the sink writes to, is flushed
// whenever the source has to wait. When reading fails, the results before the fault are written first.
ClassifyTotals classify_stream(TextSource& source, Classifier classifier, bool explain, ResultSink& sink,
                               std::ostream& out);

}  // namespace mien::cli
