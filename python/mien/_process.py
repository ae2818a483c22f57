"""Takes the objects that have threads or connections through a fork, and through the interpreter's exit."""

import atexit
import os
import weakref

POLL_SECONDS = 0.005  # waiting is done in Python, so that Ctrl-C ends it


class ProcessBound:
    def _track(self) -> None:
        _tracked[id(self)] = self

    def _before_fork(self) -> None:
        """In the parent."""

    def _after_fork(self) -> None:
        """In the child, where the native object refuses every call."""

    def _at_exit(self) -> None:
        """Stops whatever would still be running after the interpreter."""


_tracked: weakref.WeakValueDictionary[int, ProcessBound] = weakref.WeakValueDictionary()


def _tell_all(event: str) -> None:
    for reference in _tracked.valuerefs():  # a copy, since other threads may add to it
        if (tracked := reference()) is not None:
            getattr(tracked, event)()


os.register_at_fork(before=lambda: _tell_all("_before_fork"), after_in_child=lambda: _tell_all("_after_fork"))
atexit.register(_tell_all, "_at_exit")
