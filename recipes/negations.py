#!/usr/bin/env python3
"""Writes sentences that affirm and deny each emotion, from model-written patterns, as TSV on standard output.

The corpora, and so the teachers, mostly label "I'm not afraid" as fear. Each pattern has both forms, so that only
the negation tells the labels apart.
"""
# ruff: noqa: E501

import random
import re
from dataclasses import dataclass

SENTENCES = 9000  # in each language


@dataclass(frozen=True)
class Emotion:
    label: str
    denied: str  # the label when it is denied
    words: dict[str, str]  # for each slot of the patterns, its words with | between


def english(label: str, denied: str, feeling: str, cause: str, noun: str, verb: str) -> Emotion:
    return Emotion(label, denied, {"feeling": feeling, "cause": cause, "noun": noun, "verb": verb})


def chinese(label: str, denied: str, feeling: str, cause: str) -> Emotion:
    return Emotion(label, denied, {"feeling": feeling, "cause": cause})


ENGLISH_EMOTIONS = [
    english("joy", "disappointment", "happy|glad|pleased|delighted|cheerful|content|satisfied|comfortable", "enjoyable|fun|pleasant|satisfying|entertaining", "joy|happiness|pleasure|delight", "please|delight|satisfy|cheer"),
    english("excitement", "disappointment", "excited|thrilled|enthusiastic|keen|eager", "exciting|thrilling|interesting", "excitement|enthusiasm", "excite|thrill|interest"),
    english("admiration", "disapproval", "impressed|inspired", "great|good|impressive|beautiful|wonderful|nice|brilliant", "admiration|respect", "impress|inspire"),
    english("love", "sadness", "loved|welcome|appreciated|cherished", "lovable|adorable", "love|affection|warmth", "charm|enchant"),
    english("amusement", "annoyance", "amused|entertained", "funny|amusing|hilarious", "amusement", "amuse|entertain"),
    english("pride", "disappointment", "proud|honoured", "rewarding", "pride", "flatter"),
    english("optimism", "disappointment", "hopeful|optimistic|confident", "promising|encouraging", "hope|optimism", "encourage"),
    english("gratitude", "disapproval", "grateful|thankful", "helpful|kind", "gratitude", "comfort"),
    english("anger", "neutral", "angry|mad|furious|annoyed|cross|irritated|offended|frustrated|bitter", "annoying|infuriating|irritating|offensive|outrageous", "anger|rage|resentment|hatred", "anger|annoy|irritate|offend|bother|infuriate"),
    english("fear", "neutral", "afraid|scared|frightened|terrified|worried|nervous|anxious|alarmed", "scary|frightening|terrifying|creepy|worrying|alarming", "fear|panic|dread|anxiety", "scare|frighten|worry|terrify|alarm"),
    english("sadness", "neutral", "sad|upset|unhappy|depressed|lonely|miserable|disappointed|heartbroken|hurt", "sad|depressing|disappointing|upsetting|tragic|painful", "sadness|sorrow|regret|grief|disappointment", "sadden|upset|disappoint|depress|hurt"),
    english("surprise", "neutral", "surprised|shocked|amazed|astonished|stunned|startled", "surprising|shocking|unexpected|astonishing|strange", "surprise|shock|astonishment", "surprise|shock|amaze|astonish|startle"),
    english("disgust", "neutral", "disgusted|revolted|grossed out|sickened|repulsed", "disgusting|gross|revolting|nasty|vile|repulsive|awful|horrible", "disgust|revulsion", "disgust|sicken|revolt|repel"),
    english("embarrassment", "neutral", "embarrassed|ashamed", "embarrassing|awkward|shameful", "shame|embarrassment", "embarrass|humiliate"),
]  # fmt: skip

# <affirmed/denied> is the pattern's one difference, [a|b] a free choice, and {slot} a word from the lists.
ENGLISH_PATTERNS = [
    "{before}I'm <{very}/[not|not really|not at all|not exactly|no longer|hardly|not in the least|not that|far from|anything but] >{feeling}{about}{after}",
    "{before}{person} <is/[isn't|is not|is never|wasn't|was not|is no longer|is hardly|was never]> {very}{feeling}{about}{after}",
    "{before}[I|We|They] <[feel|felt|still feel|always feel]/[don't feel|didn't feel|do not feel|never feel|never felt|no longer feel|can't feel|haven't felt]> {very}{feeling}{about}{after}",
    "{before}[We|They|The kids] <[are|were|have been]/[aren't|weren't|are not|haven't been]> {very}{feeling}{about}{after}",
    "{before}I <[have to say|must say|think|admit]/[can't say|wouldn't say|don't think|won't pretend|never said]> [I'm|I was|that I am] {feeling}{about}{after}",
    "{before}<[Everyone|Everybody|The whole family]/[Nobody|No one|None of us|Not one person]> [was|is|seemed|felt] {feeling}{about}{after}",
    "{before}{thing} <[makes|made]/[doesn't make|didn't make|never made|won't make]> [me|us|him] {feeling}{after}",
    "{before}I <[get|got]/[don't get|can't get|never get|didn't get]> {very}{feeling}{about}{after}",
    "{before}{thing} <[is|was]/[isn't|wasn't|is not|was not|is hardly|was never|is not at all|is far from]> {very}{cause}{after}",
    "{before}[I|We] <[find|found]/[don't find|didn't find|never found|do not find]> {thing} {very}{cause}{after}",
    "{before}There [is|was] <[something|a lot that is]/nothing> {cause} about {thing}{after}",
    "{before}[I|We] [feel|felt|have|had] <[such|real|so much|only]/[no|no real|hardly any]> {noun}{about}{after}",
    "{before}{thing} <[really does|did|will always]/[doesn't|didn't|does not|will never|did not really]> {verb} [me|us]{after}",
]  # fmt: skip

ENGLISH_SLOTS = {
    "before": "|||||Honestly, |Well, |To be fair, |You know, |These days |Actually |Look, |In the end ",
    "after": ".|.|.|.||!| today.| right now.|, to be honest.| this time.|, you know.| after all that.",
    "very": "|||very |so |really |too |particularly |that ",
    "about": "||| about this| about it| with {thing}| about {thing}| by {thing}| over {thing}| at work| in this house",
    "person": "my sister|he|she|the manager|our neighbour|Dad|the customer|my friend|the teacher|my son",
    "thing": (
        "this|that|it|the result|the film|the news|the trip|the food|your answer|the new job|the weather|the meeting|"
        "the hotel|his speech|the exam|the dog|the dark|the party|the bill|the ending|the service|her decision|"
        "the game|flying|moving house|the noise|the price|the hospital|the gift|the change"
    ),
}

CHINESE_EMOTIONS = [
    chinese("joy", "disappointment", "开心|高兴|快乐|幸福|愉快|满意|满足|舒服|痛快|欣慰", "好玩|有趣|有意思|顺利"),
    chinese("excitement", "disappointment", "兴奋|激动|期待", "精彩|刺激|过瘾"),
    chinese("admiration", "disapproval", "佩服|欣赏", "好看|漂亮|好吃|厉害|优秀|棒"),
    chinese("love", "disapproval", "喜欢|感动|心动", "可爱|温暖|浪漫"),
    chinese("pride", "disappointment", "自豪|骄傲|光荣", "光彩"),
    chinese("anger", "neutral", "生气|愤怒|气愤|恼火|烦|介意|着急|火大|发火", "气人|烦人|过分|可恶"),
    chinese("fear", "neutral", "害怕|怕|担心|紧张|恐惧|慌|焦虑|畏惧", "可怕|吓人|恐怖|危险"),
    chinese("sadness", "neutral", "难过|伤心|悲伤|失望|孤单|后悔|难受|沮丧|遗憾|委屈", "伤感|可惜|悲惨|痛苦"),
    chinese("surprise", "neutral", "惊讶|吃惊|意外|震惊|诧异", "奇怪|稀奇|神奇|突然"),
    chinese("disgust", "neutral", "讨厌|恶心|反感|厌恶|嫌弃|反胃", "恶心|脏|难闻|讨厌"),
    chinese("embarrassment", "neutral", "尴尬|难为情|羞愧", "丢人|丢脸"),
]  # fmt: skip

CHINESE_PATTERNS = [
    "{before}{person}<[很|真的很|特别|有点|非常|好]/[不|并不|一点也不|一点都不|不太|不怎么|不是很|从来不|不再|没那么|根本不|才不]>{feeling}{after}",
    "{before}对于{thing}，{person}<[很|十分|相当]/[不|并不|毫不|没有|一点儿也不|谈不上|不至于]>{feeling}{after}",
    "{before}{person}<[觉得|感到|真觉得|心里]/[不觉得|没觉得|并没有感到|感觉不到|从没觉得|丝毫不觉得]>[|很|多|特别]{feeling}{after}",
    "{before}{thing}<[让|真让|总是让]/[没有让|并不让|不会让|没让]>[我|人|大家]{feeling}{after}",
    "{before}<[大家都很|每个人都很|全家都很]/[没有人|没人觉得|谁也不|没有一个人]>{feeling}{after}",
    "{before}{person}<[真的|确实|已经]/[真的没有|确实没|已经不|好久没有|再也不]>{feeling}[了|过|]{after}",
    "{before}{person}{feeling}<[极了|得很|死了]/不起来>{after}",
    "{before}{thing}<[很|真|太|特别|挺]/[不|并不|一点也不|不算|不怎么|没那么|不是很|没有多]>{cause}{after}",
    "{before}{thing}<[实在是够|真是挺]/[没什么|没啥|没什么好]>{cause}的{after}",
]  # fmt: skip

CHINESE_SLOTS = {
    "before": "|||||说实话，|其实|今天|这次|最近|唉，|你知道吗，|到了现在，",
    "after": "。|。|。||！|啊。|，真的。|，就是这样。",
    "person": "我|我|我|我们|他|她|妈妈|老板|孩子|我朋友",
    "thing": "这件事|这个结果|这部电影|那个消息|这次旅行|这顿饭|你的回答|新工作|这场比赛|他的话|考试|这只狗|这个地方|这份礼物|搬家|坐飞机|她的决定|这家店",
}


def draw(
    patterns: list[str], slots: dict[str, str], emotion: Emotion, chance: random.Random
) -> tuple[str, str]:
    denied = chance.random() < 0.65
    text = re.sub(r"<(.*?)/(.*?)>", r"\2" if denied else r"\1", chance.choice(patterns))
    text = re.sub(r"\[(.*?)\]", lambda choices: chance.choice(choices[1].split("|")), text)
    words = slots | emotion.words
    while "{" in text:
        text = re.sub(r"\{(\w+)\}", lambda slot: chance.choice(words[slot[1]].split("|")), text)
    return text, emotion.denied if denied else emotion.label


def main() -> None:
    chance = random.Random(1)
    print("text\tlabel")
    for patterns, slots, emotions in [
        (ENGLISH_PATTERNS, ENGLISH_SLOTS, ENGLISH_EMOTIONS),
        (CHINESE_PATTERNS, CHINESE_SLOTS, CHINESE_EMOTIONS),
    ]:
        # An emotion with more words needs more sentences.
        weights = [emotion.words["feeling"].count("|") + 1 for emotion in emotions]
        for emotion in chance.choices(emotions, weights, k=SENTENCES):
            print(*draw(patterns, slots, emotion, chance), sep="\t")


if __name__ == "__main__":
    main()
