"""Text to speech, with the face and body that fit it."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Self, TypeAlias, TypedDict, Unpack

from mien import _native
from mien._arguments import StrPath, one_or_many, plain_options, require_text_or_iterable
from mien._performance import Chunk, Clip, Performance, Stream, feed_all, joined
from mien._process import POLL_SECONDS, ProcessBound
from mien._records import Channel, Frame, Heard, UsageError
from mien._reply import Reply

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Text: TypeAlias = str | Reply | Iterable[Chunk]

_SECONDS_TO_START_PULLING = 5


class PerformanceOptions(TypedDict, total=False):
    """The keyword arguments for performing one text."""

    emotion: str | None
    """One emotion or action for every sentence. By default each sentence's tag, emoji or words choose."""
    intensity: float | None
    """From 0 to 1, in place of the performer's."""
    never: Iterable[str]
    """Emotions or actions not to show, whatever asks for them."""
    instead: str
    """The one to show in their place; neutral by default."""
    starts_in_reasoning: bool
    """The text starts inside a reasoning block that has no opening tag."""
    recording: StrPath | None
    """A WAV, FLAC, Ogg or MP3 file of the text being spoken, to play in place of the voice."""


def _options_for(text: object, options: PerformanceOptions) -> dict[str, object]:
    if unknown := options.keys() - PerformanceOptions.__optional_keys__:
        raise TypeError(
            f"there is no option {min(unknown)}; choose from {', '.join(PerformanceOptions.__annotations__)}"
        )
    given = plain_options({name: value for name, value in options.items() if value is not None})
    if "never" in given:
        given["never"] = one_or_many(options["never"])
    if isinstance(text, Reply):
        return text._face | given | {"is_reply": "emotion" not in given}
    if not isinstance(text, str):
        require_text_or_iterable(text)
    return given


class Performer(ProcessBound):
    """Turns text into audio and 60 frames a second.

    render() gives a whole text at once, and stream() frame by frame. say() and begin() put a text on the
    performer's queue. With `play` or `send` it plays that queue by itself; otherwise next_frame() or
    read_audio() pulls from it. Leaving a `with` block waits for what is playing, and closes the performer.

    Args:
        rig: 'ren-xin' (the default), 'arkit', 'vrm', 'vtube-studio', 'three-servo', or a rig file.
        character: A character file, for its rig and voices.
        play: Play to the speaker.
        device: The speaker, by a part of its name.
        send: One or more URLs to play to, as `mien say --send` takes, such as 'vmc://127.0.0.1:39539'.
        keep_alive: Blink and breathe between texts.
        sample_rate: From 8,000 to 192,000. By default it is the voice's own.
        silent: Use no voice. The lips follow the text, and the samples are zero.
        voice: Of eSpeak NG, such as 'en-gb+f3', or of the speech server.
        chinese_voice: Another for Chinese sentences.
        tts_url: An OpenAI-compatible speech server. Its key, if any, is $MIEN_TTS_KEY.
        tts_model: The model to ask it for.
        tts_timeout: Seconds for which it may send nothing; 20 by default.
        styles: A file that says how each emotion sounds.
        classifier: A classifier's name or file.
        language: 'en' or 'zh', in place of detecting it in each sentence.
        actions: A folder of actions that replace or add to the shipped ones.
        emotion_map: A label set file that says which emotions get which action.
        intensity: From 0 to 1, in place of following the classifier's score.
        hold: Seconds for which an action stays at least; 1 by default.
    """

    def __init__(
        self,
        rig: StrPath | None = None,
        *,
        character: StrPath | None = None,
        play: bool = False,
        device: str | None = None,
        send: StrPath | Iterable[StrPath] = (),
        keep_alive: bool = False,
        sample_rate: int | None = None,
        silent: bool = False,
        voice: str | None = None,
        chinese_voice: str | None = None,
        tts_url: str | None = None,
        tts_model: str | None = None,
        tts_timeout: float | None = None,
        styles: StrPath | None = None,
        classifier: StrPath | None = None,
        language: str | None = None,
        actions: StrPath | None = None,
        emotion_map: StrPath | None = None,
        intensity: float | None = None,
        hold: float | None = None,
    ) -> None:
        options = plain_options(locals())
        del options["self"]
        self._open(options | {"send": one_or_many(send)})
        self._log_notes()

    @property
    def channels(self) -> tuple[Channel, ...]:
        """The rig's channels, in the order of a frame's values."""
        return tuple(self._native.channels())

    @property
    def sample_rate(self) -> int:
        """Samples a second."""
        return self._native.sample_rate()

    @property
    def why_silent(self) -> str | None:
        """Why there is no sound, such as that eSpeak NG is not installed. The frames come all the same."""
        return self._native.why_silent() or None

    @property
    def busy(self) -> bool:
        """True while any text on the queue is not over."""
        return self._native.busy()

    def render(self, text: Text, **options: Unpack[PerformanceOptions]) -> Clip:
        """The whole of a text, as fast as it can be made, and apart from the queue."""
        given = _options_for(text, options)
        made = self._native.render(str(text) if isinstance(text, str | Reply) else joined(text), given)
        self._log_notes()
        return Clip(*made, channels=tuple(channel.name for channel in self.channels))

    def stream(self, text: Text, **options: Unpack[PerformanceOptions]) -> Stream:
        """The frames of a text as they are made, apart from the queue.

        An iterable of chunks, such as an LLM's, is read on a thread of its own. Frames begin as soon as the
        first sentence is complete.
        """
        own = Performer.__new__(Performer)
        own._open(self._options | {"play": False, "device": None, "send": [], "keep_alive": False})
        own._native.take_notes()  # this performer has logged the same
        if isinstance(text, str | Reply):
            return Stream(own.say(text, **options), None)
        return Stream(own._begin(_options_for(text, options)), text)

    def say(self, text: Text, **options: Unpack[PerformanceOptions]) -> Performance:
        """Puts a text on the queue, and returns without waiting for the speech.

        An iterable of chunks is read to its end first, while its first sentences already sound.
        """
        given = _options_for(text, options)
        self._log_notes()
        if isinstance(text, str | Reply):
            return Performance(self._native.say(str(text), given), self)
        with self._begin(given) as performance:
            feed_all(performance._native, text, paced=self._plays)
        return performance

    def begin(self, **options: Unpack[PerformanceOptions]) -> Performance:
        """Puts a text on the queue that is still to be fed."""
        self._log_notes()
        return self._begin(_options_for("", options))

    def cancel(self) -> bool:
        """Cancels every text on the queue. False when there was none."""
        return self._native.cancel()

    def wait(self, timeout: float | None = None) -> None:
        """Waits until the queue is empty, or raises TimeoutError after `timeout` seconds. Ctrl-C cancels."""
        started = time.monotonic()
        while self.busy:
            self._pause(started, timeout, self.cancel)

    def next_frame(self) -> Frame | None:
        """Pulls a frame; call it 60 times a second. It never waits. None while the face is at rest."""
        self._pulled = True
        return self._native.next()

    def read_audio(self, out: NDArray[np.float32] | NDArray[np.int16]) -> bool:
        """Pulls sound into an audio callback's array of shape (samples,) or (samples, channels).

        It never waits. False when the whole block is the silence of a face at rest.
        """
        self._pulled = True
        return self._native.read_audio(out)

    def current_frame(self) -> Frame:
        """The frame to draw now, without its samples: the last that was pulled or played."""
        return self._native.current_frame()

    def close(self) -> None:
        """Cancels what is left, brings the robot to rest, and closes the speaker and the outputs."""
        self._native.close()
        self._log_notes()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        try:
            if self._plays and not kind and self._native.is_open():
                self.wait()
        finally:
            self.close()

    def __reduce__(self) -> tuple[object, ...]:
        return partial(type(self), **self._options), ()  # type: ignore[arg-type]

    def _open(self, options: dict[str, object]) -> None:
        import numpy  # noqa: F401 - now, and not in the middle of the first frame

        self._options = options
        self._plays = bool(options["play"] or options["send"])
        self._pulled = False
        self._made: _native.Performer | None = _native.Performer(options)
        self._track()

    @property
    def _native(self) -> _native.Performer:
        if self._made is None:
            self._made = _native.Performer(self._options)
        return self._made

    def _begin(self, options: dict[str, object]) -> Performance:
        return Performance(self._native.begin(options), self)

    def _pause(self, started: float, timeout: float | None, cancel: Callable[[], object]) -> None:
        """One step of waiting for the queue."""
        waited = time.monotonic() - started
        if timeout is not None and waited >= timeout:
            raise TimeoutError(f"the performance is not over after {timeout} s")
        if waited > _SECONDS_TO_START_PULLING and not (self._plays or self._pulled):
            raise UsageError(
                "nothing pulls this performer's frames: give it play=True or send=, or use render()"
            )
        try:
            self._log_notes()
            time.sleep(POLL_SECONDS)
        except BaseException:
            cancel()
            raise

    def _log_notes(self) -> None:
        for note in self._native.take_notes():
            import logging

            logging.getLogger("mien").warning("%s", note)

    def _after_fork(self) -> None:
        if not self._plays:  # a speaker or a robot cannot serve two processes
            self._made = None

    def _at_exit(self) -> None:
        if self._made is not None and self._made.is_open():
            (self.close if self._plays else self.cancel)()


@lru_cache(maxsize=8)
def _shared_performer(rig: str | None) -> Performer:
    return Performer(rig)


def perform(text: Text, *, rig: StrPath | None = None, **options: Unpack[PerformanceOptions]) -> Clip:
    """The audio, frames and sentences of a text, as Performer.render() gives them."""
    return _shared_performer(None if rig is None else os.fspath(rig)).render(text, **options)


def say(text: Text, **options: Unpack[PerformanceOptions]) -> Heard:
    """Speaks a text through the speaker, and returns when it is over."""
    with Performer(play=True) as performer:
        return performer.say(text, **options).wait()
