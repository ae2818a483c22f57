"""Emotional conversation for robots, avatars and game characters: offline, in English and Chinese.

>>> import mien
>>> mien.classify("I am so happy!").label
'joy'

classify(), reply(), perform() and say() do one job with the shipped models. Classifier, Conversation and
Performer have all the options. Any thread may use any function or object.
"""

from mien import _native
from mien._classifier import Classifier, classify
from mien._conversation import Conversation, reply
from mien._native import FRAMES_PER_SECOND, Classification
from mien._performance import Clip, Performance, Stream
from mien._performer import PerformanceOptions, Performer, perform, say
from mien._records import (
    Affect,
    Channel,
    DrivingWord,
    Error,
    Frame,
    Heard,
    Sentence,
    Turn,
    UsageError,
)
from mien._reply import Reply

__all__ = [
    "FRAMES_PER_SECOND",
    "Affect",
    "Channel",
    "Classification",
    "Classifier",
    "Clip",
    "Conversation",
    "DrivingWord",
    "Error",
    "Frame",
    "Heard",
    "Performance",
    "PerformanceOptions",
    "Performer",
    "Reply",
    "Sentence",
    "Stream",
    "Turn",
    "UsageError",
    "classify",
    "perform",
    "reply",
    "say",
]
__version__: str = _native.version
