"""A user's turn to a character's reply."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Self, TypeVar

from mien import _native
from mien._arguments import StrPath, plain, plain_options
from mien._performance import Performance
from mien._performer import Performer
from mien._process import POLL_SECONDS, ProcessBound
from mien._records import Turn
from mien._reply import Reply

Result = TypeVar("Result")


def _run_interruptibly(
    work: Callable[[], Result], meanwhile: Callable[[], None], stop: Callable[[], object]
) -> Result:
    """Works on another thread, so that this one can take Ctrl-C, and run callbacks outside the engine."""
    from concurrent.futures import Future, wait

    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    thread = threading.Thread(target=run, name="mien-reply", daemon=True)
    try:
        thread.start()
        while wait([future], POLL_SECONDS).not_done:
            meanwhile()
    except BaseException:
        while thread.is_alive():  # a stop may come before the work has begun
            stop()
            thread.join(POLL_SECONDS)
        raise
    return future.result()


class Conversation(ProcessBound):
    """One user's conversation with a character. Calls from several threads take turns. It can be pickled.

    Args:
        character: 'mien' (the default), 'plain', or a character file.
        tact: False allows any emotion and any reply, whatever the news.
        language: 'en' or 'zh', in place of detecting it.
        model: A reply model's name or file. By default each language has its shipped one.
        classifier: A classifier's name or file.
        seed: Draw the words. The same seed gives the same replies.
        temperature: Draw the words, at a temperature from 0 to 5.
        llm_url: An OpenAI-compatible server to write the replies. Its key, if any, is $MIEN_LLM_KEY.
        llm_model: The model to ask it for.
        llm_timeout: Seconds for which it may send nothing; 60 by default.
        llm_max_tokens: Passed on to it.
    """

    def __init__(
        self,
        character: StrPath | None = None,
        *,
        tact: bool = True,
        language: str | None = None,
        model: StrPath | None = None,
        classifier: StrPath | None = None,
        seed: int | None = None,
        temperature: float | None = None,
        llm_url: str | None = None,
        llm_model: str | None = None,
        llm_timeout: float | None = None,
        llm_max_tokens: int | None = None,
    ) -> None:
        options = plain_options(locals())
        del options["self"]
        self._open(options, _native.Conversation(options))

    def reply(
        self,
        text: str,
        *,
        emotion: str | None = None,
        performer: Performer | None = None,
        on_text: Callable[[str], object] | None = None,
    ) -> Reply:
        """Hears the text and answers it. If that fails, the history is without the text.

        Args:
            emotion: One of `emotions` or a synonym, in place of the character's own choice.
            performer: Gets the reply on its queue as it is written. The call does not wait for the speech. If
                the performance is cancelled, the conversation keeps only as much as was heard.
            on_text: Gets the reply on the calling thread: an LLM's in pieces as they arrive, another whole.
        """
        if not isinstance(performer, Performer | None):
            raise TypeError(f"performer must be a Performer, not {type(performer).__name__}")
        with self._turn() as native:
            pieces = _native.Mailbox()

            def pass_on_pieces() -> None:
                for piece in pieces.take() if on_text else ():
                    on_text(piece)  # type: ignore[misc]

            waits = self._options["llm_url"]
            options = {"emotion": emotion, "waits": waits}
            write = partial(native.reply, text, options, performer._native if performer else None, pieces)
            fields, performance = (
                _run_interruptibly(write, pass_on_pieces, native.interrupt) if waits else write()
            )
            pass_on_pieces()
        return Reply(fields, Performance(performance, performer) if performance and performer else None)

    def interrupt(self) -> bool:
        """Stops writing and performing the present reply, from any thread. False when there was none."""
        return self._made is not None and self._made.interrupt()

    def add(self, text: str, *, own: bool = False) -> None:
        """Adds a turn without answering it: the user's, or with `own` the character's."""
        with self._turn() as native:
            native.add(text, bool(own))

    @property
    def history(self) -> list[Turn]:
        """The latest 32 turns, oldest first."""
        with self._turn() as native:
            return native.history()

    @property
    def emotions(self) -> tuple[str, ...]:
        """Those in which it can answer."""
        with self._turn() as native:
            return native.emotions()

    def reset(self) -> None:
        """Forgets the conversation."""
        with self._turn() as native:
            native.reset()

    def another(self) -> Self:
        """A new, empty conversation with the same options. It reads no file, so it is quick to make."""
        other = type(self).__new__(type(self))
        with self._turn() as native:
            other._open(self._options, native.another())
        return other

    def warm_up(self, language: str = "en") -> None:
        """Loads now what the first reply in this language would otherwise wait for."""
        with self._turn() as native:
            native.warm_up(language)

    def save(self, path: StrPath) -> None:
        """Writes the history, in the format of `mien chat --save`. The file appears whole or not at all."""
        with self._turn() as native:
            native.save(plain(path))

    def load(self, path: StrPath) -> None:
        """Goes on from a saved history. A load that fails leaves the conversation as it was."""
        with self._turn() as native:
            native.load(plain(path))

    def to_json(self) -> str:
        """What save() writes."""
        with self._turn() as native:
            return native.to_json()

    def load_json(self, json: str) -> None:
        """As load(), from what to_json() gave."""
        with self._turn() as native:
            native.load_json(json)

    def __reduce__(self) -> tuple[object, ...]:
        return partial(type(self), **self._options), (), self.to_json()  # type: ignore[arg-type]

    def __setstate__(self, json: str) -> None:
        self.load_json(json)

    def _open(self, options: dict[str, object], native: _native.Conversation) -> None:
        self._options = options
        self._made: _native.Conversation | None = native
        self._lock = threading.RLock()  # unlike the engine's, Ctrl-C ends a wait for it
        self._history_at_fork: str | None = None
        self._track()

    @contextmanager
    def _turn(self) -> Iterator[_native.Conversation]:
        with self._lock:
            if self._made is None:
                self._made = _native.Conversation(self._options)
                self._made.load_json(self._history_at_fork)
            yield self._made

    def _before_fork(self) -> None:
        if self._made is None or not self._made.is_open():
            return
        self._history_at_fork = None
        if self._lock.acquire(blocking=False):
            try:
                self._history_at_fork = self._made.to_json()
            finally:
                self._lock.release()

    def _after_fork(self) -> None:
        self._lock = threading.RLock()
        if self._history_at_fork is not None:  # or another thread was in the middle of changing it
            self._made = None

    def _at_exit(self) -> None:
        if self._made is not None and self._made.is_open():
            self._made.interrupt()


@cache
def _shared_conversation() -> Conversation:
    return Conversation()


os.register_at_fork(after_in_child=_shared_conversation.cache_clear)


def reply(text: str, *, emotion: str | None = None) -> Reply:
    """The default character's answer to one text, in `emotion` if that is given. Nothing is remembered."""
    return _shared_conversation().another().reply(text, emotion=emotion)
