#include "models/model_file.h"

#include <algorithm>
#include <mutex>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/numbers.h"
#include "base/resources.h"

namespace mien {
namespace {

using nlohmann::json;

constexpr const char* kVersionKey = "mien.model.version";
constexpr const char* kSpecKey = "mien.model";

std::string describe(const ModelSpec& spec) {
  std::vector<std::string_view> languages;
  std::transform(spec.languages.begin(), spec.languages.end(), std::back_inserter(languages), language_code);
  const json card = {{"description", spec.card.description},
                     {"licence", spec.card.licence},
                     {"sources", spec.card.sources},
                     {"figures", spec.card.figures}};
  const json description = {{"architecture", spec.architecture},
                            {"options", spec.options.values()},
                            {"labels", spec.labels.names()},
                            {"languages", languages},
                            {"chinese_words", spec.reading.chinese_unit == ChineseUnit::words},
                            {"repairs_spelling", spec.reading.repairs_spelling},
                            {"card", card},
                            {"multi_label", spec.multi_label},
                            {"thresholds", spec.thresholds},
                            {"lexicon_bounds", spec.lexicon_bounds},
                            {"reply_counts", spec.reply_counts}};
  return description.dump(-1, ' ', false, json::error_handler_t::replace);
}

void check_version(std::string_view written) {
  if (written.empty()) throw Error("it is a safetensors file, but not a Mien model");
  const int version = whole_text_as<int>(written).value_or(0);
  if (version < 1 || version > kModelFormatVersion) {
    throw Error("its format version is {}, and this Mien reads up to {}; update Mien", written,
                kModelFormatVersion);
  }
}

// Whatever is later used as an index.
void check_sizes(const ModelSpec& spec) {
  const std::size_t labels = spec.labels.size();
  if (labels == 0) throw Error("it has no labels");
  if (spec.multi_label && spec.thresholds.size() != labels)
    throw Error("its thresholds do not fit its labels");
  if (find_architecture(spec.architecture).kind != ModelKind::generator) return;
  const std::vector<int>& bounds = spec.lexicon_bounds;
  if (bounds.size() != labels + 1 || !std::is_sorted(bounds.begin(), bounds.end()) ||
      bounds.front() < Vocabulary::kFirstWord || bounds.back() != spec.vocabulary.size()) {
    throw Error("its emotion lexicons do not fit its vocabulary");
  }
  if (spec.reply_counts.size() != labels * labels) throw Error("its emotion table does not fit its labels");
}

ModelSpec read_spec(const nn::TensorFile& file) {
  check_version(file.metadata(kVersionKey));
  const json description = json::parse(file.metadata(kSpecKey));
  const json& card = description.at("card");
  const auto text_of = [&](const std::string& name) {
    return std::string(file.contains(name) ? file.tensor(name).bytes : "");
  };
  ModelSpec spec{.architecture = description.at("architecture"),
                 .options = Options("model", description.at("options")),
                 .labels = LabelSet(description.at("labels").get<std::vector<std::string>>()),
                 .vocabulary = Vocabulary::from_lines(file.tensor("vocabulary").bytes),
                 .reading = {description.at("chinese_words") ? ChineseUnit::words : ChineseUnit::characters,
                             description.value("repairs_spelling", false), text_of("simplified"),
                             text_of("foreign_words"), text_of("negation")},
                 .subwords = text_of("subwords"),
                 .card = {card.at("description"), card.at("licence"), card.at("sources"), card.at("figures")},
                 .multi_label = description.at("multi_label"),
                 .thresholds = description.at("thresholds"),
                 .lexicon_bounds = description.at("lexicon_bounds"),
                 .reply_counts = description.at("reply_counts")};
  for (const json& code : description.at("languages"))
    spec.languages.push_back(parse_language(code.get<std::string>()));

  check_sizes(spec);
  return spec;
}

std::shared_ptr<const LoadedModel> read_model(const Path& path) {
  nn::TensorFile file(path);
  try {
    std::unique_ptr<Model> model = make_model(read_spec(file));
    nn::CpuWeights weights(nn::read_weights(model->parameters(), file));
    return std::make_shared<LoadedModel>(
        LoadedModel{path, std::move(file), std::move(model), std::move(weights)});
  } catch (const json::exception&) {
    throw Error("cannot load {}: its description of the model is damaged", path.string());
  } catch (const Error& error) {
    throw Error("cannot load {}: {}", path.string(), error.what());
  }
}

}  // namespace

const ClassifierModel& LoadedModel::classifier() const {
  if (kind() != ModelKind::classifier) throw Error("{} is a reply model, not a classifier", path.string());
  return static_cast<const ClassifierModel&>(*model);
}

const Generator& LoadedModel::generator() const {
  if (kind() != ModelKind::generator) throw Error("{} is a classifier, not a reply model", path.string());
  return static_cast<const Generator&>(*model);
}

std::shared_ptr<const LoadedModel> load_model(const std::string& name_or_path) {
  // With the time in the key, a file that has been replaced is read again.
  using Key = std::pair<Path, std::filesystem::file_time_type>;
  static std::mutex loading;
  static std::map<Key, std::weak_ptr<const LoadedModel>> open;

  const Path path = find_resource("model", name_or_path, "models", ".safetensors");
  std::error_code ignored;
  const Key key(std::filesystem::weakly_canonical(std::filesystem::absolute(path), ignored),
                std::filesystem::last_write_time(path, ignored));
  const std::lock_guard lock(loading);
  std::erase_if(open, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<const LoadedModel> model = open[key].lock();
  if (!model) open[key] = model = read_model(path);
  return model;
}

void save_model(const ModelSpec& spec, const nn::Parameters& parameters, const nn::FloatWeights& weights,
                nn::Precision precision, const Path& path) {
  nn::TensorFileWriter file;
  file.set_metadata(kVersionKey, std::to_string(kModelFormatVersion));
  file.set_metadata(kSpecKey, describe(spec));
  file.add("vocabulary", spec.vocabulary.lines());
  for (const auto& [name, text] : {std::pair("subwords", &spec.subwords),
                                   {"simplified", &spec.reading.simplified},
                                   {"foreign_words", &spec.reading.foreign_words},
                                   {"negation", &spec.reading.negation}}) {
    if (!text->empty()) file.add(name, *text);
  }
  nn::write_weights(parameters, weights, precision, file);
  file.save(path);
}

}  // namespace mien
