import pytest

EMOTIONS = ["anger", "disgust", "fear", "joy", "sadness", "surprise", "neutral"]
POSTS = {"en": "The beach at sunset is so beautiful.", "zh": "夕阳下的海滩真美。"}


@pytest.mark.parametrize("family", ["reply", "dialogue"])
@pytest.mark.parametrize("language", POSTS)
def test_each_emotion_gets_a_reply_of_its_own_in_the_posts_language(mien, family, language):
    model = [] if family == "reply" else ["--model", f"{family}-{language}"]
    replies = mien.json("reply", POSTS[language], "--emotion", "all", *model)
    assert [reply["emotion"] for reply in replies] == EMOTIONS
    assert len({reply["text"] for reply in replies}) == len(EMOTIONS)
    heard = mien.json("classify", "--labels", "ekman", *(reply["text"] for reply in replies))
    assert {text["language"] for text in heard} == {language}
    assert sum(text["label"] == emotion for text, emotion in zip(heard, EMOTIONS, strict=True)) >= 5


@pytest.mark.parametrize(
    ("post", "topic"), [("My hamster is sick.", "hamster"), ("我最近在学钢琴。", "钢琴")]
)
def test_replies_name_the_topic(mien, post, topic):
    assert sum(topic in reply["text"] for reply in mien.json("reply", post, "--emotion", "all")) >= 3


@pytest.mark.parametrize("model", ["reply-zh", "dialogue-zh"])
def test_traditional_characters_get_the_same_replies(mien, model):
    options = ["--emotion", "all", "--model", model]
    assert mien.json("reply", "我最近在學鋼琴，很開心。", *options) == mien.json(
        "reply", "我最近在学钢琴，很开心。", *options
    )


@pytest.mark.parametrize(
    ("post", "word"),
    [("Look at that bitch.", "bitch"), ("This shit is cold.", "shit"), ("你这个傻逼。", "傻逼")],
)
def test_profanity_is_not_echoed(mien, post, word):
    replies = mien.json("reply", post, "--emotion", "all", "-n", 10)
    assert len(replies) > 50
    assert not any(word in reply["text"].lower() for reply in replies)


@pytest.mark.parametrize("model", ["reply-en", "reply-zh", "dialogue-en", "dialogue-zh"])
def test_info_says_that_the_weights_are_not_for_commercial_use(mien, model):
    assert "non-commercial" in mien.run("info", model).stdout
