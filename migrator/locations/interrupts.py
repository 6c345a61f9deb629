"""Ctrl-C between folders, so that every folder that was changed is also reported.

Only the command line defers it. Without `deferred`, Ctrl-C raises KeyboardInterrupt at once, as usual.
"""

import signal
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

_asked_to_stop = False
_stops_at_once = False


def asked_to_stop() -> bool:
    return _asked_to_stop


def ask_to_stop(*_signal_and_frame: object) -> None:
    global _asked_to_stop
    _asked_to_stop = True


def _on_ctrl_c(*_signal_and_frame: object) -> None:
    was_asked_before = _asked_to_stop
    ask_to_stop()
    if was_asked_before or _stops_at_once:
        raise KeyboardInterrupt


class Stopped(KeyboardInterrupt):
    """The batch ended early, and every folder that it changed has given its result."""


@contextmanager
def deferred() -> Iterator[None]:
    """In here, the first Ctrl-C only asks to stop. A second one raises KeyboardInterrupt."""
    global _asked_to_stop
    before = signal.getsignal(signal.SIGINT)
    if before is not signal.SIG_IGN:  # as it is for a shell's background job
        signal.signal(signal.SIGINT, _on_ctrl_c)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
        _asked_to_stop = False


@contextmanager
def allowed() -> Iterator[None]:
    """For a wait that changes nothing, such as a download or a question: Ctrl-C ends it at once."""
    global _stops_at_once
    before, _stops_at_once = _stops_at_once, True
    try:
        if _asked_to_stop:
            raise Stopped
        yield
    except KeyboardInterrupt:
        if _asked_to_stop:
            raise Stopped from None
        raise
    finally:
        _stops_at_once = before


def until_stopped(items: Iterable[T]) -> Iterator[T]:
    """Asks for no further item once a stop is asked for."""
    for item in items:
        yield item
        if _asked_to_stop:
            raise Stopped
