// Ren_CECps: one blog post a file, whose sentences each have an intensity for eight emotions.
#include <array>

#include "corpus/formats/format.h"
#include "corpus/input/label_values.h"
#include "corpus/input/xml_file.h"
#include "text/unicode.h"

namespace mien {
namespace {

// Elements and their labels. Ties go to the earlier.
constexpr std::array<std::pair<const char*, const char*>, 8> kEmotions = {{{"Joy", "joy"},
                                                                           {"Hate", "hate"},
                                                                           {"Love", "love"},
                                                                           {"Sorrow", "sorrow"},
                                                                           {"Anxiety", "anxiety"},
                                                                           {"Surprise", "surprise"},
                                                                           {"Anger", "anger"},
                                                                           {"Expect", "expect"}}};

class RenReader : public BatchReader {
 public:
  explicit RenReader(Input& input) : input_(input), file_(input) {}

 private:
  bool read_more() override {
    if (std::string_view(file_.root().name()) != "document") {
      input_.fail(file_.line_of(file_.root()), "expected Ren_CECps's <document> element");
    }
    if (const pugi::xml_node title = file_.root().child("title")) {
      input_.skip(file_.line_of(title), "title, which is not one of the corpus's sentences");
    }
    int count = 0;
    for (const pugi::xml_node paragraph : file_.root().children("paragraph")) {
      for (const pugi::xml_node sentence : paragraph.children("sentence")) {
        add({.turns = {turn_of(sentence)},
             .id = fmt::format("{}-{}", input_.path().stem().string(), ++count),
             .line = file_.line_of(sentence)});
      }
    }
    return false;
  }

  Turn turn_of(pugi::xml_node sentence) const {
    std::vector<std::pair<std::string_view, float>> intensities;
    for (const auto& [element, label] : kEmotions) {
      const std::optional<double> intensity = parse_number(sentence.child_value(element));
      if (!intensity) input_.fail(file_.line_of(sentence), "the sentence has no number in <{}>", element);
      intensities.emplace_back(label, *intensity);
    }
    Turn turn{.text = std::string(trimmed(sentence.attribute("S").value()))};
    set_intensities(turn, std::move(intensities));
    return turn;
  }

  Input& input_;
  XmlFile file_;
};

bool recognises(Input& input) { return is_xml_with(input, "<document") && is_xml_with(input, "<Joy"); }

}  // namespace

extern const Format kRenCecps{"ren-cecps", recognises, open_with<RenReader>, nullptr, "", true};

}  // namespace mien
