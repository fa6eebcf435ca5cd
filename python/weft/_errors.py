"""The exceptions and the warning that Weft raises."""

import difflib
import sys
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from types import FrameType
from typing import Any

_PACKAGE = str(Path(__file__).parent) + "/"


class Error(Exception):
    """Any failure of Weft's. The message names the cause and the place."""

    __module__ = "weft"


class InputError(Error, ValueError):
    """A scene, a file, an array or an argument is wrong."""

    __module__ = "weft"


class KeywordError(InputError, TypeError):
    """A keyword is unknown or missing, for which Python's own functions raise a `TypeError`."""


class UnknownNameError(InputError, KeyError):
    """A mapping has nothing of that name."""

    def __str__(self) -> str:
        return str(self.args[0])


class Interrupted(KeyboardInterrupt):
    """Ctrl-C has stopped a run."""

    __module__ = "weft"

    def __init__(self, get_results: Callable[[], Any]) -> None:
        super().__init__("the run was stopped, and weft.interrupted_results() gives its results so far")
        self._get_results = get_results

    @property
    def results(self) -> Any:
        """What the call would have returned, as far as it has come. A run that had not begun gives `None`."""
        return self._get_results()


class SceneWarning(UserWarning):
    """A scene runs, but something about it or about its results needs a look."""

    __module__ = "weft"


def users_frame() -> tuple[FrameType, int]:
    """Returns the innermost frame outside this package and JAX, and how far it is from the caller's."""
    frame, distance = sys._getframe(1), 0
    while frame.f_back is not None and (
        frame.f_code.co_filename.startswith(_PACKAGE) or frame.f_globals.get("__name__", "").startswith("jax.")
    ):
        frame, distance = frame.f_back, distance + 1
    return frame, distance


def warn(lines: Iterable[str]) -> None:
    for line in lines:
        warnings.warn(line.replace(": warning: ", ": ", 1), SceneWarning, stacklevel=users_frame()[1] + 1)


def choices(word: object, known: Iterable[str]) -> str:
    """Ends a message about a word that is not among `known`."""
    names = list(known)
    # Two swapped letters are too great a share of a short word for difflib.
    swapped = [name for name in names if sorted(name) == sorted(str(word))]
    nearest = swapped or difflib.get_close_matches(str(word), names, 1, cutoff=0.75)
    listed = ", ".join(names[:40]) + (" and more" if len(names) > 40 else "")
    return (f"Did you mean {nearest[0]!r}? " if nearest else "") + (f"It can be {listed}" if names else "There is none")
