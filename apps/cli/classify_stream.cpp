#include "cli/classify_stream.h"

#include <algorithm>
#include <exception>

#include "base/parallel.h"
#include "base/writing.h"

namespace mien::cli {
namespace {

constexpr std::string_view kResults = "the results";
constexpr std::size_t kItemsPerTask = 64;
constexpr std::size_t kItemsPerBatch = 4096;
constexpr std::size_t kBytesPerBatch = 2 << 20;
constexpr std::size_t kBytesKeptPerItem = 4096;

// Items are reused from batch to batch, so that their strings are not allocated again.
struct Batch {
  std::vector<Item> items;
  std::size_t size = 0;
  bool last = false;
  std::exception_ptr fault;

  // Waits for the first row only.
  void read(TextSource& source) {
    try {
      for (std::size_t bytes = 0;
           size < kItemsPerBatch && bytes < kBytesPerBatch && (size == 0 || source.ready()); ++size) {
        if (items.size() == size) items.emplace_back();
        last = !source.next(items[size].row);
        if (last) return;
        bytes += size_of(items[size].row);
      }
    } catch (const std::exception&) {
      fault = std::current_exception();
      last = true;
    }
  }

  void write(ResultSink& sink, ClassifyTotals& totals) {
    for (Item& item : std::span(items).first(size)) {
      sink.write(item);
      totals.unsupported += !item.supported;
      if (size_of(item.row) > kBytesKeptPerItem) std::exchange(item, {});  // which frees its strings
    }
    totals.texts += std::exchange(size, 0);
  }

  static std::size_t size_of(const Row& row) {
    std::size_t bytes = 0;
    for (const std::string& cell : row.cells) bytes += sizeof(std::string) + cell.size();
    return bytes;
  }
};

}  // namespace

ClassifyTotals classify_stream(TextSource& source, Classifier classifier, bool explain, ResultSink& sink,
                               std::ostream& out) {
  std::vector<Classifier> classifiers;
  classifiers.push_back(std::move(classifier));
  ClassifyTotals totals;
  Batch current;
  Batch other;  // written out, then read into, while `current` is classified
  const auto run_task = [&](std::size_t task, int worker) {
    for (std::size_t index = task * kItemsPerTask; index < std::min(current.size, (task + 1) * kItemsPerTask);
         ++index) {
      Item& item = current.items[index];
      const std::string& text = item.row.cells[source.text_column()];
      if (explain) item.words = driving_words(classifiers[worker], text);
      const Classification& result = classifiers[worker].classify(text);
      item.supported = result.supported;
      sink.render(result, classifiers[worker], item);
    }
  };

  current.read(source);
  while (true) {
    const bool more_is_ready = !current.last && source.ready();
    const auto write_and_read = [&] {
      other.write(sink, totals);
      require_written(out, kResults);
      if (more_is_ready) other.read(source);
    };
    const std::size_t tasks = (current.size + kItemsPerTask - 1) / kItemsPerTask;
    if (tasks <= 1) {
      run_task(0, 0);
      write_and_read();
    } else {
      while (std::ssize(classifiers) < core_count()) classifiers.push_back(Classifier(classifiers.front()));
      parallel_for(tasks + 1, [&](std::size_t task, int worker) {
        task == 0 ? write_and_read() : run_task(task - 1, worker);
      });
    }
    if (!more_is_ready) {
      current.write(sink, totals);
      require_written(out.flush(), kResults);
    }
    if (current.fault) std::rethrow_exception(current.fault);
    if (current.last) return totals;
    if (!more_is_ready) other.read(source);
    std::swap(current, other);
  }
}

}  // namespace mien::cli
