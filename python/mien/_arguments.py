"""Puts arguments into the forms that the native module takes."""

import os
from collections.abc import Iterable, Mapping
from typing import TypeAlias

StrPath: TypeAlias = str | os.PathLike[str]


def plain(value: object) -> object:
    """A path as a str, and anything else as it is."""
    return os.fsdecode(value) if isinstance(value, os.PathLike) else value


def plain_options(options: Mapping[str, object]) -> dict[str, object]:
    return {name: plain(value) for name, value in options.items()}


def one_or_many(names: StrPath | Iterable[StrPath] | None) -> list[object]:
    return [plain(name) for name in ([names] if isinstance(names, str | os.PathLike) else names or [])]


def require_text_or_iterable(texts: object) -> None:
    """Refuses what is iterable but not over texts, such as a DataFrame, which gives its column names."""
    if isinstance(texts, bytes | bytearray | Mapping) or not isinstance(texts, Iterable):
        given = texts if texts is None or isinstance(texts, float) else type(texts).__name__
        raise TypeError(f"expected a str or an iterable of str, not {given}")
    if (dimensions := getattr(texts, "ndim", 1)) != 1:
        raise TypeError(
            f"expected one column of texts, but the {type(texts).__name__} has {dimensions} dimensions"
        )
