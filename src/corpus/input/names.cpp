#include "corpus/input/names.h"

#include <array>
#include <set>

#include "emotion/labels.h"
#include "text/stream/word_list.h"
#include "text/unicode.h"

namespace mien {
namespace {

struct Names {
  Role role;
  std::array<std::string_view, 3> ranks;  // names between spaces, the surest first
};

constexpr std::array kNames = {
    Names{Role::text,
          {"text 文本", "utterance sentence content message texts sentences 内容 句子 语句 消息",
           "comment review tweet body transcript feedback post phrase statement value 评论 正文 评论内容"}},
    Names{Role::label,
          {"label labels emotion emotions emotionlabel 标签 情绪 情感 情绪标签 情感标签",
           "mood feeling feelings class sentiment 类别 分类", "category target tag tags intent kind 意图"}},
    Names{Role::intensity, {"intensity intensities 强度"}},
    Names{Role::id, {"id 编号", "textid commentid tweetid utteranceid srno 序号"}},
    Names{Role::dialogue,
          {"dialogueid dialogid conversationid convid 对话id 对话编号", "chatid sessionid sceneid",
           "dialogue dialog conversation"}},
    Names{Role::position, {"turn turnid turnindex turnnumber utteranceidx 轮次", "utteranceid"}},
    Names{Role::speaker, {"speaker speakers 说话人", "role from agent actor character speakeridx 角色"}},
    Names{Role::act, {"act da dialogueact dialogact sentencetype 句型"}},
    Names{Role::topic, {"topic 话题 主题", "scene"}},
    Names{Role::split, {"split"}},
    Names{Role::post, {"post prompt question query 问题 提问", "input context user instruction"}},
    Names{Role::response, {"response reply answer completion 回复 回答", "output assistant bot"}},
    Names{Role::post_label, {"postemotion postlabel promptemotion questionemotion"}},
    Names{Role::response_label, {"responseemotion responselabel replyemotion replylabel answeremotion"}},
    Names{Role::turns,
          {"turns messages utterances dialogue dialog conversation conversations chatlogs 对话",
           "bestgeneratedconversation chat"}},
};

}  // namespace

std::string name_key(std::string_view name) {
  std::string key = folded(trimmed(name));
  std::erase_if(key,
                [](char mark) { return std::string_view(" \t\n_-.:*\"'").find(mark) != std::string::npos; });
  return key;
}

int rank_as(Role role, std::string_view key) {
  for (const Names& names : kNames) {
    for (int rank = 0; names.role == role && rank < std::ssize(names.ranks); ++rank) {
      if (is_one_of(key, names.ranks[rank])) return rank + 1;
    }
  }
  return 0;
}

bool has_role(std::string_view key) {
  for (const Names& names : kNames) {
    if (rank_as(names.role, key) > 0) return true;
  }
  return false;
}

bool is_emotion_name(std::string_view name) {
  static const auto emotions = [] {
    std::set<std::string> names{"trust", "pessimism", "contempt", "positive", "negative"};
    for (const char* set : {"goemotions", "ren", "desg"}) {
      const LabelSet labels = LabelSet::load(set);
      for (const std::string& label : labels.names()) names.insert(canonical_emotion(label));
    }
    return names;
  }();
  return emotions.contains(canonical_emotion(name));
}

std::string_view split_named(std::string_view name) {
  const std::string key = name_key(name);
  if (is_one_of(key, "train training trn 训练 训练集")) return "train";
  if (is_one_of(key, "validation valid val dev development eval 验证 验证集")) return "validation";
  return is_one_of(key, "test testing tst 测试 测试集") ? "test" : "";
}

}  // namespace mien
