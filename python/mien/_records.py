"""The exceptions and plain results. The native module makes them, with their fields in this order."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Error(RuntimeError):
    """Bad input or a failure, such as a missing file or a server's error. The message names the cause."""

    __module__ = "mien"


class UsageError(Error, ValueError):
    """A wrong call, such as a number out of range."""

    __module__ = "mien"


class Affect(NamedTuple):
    """Intensity from 0 to 1, valence from -1 (unpleasant) to 1, and arousal from -1 (listless) to 1."""

    intensity: float
    valence: float
    arousal: float

    def __repr__(self) -> str:
        return "Affect(intensity={:.2f}, valence={:.2f}, arousal={:.2f})".format(*self)


class DrivingWord(NamedTuple):
    """A word as it is written, and how far the label's score falls without it."""

    word: str
    weight: float


class Turn(NamedTuple):
    """One turn of a conversation. `own` is True for the character's, and False for the user's."""

    text: str
    emotion: str
    own: bool


class Channel(NamedTuple):
    """One servo, joint or blend shape of a rig."""

    name: str
    min: float
    max: float
    rest: float


class Sentence(NamedTuple):
    """A sentence as it is spoken, without markup. `start` and `end` are seconds into the audio."""

    text: str
    emotion: str
    action: str
    intensity: float
    language: str
    start: float
    end: float


class Frame(NamedTuple):
    """A sixtieth of a second: its time in the audio, a value for each channel, and its mono samples."""

    time: float
    values: NDArray[np.float32]
    samples: NDArray[np.int16]


class Heard(NamedTuple):
    """How much of a text reached the listener: up to the last whole word, when it was cancelled."""

    text: str
    cancelled: bool
