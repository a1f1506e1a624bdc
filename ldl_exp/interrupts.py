"""Deferring Ctrl-C during the few steps that must not stop halfway. A second Ctrl-C is never deferred."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

SIGNALS = (signal.SIGINT, signal.SIGTERM)
_POLL_INTERVAL_S = 0.1


class ForcedInterrupt(KeyboardInterrupt):
    """The second Ctrl-C, received while the first was deferred or being handled."""


def _count_interrupts() -> int:
    """Count the interrupts in the chain of exceptions that this thread is handling."""
    error, count = sys.exception(), 0
    while error is not None:
        count += 2 if isinstance(error, ForcedInterrupt) else isinstance(error, KeyboardInterrupt)
        error = error.__context__
    return count


def is_exit_forced() -> bool:
    """Whether the stack is unwinding after a second Ctrl-C, so that cleanup code must not wait for anything."""
    return _count_interrupts() > 1


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Defer the first Ctrl-C until the block ends. The second raises `ForcedInterrupt` at once."""
    if threading.current_thread() is not threading.main_thread():  # no signal reaches another thread
        yield
        return
    deferred: list[int] = []
    is_interrupted = _count_interrupts() > 0

    def defer(number: int, frame: object) -> None:
        if deferred or is_interrupted:
            deferred.clear()
            raise ForcedInterrupt
        deferred.append(number)

    handlers = {number: signal.signal(number, defer) for number in SIGNALS if callable(signal.getsignal(number))}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if deferred:
            signal.raise_signal(deferred[0])


def call_in_thread[T](function: Callable[[], T]) -> T:
    """Call `function` in a daemon thread, so that signal handlers run while it blocks in C, as SQLite does on a lock.

    An interrupt abandons the thread. An executor's thread would be joined when the interpreter exits.
    """
    if threading.current_thread() is not threading.main_thread():
        return function()
    results: list[T] = []
    errors: list[BaseException] = []

    def store_outcome() -> None:
        try:
            results.append(function())
        except BaseException as error:
            errors.append(error)

    thread = threading.Thread(target=store_outcome, daemon=True)
    thread.start()
    while thread.is_alive():
        thread.join(_POLL_INTERVAL_S)
    if errors:
        raise errors[0]
    return results[0]
