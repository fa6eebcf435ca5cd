"""Long calls run on a thread of their own, so that Ctrl-C reaches Python whatever they are doing."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Background(Generic[T]):
    """Starts `work`. The interpreter's exit asks it to stop, and waits for that."""

    def __init__(self, work: Callable[[], T]) -> None:
        self._ended = threading.Event()
        self._outcome: list[T] = []
        self._error: BaseException | None = None
        try:
            threading.Thread(target=self._run, args=(work,), name="weft", daemon=True).start()
        except RuntimeError:
            # Python starts no threads once it is exiting, as in a function of `atexit`.
            self._run(work)

    def _run(self, work: Callable[[], T]) -> None:
        try:
            self._outcome.append(work())
        except BaseException as error:
            self._error = error
        finally:
            self._ended.set()

    def ends_within(self, seconds: float) -> bool:
        return self._ended.wait(seconds)

    def result(self) -> T:
        while not self.ends_within(0.1):
            pass
        if self._error is not None:
            raise self._error
        return self._outcome[0]


def interruptibly(work: Callable[[], T]) -> T:
    """After Ctrl-C, `work` runs to its end in the background."""
    return Background(work).result()
