"""Text to emotion scores."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sized
from functools import cache, lru_cache, partial
from itertools import islice
from typing import TYPE_CHECKING, overload

from mien import _native
from mien._arguments import StrPath, plain_options, require_text_or_iterable
from mien._native import Classification
from mien._records import DrivingWord

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


def _batches(texts: Iterable[str]) -> Iterator[tuple[tuple[str, ...], int]]:
    """Each batch, and its first text's position. Texts that are not yet in memory come a few at a time."""
    require_text_or_iterable(texts)
    size = 16384 if isinstance(texts, Sized) else 512
    rest = iter(texts.tolist() if hasattr(texts, "tolist") else texts)  # far faster than iterating an array
    position = 0
    while batch := tuple(islice(rest, size)):
        yield batch, position
        position += len(batch)


class Classifier:
    """Labels texts with emotions. Calls from several threads run side by side, and it can be pickled.

    Args:
        model: A shipped classifier's name, or a model file.
        labels: 'goemotions', 'ekman', 'ren', 'desg', 'actions' or a label set file; by default the model's.
        language: 'en' or 'zh', in place of detecting it in each text.
    """

    def __init__(
        self, model: StrPath | None = None, *, labels: StrPath | None = None, language: str | None = None
    ) -> None:
        self._options = plain_options({"model": model, "labels": labels, "language": language})
        self._native = _native.Classifier(self._options)

    @property
    def labels(self) -> tuple[str, ...]:
        """All labels, in the order of the columns of scores()."""
        return self._native.labels()

    @property
    def multi_label(self) -> bool:
        """True when a text can have several labels, so that its scores do not sum to 1."""
        return self._native.multi_label()

    @overload
    def classify(self, texts: str, *, threads: int = 1) -> Classification: ...  # type: ignore[overload-overlap]
    @overload
    def classify(self, texts: Iterable[str], *, threads: int = 1) -> list[Classification]: ...
    def classify(self, texts: Iterable[str], *, threads: int = 1) -> Classification | list[Classification]:
        """The result for a str, or a list of results for any other iterable of texts.

        Many texts are shared among `threads` threads; 0 means one for each core. An error names the position
        of the text, counted from 0.
        """
        if isinstance(texts, str):
            return self._native.classify(texts)
        results = []
        for batch, position in _batches(texts):
            results += self._native.classify_all(batch, position, threads)
        return results

    def scores(self, texts: Iterable[str], *, threads: int = 1) -> NDArray[np.float32]:
        """A matrix with a row for each text and a column for each label. A single str gives its row alone."""
        import numpy as np

        rows = bytearray()
        for batch, position in _batches([texts] if isinstance(texts, str) else texts):
            rows += self._native.scores(batch, position, threads)
        scores = np.frombuffer(rows, np.float32)
        return scores if isinstance(texts, str) else scores.reshape(-1, len(self.labels))

    def driving_words(self, text: str) -> list[DrivingWord]:
        """Up to five words that raise the text's label most, strongest first."""
        return self._native.driving_words(text)

    def __repr__(self) -> str:
        given = (f"{name}={value!r}" for name, value in self._options.items() if value is not None)
        return f"Classifier({', '.join(given)})"

    def __reduce__(self) -> tuple[object, ...]:
        return partial(type(self), **self._options), ()  # type: ignore[arg-type]


@lru_cache(maxsize=16)
def _shared_classifier(labels: str | None, language: str | None) -> Classifier:
    return Classifier(labels=labels, language=language)


@cache
def _default_classify() -> Callable[[str], Classification]:
    """The shortest way for the commonest call, which takes only a microsecond."""
    return _shared_classifier(None, None)._native.classify


@overload
def classify(  # type: ignore[overload-overlap]
    texts: str, *, labels: StrPath | None = None, language: str | None = None
) -> Classification: ...
@overload
def classify(
    texts: Iterable[str], *, labels: StrPath | None = None, language: str | None = None
) -> list[Classification]: ...
def classify(
    texts: Iterable[str], *, labels: StrPath | None = None, language: str | None = None
) -> Classification | list[Classification]:
    """The emotion of a str, or a list of them for any other iterable of texts, by the shipped classifier.

    The options are those of Classifier. The classifier is loaded on the first call, and kept.
    """
    if labels is None and language is None and isinstance(texts, str):
        return _default_classify()(texts)
    return _shared_classifier(None if labels is None else os.fspath(labels), language).classify(texts)
