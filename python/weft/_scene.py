"""What all kinds of scene can do."""

import itertools
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Self

from weft import _core
from weft._device import DeviceLike, as_device, whole_number
from weft._errors import InputError, choices, warn
from weft._parts import Part, Quantity, plain
from weft._results import Results
from weft._running import run_sources
from weft._threads import interruptibly

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Runnable(ABC):
    """A scene, or a gprMax model."""

    @abstractmethod
    def _source(self, traces: int = 1) -> _core.Source: ...

    @abstractmethod
    def _draw(self, figure: "Figure") -> None: ...

    def run(self, device: DeviceLike = None, *, traces: int = 1, progress: bool = True) -> Results:
        """Runs to the end, and writes nothing. `Results.save` writes what the `weft` command would have.

        Args:
            device: By default it is `weft.Device()`.
            traces: Those of a B-scan, which moves an FDTD scene's sources and probes.
            progress: Whether a run of more than a second shows a bar, in a notebook or a terminal.

        Raises:
            InputError: The scene is wrong, and nothing has run.
            Interrupted: It is Ctrl-C's `KeyboardInterrupt`, and its `results` are those so far.
        """
        source = self._source(whole_number(traces, "traces", 1))
        results: Results = run_sources([source], as_device(device), progress, lambda found: next(iter(found), None))
        return results

    def check(self, device: DeviceLike = None) -> str:
        """Refuses what `run` would, and returns what the run needs: its size, its steps and its memory."""
        source, watch, raw = self._source(), _core.Watch(), as_device(device)._raw
        interruptibly(lambda: _core.check(raw, source, watch))
        warn(watch.take_warnings())
        return "\n".join(watch.take_lines())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a file that the `weft` command runs to the same results. Arrays go to `.npy` files beside it."""
        source = self._source()
        interruptibly(lambda: source.save(path))

    def _repr_html_(self) -> str | None:
        from weft._notebook import figure_html

        try:
            return figure_html(self._draw)
        except InputError:
            return None


class Scene(Part, Runnable):
    """A scene whose keys are in Python. They are checked when it is made, and again when it is used."""

    parameters: dict[str, Any]

    def __init__(self, *unnamed: object, **keys: Any) -> None:
        super().__init__(*unnamed, **keys)
        _core.check_keys(plain(self))

    def _source(self, traces: int = 1) -> _core.Source:
        return _core.Source.of_scene(plain(self), traces)

    def with_parameters(self, **values: Quantity) -> Self:
        """Returns a copy in which these of its `parameters` have other values."""
        for name in values:
            if name not in self.parameters:
                raise InputError(f"the scene has no parameter {name!r}. {choices(name, self.parameters)}")
        return self.replace(parameters={**self.parameters, **values})

    def sweep(self, **values: Iterable[Any]) -> list[Self]:
        """Returns a copy for each combination of these values, for `weft.run_all`. The last varies fastest.

        Each name is one of its `parameters`, or else one of its own keys, such as `cell`.
        """
        for name, each in values.items():
            if isinstance(each, str) or not isinstance(each, Iterable):
                raise InputError(f"the values of {name} are {each!r}, and must be a list")
        scenes = []
        for point in itertools.product(*values.values()):
            chosen = dict(zip(values, point, strict=True))
            keys = {name: chosen.pop(name) for name in values if name in self._known and name not in self.parameters}
            scenes.append(self.replace(**keys).with_parameters(**chosen))
        return scenes
