"""The three forms of a performance: whole, as a stream of frames, and on a performer's queue."""

from __future__ import annotations

import contextvars
import threading
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Self, TypeAlias

from mien import _native
from mien._process import POLL_SECONDS
from mien._records import Frame, Heard, Sentence

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from mien._performer import Performer

# Bytes are UTF-8, cut anywhere. None is nothing, as in the first and last chunks from OpenAI's client.
Chunk: TypeAlias = str | bytes | None


class Clip:
    """A whole text, from rest to rest. Its arrays are the engine's own memory, not copies."""

    def __init__(
        self,
        audio: NDArray[np.int16],
        sample_rate: int,
        frames: NDArray[np.float32],
        sentences: list[Sentence],
        channels: tuple[str, ...],
    ) -> None:
        self.audio = audio
        """Mono samples."""
        self.sample_rate = sample_rate
        self.frames = frames
        """A row for each sixtieth of a second, and a column for each channel."""
        self.sentences = sentences
        self.channels = channels
        """The names of the columns of `frames`."""

    @property
    def duration(self) -> float:
        """In seconds."""
        return len(self.audio) / self.sample_rate

    @property
    def times(self) -> NDArray[np.float64]:
        """Each frame's time in the audio, in seconds."""
        import numpy as np

        return np.arange(len(self.frames), dtype=np.float64) / _native.FRAMES_PER_SECOND

    def channel(self, name: str) -> NDArray[np.float32]:
        """One column of `frames`."""
        if name not in self.channels:
            raise KeyError(f"the rig has no channel {name}; choose from {', '.join(self.channels)}")
        return self.frames[:, self.channels.index(name)]

    def __repr__(self) -> str:
        actions = [sentence.action for sentence in self.sentences]
        return f"<Clip of {self.duration:.2f} s and {len(self.channels)} channels: {actions}>"


def joined(chunks: Iterable[Chunk]) -> bytes:
    """A lone surrogate is left for the engine to refuse."""
    given = (chunk for chunk in chunks if chunk is not None)
    return b"".join(
        chunk.encode(errors="surrogatepass") if isinstance(chunk, str) else chunk for chunk in given
    )


def feed_all(performance: _native.Performance, chunks: Iterable[Chunk], paced: bool) -> None:
    """Until the chunks or the performance end. When `paced`, it reads only a little ahead of the speech."""
    for chunk in chunks:
        if not performance.feed(chunk):
            return
        while paced and performance.full():
            time.sleep(POLL_SECONDS)


class Performance:
    """One text on its way through a Performer, from its say() or begin().

    Iterating gives each sentence as it begins. Leaving a `with` block ends the text, or cancels it after an
    exception.
    """

    def __init__(self, native: _native.Performance, performer: Performer) -> None:
        self._native = native
        self._performer = performer
        self._sentences: list[Sentence] = []
        self._collecting = threading.RLock()

    def feed(self, chunk: Chunk) -> bool:
        """Takes more of the text, cut anywhere, and never waits. False once it is over, as after a cancel."""
        return self._native.feed(chunk)

    def end(self) -> None:
        """No more text will come. Later performances wait for this, or for a cancel."""
        self._native.end()

    def cancel(self) -> None:
        """Stops the sound, drops the rest and eases the face to rest. It returns at once."""
        self._native.cancel()

    @property
    def full(self) -> bool:
        """True while much text is waiting. To keep memory bounded, feed no more until it is False."""
        return self._native.full()

    @property
    def outcome(self) -> Heard | None:
        """None until the text has been performed or cancelled. Raises the error that broke it off, if any."""
        return self._native.outcome()

    @property
    def sentences(self) -> list[Sentence]:
        """Those that have begun so far."""
        return self._sentences_from(0)

    def wait(self, timeout: float | None = None) -> Heard:
        """Waits for the outcome, or raises TimeoutError after `timeout` seconds. Ctrl-C cancels the text."""
        started = time.monotonic()
        while (heard := self.outcome) is None:
            self._performer._pause(started, timeout, self.cancel)
        return heard

    def __iter__(self) -> Iterator[Sentence]:
        started, count = time.monotonic(), 0
        while True:
            over = self.outcome is not None
            for sentence in self._sentences_from(count):
                count += 1
                yield sentence
            if over:
                return
            self._performer._pause(started, None, self.cancel)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind:
            self.cancel()
        else:
            self.end()

    def _sentences_from(self, first: int) -> list[Sentence]:
        with self._collecting:
            self._sentences += self._native.take_sentences()
            return self._sentences[first:]


def _feed_stream(
    performance: _native.Performance, chunks: Iterable[Chunk], errors: list[BaseException]
) -> None:
    """It has no reference to the Stream, so that dropping that cancels the performance and ends this."""
    try:
        feed_all(performance, chunks, paced=True)
    except BaseException as error:
        errors.append(error)
    performance.end()


class Stream:
    """The frames of one text, from Performer.stream(). It waits for each, and ends with the face at rest."""

    def __init__(self, performance: Performance, chunks: Iterable[Chunk] | None) -> None:
        self._performance = performance
        self._errors: list[BaseException] = []
        if chunks is not None:
            arguments = (_feed_stream, performance._native, chunks, self._errors)
            threading.Thread(
                target=contextvars.copy_context().run, args=arguments, name="mien-feed", daemon=True
            ).start()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Frame:
        """After the last frame it raises what the chunks' iterator raised, if anything."""
        performer = self._performance._performer
        if frame := performer._native.wait_next():
            return frame
        performer._log_notes()
        if self._errors:
            raise self._errors.pop()
        self._performance.wait()
        raise StopIteration

    def cancel(self) -> None:
        """Drops the rest of the text. The few frames that follow ease the face to rest."""
        self._performance.cancel()

    @property
    def sentences(self) -> list[Sentence]:
        """Those that have begun so far."""
        return self._performance.sentences

    @property
    def outcome(self) -> Heard | None:
        """None until the text has been performed or cancelled."""
        return self._performance.outcome
