#include <nlohmann/json.hpp>

#include "eval/report/report.h"
#include "eval/report/tables.h"

namespace mien {
namespace {

using Json = nlohmann::ordered_json;

Json to_json(const Interval& interval) { return Json::array({interval.low, interval.high}); }

void add_estimates(const SystemResult& system, const std::string& first_system, Json& object) {
  Json intervals = Json::object(), differences = Json::object();
  for (const Estimate& estimate : system.estimates) {
    const std::string& key = estimate.measure.key;
    object[key] = estimate.value;
    if (estimate.measure.scale != 0) object["vocabulary"] = std::to_string(estimate.measure.scale);
    if (estimate.interval) intervals[key] = to_json(*estimate.interval);
    if (const std::optional<Difference>& difference = estimate.from_first) {
      differences[key] = {{"difference", difference->value},
                          {"interval", to_json(difference->interval)},
                          {"p", difference->p}};
    }
  }
  object["intervals"] = std::move(intervals);
  if (differences.empty()) return;
  object["baseline"] = first_system;
  object["differences"] = std::move(differences);
}

void add_labels(const Evaluation& evaluation, const SystemResult& system, Json& object) {
  for (std::size_t label = 0; label < evaluation.labels.size(); ++label) {
    const PrecisionRecall& own = system.scores.per_label[label];
    object["per_label"][evaluation.labels[label]] = {
        {"precision", own.precision}, {"recall", own.recall}, {"f1", own.f1}, {"support", own.support}};
  }
  const HeatMap map = confusion_map(evaluation, system);
  Json counts = Json::array();
  for (auto row = map.values.begin(); row != map.values.end(); row += map.columns.size()) {
    counts.push_back(std::vector<int>(row, row + map.columns.size()));
  }
  object["confusion"] = {{"true", map.rows}, {"predicted", map.columns}, {"counts", std::move(counts)}};
}

}  // namespace

std::string json_report(const Evaluation& evaluation) {
  std::string lines;
  for (const SystemResult& system : evaluation.systems) {
    Json object = {{"system", system.name},
                   {"task", evaluation.task},
                   {"data", evaluation.data},
                   {"rows", evaluation.rows}};
    object["left_out"] = evaluation.left_out;
    add_estimates(system, evaluation.systems[0].name, object);
    for (const auto& [name, value] : evaluation.figures) object[name] = value;
    if (!evaluation.labels.empty()) add_labels(evaluation, system, object);
    object["notes"] = evaluation.notes;
    // A file's name need not be UTF-8.
    lines += object.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
  }
  return lines;
}

}  // namespace mien
