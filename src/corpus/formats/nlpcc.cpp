// NLPCC 2013 and 2014: <weibo> posts of <sentence> elements, each with a first and a second emotion.
#include "corpus/formats/format.h"
#include "corpus/input/xml_file.h"
#include "text/unicode.h"

namespace mien {
namespace {

std::vector<std::string> labels_of(pugi::xml_node node) {
  std::vector<std::string> labels;
  bool annotated = node.attribute("opinionated") || node.attribute("emotion_tag");
  for (const char* name :
       {"emotion-type", "emotion-type1", "emotion-1-type", "emotion-type2", "emotion-2-type"}) {
    const std::string label = folded(trimmed(node.attribute(name).value()));
    annotated |= !label.empty();
    if (!label.empty() && label != "none") labels.push_back(label);
  }
  if (annotated && labels.empty()) labels.emplace_back("none");
  return labels;
}

template <bool kWholePosts>
class NlpccReader : public BatchReader {
 public:
  explicit NlpccReader(Input& input) : file_(input), post_(file_.root().child("weibo")) {
    if (!post_) {
      input.fail(file_.line_of(file_.root()),
                 "expected NLPCC's <weibo> elements or Ren_CECps's <paragraph> elements");
    }
  }

 private:
  bool read_more() override {
    const std::string id = post_.attribute("id").value();
    Turn whole{.labels = labels_of(post_)};
    for (const pugi::xml_node sentence : post_.children("sentence")) {
      const std::string text(trimmed(sentence.text().get()));
      whole.text += text;
      if (kWholePosts) continue;
      add({.turns = {{.text = text, .labels = labels_of(sentence)}},
           .id = fmt::format("{}-{}", id, sentence.attribute("id").value()),
           .line = file_.line_of(sentence)});
    }
    if (kWholePosts || !post_.child("sentence"))
      add({.turns = {whole}, .id = id, .line = file_.line_of(post_)});
    post_ = post_.next_sibling("weibo");
    return !post_.empty();
  }

  XmlFile file_;
  pugi::xml_node post_;
};

// It comes after the other XML formats, and so explains any file that none of them knows.
bool recognises(Input& input) { return is_xml_with(input, ""); }

}  // namespace

extern const Format kNlpcc{"nlpcc", recognises, open_with<NlpccReader<false>>, nullptr, "", true};
extern const Format kNlpccPosts{"nlpcc-posts", nullptr, open_with<NlpccReader<true>>, nullptr, "", true};

}  // namespace mien
