"""Electromagnetic fields by FDTD: scenes, their parts, and simulations that are stepped by hand.

There is a class for each `type` of shape, source, waveform, monitor, port and pole, and one for each other table of a
scene. A number is in SI units, and text may have a unit. docs/fdtd.md explains the parts.
"""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from weft import _core, _gradients, _notebook, _scene
from weft._device import DeviceLike, as_device
from weft._errors import InputError
from weft._fdtd_parts import *  # noqa: F403
from weft._fdtd_parts import SceneKeys as _SceneKeys
from weft._filters import conic_filter as conic_filter
from weft._filters import project as project
from weft._layouts import write_gds as write_gds
from weft._material_fits import MaterialFit as MaterialFit
from weft._material_fits import fit_material as fit_material
from weft._parts import Quantity, plain
from weft._simulation import Simulation as Simulation
from weft._threads import interruptibly

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class _HasGeometry(_scene.Runnable):
    def plot(
        self,
        *,
        x: "Quantity | None" = None,
        y: "Quantity | None" = None,
        z: "Quantity | None" = None,
        names: bool = True,
        ax: "Axes | None" = None,
    ) -> "Figure":
        """Draws the materials, the PML, the sources, the ports and the monitors. It needs no device, and runs nothing.

        A 3D scene is cut at each coordinate that is given. By default it gets the three cuts that show the most.
        `names` says whether monitors and ports are labelled.
        """
        cuts = {name: value for name, value in zip("xyz", (x, y, z), strict=True) if value is not None}
        return _notebook.plotted(ax, lambda target: self._draw(target, cuts, names))

    def _draw(self, figure: "Figure | Axes", cuts: "dict[str, Quantity] | None" = None, names: bool = True) -> None:
        from weft._geometry_plots import GeometryPlot

        source = self._source()
        live = interruptibly(lambda: _core.LiveFields(source))
        plot = GeometryPlot(live, shows_names=names and not isinstance(self, GprMaxModel))
        if cuts and plot.dimensions == 2:
            raise InputError(f"a 2D scene has no cut at {', '.join(cuts)}: plot() draws all of it")
        corner = live.lowest_corner(plain(cuts or {}))
        given = [(axis, corner[axis]) for axis, name in enumerate("xyz") if name in (cuts or {})]
        plot.draw(figure, given or plot.telling_cuts())


class Scene(_SceneKeys, _scene.Scene, _HasGeometry):
    __doc__ = "An electromagnetic scene. It needs a `duration` or a `decay` to run." + str(_SceneKeys.__doc__)[8:]

    def with_densities(self, densities: Mapping[str, Any]) -> "Scene":
        """Returns a copy in which the designs of these names have these densities."""
        return _gradients.with_densities(self, densities)

    def value_and_grad(
        self, objective: Callable[[Mapping[str, Any]], Any], densities: Mapping[str, Any], device: DeviceLike = None
    ) -> tuple[float, dict[str, NDArray[np.float64]]]:
        """Returns an objective's value, and its derivatives by the densities, from one forward and one adjoint run.

        Args:
            objective: It takes the results and returns a real number, and is written with `jax.numpy`.
            densities: An array from 0 to 1 for each design, by its name. The gradients have the same shapes.
            device: By default it is `weft.Device()`.
        """
        return _gradients.value_and_grad(self, as_device(device), objective, densities)

    def as_function(self, device: DeviceLike = None) -> Callable[[Mapping[str, Any]], Mapping[str, Any]]:
        """Returns the run as a function from densities to results, which `jax.grad` can differentiate."""
        chosen = as_device(device)
        return lambda densities: _gradients.run_differentiably(self, chosen, densities)


class GprMaxModel(_HasGeometry):
    """A gprMax model, from `weft.load`. It stays a file, which is read again for each use.

    Its results are `rx1`, `rx2` and so on, `tl1` and so on, and its snapshots by name. `save` takes a path that
    ends in `.in`.
    """

    def __init__(self, path: str | os.PathLike[str], overrides: Iterable[str] = ()) -> None:
        self.path = Path(path).absolute()
        self.overrides = list(overrides)
        interruptibly(lambda: _core.check_file(path, self.overrides))

    def _source(self, traces: int = 1) -> _core.Source:
        return _core.Source.of_file(self.path, self.overrides, traces)

    def __repr__(self) -> str:
        return f"GprMaxModel({str(self.path)!r})"
