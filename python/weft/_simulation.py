"""FDTD by hand."""

import time
from typing import TYPE_CHECKING, Any

from weft import _core
from weft._device import DeviceLike, as_device, whole_number
from weft._errors import InputError
from weft._parts import plain
from weft._results import Fields, fields_of, result_of
from weft._threads import interruptibly

if TYPE_CHECKING:
    from weft.fdtd import GprMaxModel, Scene

_SECONDS_BETWEEN_SIGNALS = 0.05


class Simulation:
    """An FDTD scene on a device, which you step yourself. The scene needs no end.

    It makes no normalising run, so it has no result for a `Transmission`. Of several ports, it excites the first.
    """

    __module__ = "weft.fdtd"

    def __init__(self, scene: "Scene | GprMaxModel", device: DeviceLike = None) -> None:
        if not hasattr(scene, "_source"):
            raise InputError(f"a Simulation takes an fdtd.Scene, and not {scene!r}")
        self.device = as_device(device)
        source = scene._source()
        self._live = interruptibly(lambda: _core.LiveFields(source))
        self.time_step: float = interruptibly(lambda: self._live.start(self.device._raw))
        """In seconds."""
        self._dimensions = 3 if self._live.layout()[0][2] else 2
        self._steps_at_once = 1

    def _usable(self) -> _core.LiveFields:
        self.device._raw.require_usable()
        return self._live

    @property
    def steps(self) -> int:
        return self._usable().steps()

    @property
    def time(self) -> float:
        """That of E, in seconds. H is half a step behind."""
        return self.steps * self.time_step

    def step(self, count: int = 1) -> None:
        """Takes the steps, and waits for them. After Ctrl-C, `steps` says how far it has come."""
        left = whole_number(count, "count")
        while left > 0:
            start, taken = time.monotonic(), min(left, self._steps_at_once)
            self._usable().take_steps(taken)
            left -= taken
            if taken == self._steps_at_once and time.monotonic() - start < _SECONDS_BETWEEN_SIGNALS:
                self._steps_at_once *= 2

    def fields(self, *components: str, **region: Any) -> Fields:
        """Returns the fields as they are, at the centres of the cells.

        Args:
            components: Such as `"Ez"`. By default it gives all that the grid has.
            region: The keys of a box, such as `z="1 mm"` or `center` and `size`, and `stride`. By default it is
                the domain.
        """
        keys = plain({"components": components or None, **region})
        return fields_of("fields", self._usable().fields(keys), self._dimensions, has_frames=False)

    def results(self) -> dict[str, Any]:
        """Returns what each monitor has so far, by its name."""
        return {name: result_of(name, each, self._dimensions) for name, each in self._usable().results().items()}

    def __repr__(self) -> str:
        return f"<weft.fdtd.Simulation on {self.device.name}, at step {self._live.steps()}>"
