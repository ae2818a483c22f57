"""A conversation's answer."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mien._performance import Performance


class Reply:
    """A character's answer. Give it to a Performer in place of a text, and it is performed with tact."""

    text: str
    """As it would be spoken. It is empty when the reply was interrupted before its first word."""
    emotion: str
    """Of the reply."""
    heard: str
    """The emotion of the turn that it answers."""
    language: str
    """'en', 'zh' or 'und'."""
    writer: str
    """'model', 'llm', 'script', or 'safeguard' for the fixed reply about self-harm."""
    interrupted: bool
    """While it was being written."""
    performance: Performance | None
    """When reply() was given a performer. Pickling leaves it out."""
    _face: dict[str, object]

    def __init__(self, fields: dict[str, object], performance: Performance | None) -> None:
        vars(self).update(fields, performance=performance)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Reply(text={self.text!r}, emotion={self.emotion!r}, heard={self.heard!r})"

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"performance": None}
