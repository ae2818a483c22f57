import csv
import itertools
import pickle
import threading
import time
import wave
from concurrent.futures import ThreadPoolExecutor

import mien
import numpy as np
import pytest

TEXT = "I am so happy! I am so sad."


@pytest.fixture
def mime():
    """Unlike a voice, it gives the same result each time."""
    with mien.Performer(silent=True) as performer:
        yield performer


def test_a_clip():
    clip = mien.perform(TEXT, rig="arkit")
    assert [(each.text, each.action) for each in clip.sentences] == [
        ("I am so happy!", "joy"),
        ("I am so sad.", "sadness"),
    ]
    assert (clip.audio.dtype, clip.frames.dtype) == (np.int16, np.float32)
    assert clip.frames.shape == (round(clip.duration * 60), len(clip.channels)) and clip.times[60] == 1
    assert not clip.audio.flags.owndata and not clip.frames.flags.owndata
    assert np.abs(clip.audio).max() > 3000 and clip.channel("jawOpen").max() > 0.2
    happy, sad = (clip.channel("mouthSmileLeft")[round(each.end * 60) - 1] for each in clip.sentences)
    assert happy > sad + 0.1
    with pytest.raises(KeyError, match="jawOpen"):
        clip.channel("tail")

    again = pickle.loads(pickle.dumps(clip))
    audio = clip.audio
    del clip
    mien.perform("Something else, in the same memory?")
    np.testing.assert_array_equal(audio, again.audio)


def test_options_of_a_text(mime):
    def actions(text, **options):
        return [sentence.action for sentence in mime.render(text, **options).sentences]

    assert actions(TEXT, emotion="angry") == ["anger", "anger"]
    assert actions(TEXT, never="joy", instead="surprise") == ["surprise", "sadness"]
    assert actions("Hmm.</think>I am so sad.", starts_in_reasoning=True) == ["sadness"]
    assert mime.render(TEXT, intensity=0.25).sentences[0].intensity == 0.25
    assert actions("") == []
    reply = mien.reply("The train leaves at nine.", emotion="fear")
    assert set(actions(reply)) == {"fear"} and set(actions(reply, emotion="joy")) == {"joy"}


def test_a_recording_at_another_rate(tmp_path):
    with wave.open(str(tmp_path / "line.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes((9000 * np.sin(np.arange(16000) / 4)).astype("<i2").tobytes())
    clip = mien.Performer(sample_rate=48000).render("Hello there.", recording=tmp_path / "line.wav")
    assert clip.sample_rate == 48000 and np.abs(clip.audio[:90000]).mean() == pytest.approx(5730, rel=0.05)


@pytest.mark.parametrize(
    "text",
    [
        TEXT + " 太好了！",
        [None, *TEXT, " 太好了！", None],
        [bytes([byte]) for byte in (TEXT + " 太好了！").encode()],
    ],
    ids=["str", "chunks", "bytes"],
)
def test_a_stream_has_the_frames_of_the_clip(mime, text):
    clip, stream = mime.render(text), mime.stream(text)
    frames = list(stream)
    np.testing.assert_array_equal([frame.values for frame in frames], clip.frames)
    np.testing.assert_array_equal([frame.time for frame in frames], clip.times)
    assert sum(len(frame.samples) for frame in frames) == len(clip.audio)
    assert stream.sentences == clip.sentences and len(clip.sentences) == 3
    assert not stream.outcome.cancelled and list(stream) == []


def test_a_stream_begins_before_its_text_ends(mime):
    first_frame = threading.Event()

    def chunks():
        yield "I am so happy! I am"
        assert first_frame.wait(30)
        yield " so sad."

    stream = mime.stream(chunks())
    for _ in stream:
        first_frame.set()
    assert stream.outcome == (TEXT, False)


def test_a_stream_speaks_what_came_before_its_iterators_error(mime):
    def chunks():
        yield "I am so happy"
        raise ConnectionError("gone")

    stream = mime.stream(chunks())
    with pytest.raises(ConnectionError, match="gone"):
        list(stream)
    assert [sentence.text for sentence in stream.sentences] == ["I am so happy"]


@pytest.mark.parametrize("dropped", [False, True], ids=["cancelled", "dropped"])
def test_an_endless_text_is_read_only_a_little_ahead(mime, dropped):
    count, closed = itertools.count(), threading.Event()

    def endless():
        try:
            for _ in count:
                yield "I am so happy! "
        finally:
            closed.set()

    stream = mime.stream(endless())
    assert len(list(itertools.islice(stream, 40))) == 40
    if dropped:
        del stream
    else:
        stream.cancel()
        rest = list(stream)
        assert len(rest) < 180 and stream.outcome.cancelled
        np.testing.assert_allclose(rest[-1].values, [channel.rest for channel in mime.channels], atol=1e-5)
    assert closed.wait(30) and next(count) < 200


def test_pulling_frames(mime):
    assert mime.next_frame() is None and not mime.busy
    with mime.begin() as performance:
        assert all(map(performance.feed, TEXT))
    assert mime.busy and performance.outcome is None
    with pytest.raises(TimeoutError):
        performance.wait(timeout=0.01)
    while mime.busy:
        if frame := mime.next_frame():
            np.testing.assert_array_equal(mime.current_frame().values, frame.values)
    assert performance.wait() == (TEXT, False) and not performance.feed("More.")
    assert [sentence.action for sentence in performance] == ["joy", "sadness"]


@pytest.mark.parametrize(("dtype", "loud"), [(np.float32, 0.1), (np.int16, 3000)])
def test_pulling_audio(dtype, loud):
    performer = mien.Performer(sample_rate=48000)
    block = np.ones((512, 2), dtype)
    assert not performer.read_audio(block) and not block.any()
    performer.say(TEXT)
    peak = 0
    while performer.busy:
        performer.read_audio(block)
        peak = max(peak, block.max())
        assert (block[:, 0] == block[:, 1]).all()
    assert peak > loud
    for wrong in (block.astype(np.float64), block[:, 0], np.frombuffer(bytes(64), dtype), None):
        with pytest.raises(TypeError, match="writable, C-contiguous"):
            performer.read_audio(wrong)


def test_playing_to_the_speaker(script, tmp_path):
    code = "import mien; print(mien.say(iter(['Hel', 'lo!'])))"
    said = script(code, SDL_AUDIODRIVER="disk", SDL_DISKAUDIOFILE="speaker.raw")
    assert said == "Heard(text='Hello!', cancelled=False)"
    assert np.fromfile(tmp_path / "speaker.raw", np.int16).max() > 3000


def test_sending_to_an_avatar_and_cancelling(avatar):
    receiver, url = avatar
    with mien.Performer(send=url) as performer:
        performance = performer.say("I am so happy! " * 100)
        assert next(iter(performance)).action == "joy"
        assert b"/VMC/Ext/Blend/Val" in b"".join(receiver.recv(65536) for _ in range(5))
        with pytest.raises(mien.UsageError, match="own clock"):
            performer.next_frame()
        assert performer.cancel() and performance.wait().cancelled
    with pytest.raises(mien.UsageError, match="the Performer is closed"):
        performer.say("Hello.")
    performer.close()


def test_leaving_the_block_finishes_a_file(tmp_path, mime):
    with mien.Performer(send=[tmp_path / "face.csv"], silent=True) as performer:
        performer.say(TEXT)
    header, *rows = csv.reader((tmp_path / "face.csv").read_text().splitlines())
    clip = mime.render(TEXT)
    assert tuple(header[1:]) == clip.channels
    np.testing.assert_allclose(np.array(rows, float)[:, 1:], clip.frames, atol=1e-3)


def test_notes_are_logged(mute_server, caplog):
    clip = mien.Performer(tts_url=mute_server, tts_timeout=0.1).render("Hello.")
    assert len(clip.sentences) == 1 and "timed out" in caplog.text and caplog.records[0].name == "mien"


def test_waiting_for_what_nothing_pulls_is_an_error(mime, monkeypatch):
    monkeypatch.setattr(time, "monotonic", itertools.count().__next__)
    with pytest.raises(mien.UsageError, match="play=True"):
        mime.say(TEXT).wait()


@pytest.mark.parametrize(
    ("call", "kind", "cause"),
    [
        (lambda: mien.Performer("nonsense"), mien.Error, "the built-in ones are arkit"),
        (lambda: mien.Performer(hold=99), mien.UsageError, "hold"),
        (lambda: mien.Performer(sample_rate="high"), TypeError, "sample_rate must be an int"),
        (lambda: mien.Performer(send="gopher://"), mien.Error, "gopher"),
        (lambda: mien.perform("Hi", emotion="hungry"), mien.Error, "hungry"),
        (lambda: mien.perform("Hi", mood="joy"), TypeError, "no option mood"),
        (lambda: mien.perform(None), TypeError, "not None"),
        (lambda: mien.perform("Hi \ud800"), ValueError, "lone surrogate"),
        (lambda: mien.perform(["Hi \ud800"]), mien.Error, "UTF-8"),
        (lambda: list(mien.Performer().stream(["Hi", 3])), TypeError, "not int"),
    ],
)
def test_errors_name_their_cause(call, kind, cause):
    with pytest.raises(kind, match=cause):
        call()


def test_threads_share_a_performer(mime):
    def work(number):
        mime.say(TEXT).cancel()
        return mime.render(TEXT).frames if number % 2 else [frame.values for frame in mime.stream(iter(TEXT))]

    with ThreadPoolExecutor(6) as pool:
        for frames in pool.map(work, range(24)):
            np.testing.assert_array_equal(frames, pickle.loads(pickle.dumps(mime)).render(TEXT).frames)
