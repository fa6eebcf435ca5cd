"""The plot of an FDTD scene before its run: its materials as the solver sees them, and what lies among them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from matplotlib.patheffects import withStroke
from numpy.typing import NDArray

from weft import _core
from weft._plot_axes import label_axis, literal, panels, quantity_text

_PIXELS = 640
_SURVEY_POINTS = 45
_MOST_NAMES = 12
_CONDUCTIVITY_OF_METALS = 1e4
_METAL = "#b87333"
_COLORS = {"source": "#d62728", "monitor": "#2ca02c", "port": "#9467bd", "element": "#333333"}


class GeometryPlot:
    def __init__(self, live: _core.LiveFields, shows_names: bool) -> None:
        self._most_names = _MOST_NAMES if shows_names else 0
        self._live = live
        size, pml_cells, self._pml_is_inside, self._marks = live.layout()
        self._size = np.array(size)
        self.dimensions = 3 if size[2] else 2
        planes = live.cells()[1]
        widths = [(axis[1] - axis[0], axis[-1] - axis[-2]) for axis in planes]
        self._pml = np.reshape(pml_cells, (3, 2)) * widths
        self._legend: dict[str, Any] = {}

    def _sample(
        self, counts: Sequence[int], normal: int | None = None, at: float = 0
    ) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """Returns the permittivity, the material and whether that is a metal, as `a[x, y, z]`."""
        step = np.where(self._size > 0, self._size / counts, self._size[0])
        origin = np.where(self._size > 0, step / 2, 0)
        if normal is not None and self.dimensions == 3:
            origin[normal], step[normal] = at, self._size[normal] / _SURVEY_POINTS
        permittivity, materials, conductivities = self._live.materials(origin.tolist(), step.tolist(), list(counts))
        return permittivity.T, materials.T, conductivities[materials.T] > _CONDUCTIVITY_OF_METALS

    def telling_cuts(self) -> list[tuple[int, float]]:
        """Returns a cut across each axis: of those that have nearly the most boundaries, the nearest to the middle."""
        if self.dimensions == 2:
            return [(2, 0)]
        permittivity, _, is_metal = self._sample([_SURVEY_POINTS] * 3)
        values, cuts = np.where(is_metal, -1, permittivity), []
        for normal in (2, 1, 0):
            layers = np.moveaxis(values, normal, 0)
            boundaries = sum(np.count_nonzero(np.diff(layers, axis=axis), axis=(1, 2)) for axis in (1, 2))
            telling = np.flatnonzero(boundaries >= 0.7 * np.max(boundaries))
            layer = telling[np.argmin(np.abs(telling - _SURVEY_POINTS // 2))]
            cuts.append((normal, (layer + 0.5) * self._size[normal] / _SURVEY_POINTS))
        return cuts

    def draw(self, target: Figure | Axes, cuts: list[tuple[int, float]]) -> None:
        cuts = cuts[:1] if isinstance(target, Axes) else cuts
        sides = [[axis for axis in range(3) if axis != normal] for normal, _ in cuts]
        shape = max(self._size[up] / self._size[across] for across, up in sides)
        width = 6.8 if len(cuts) == 1 else 4.4
        all_axes = panels(target, len(cuts), (width, min(max((width - 1.6) * shape + 1.4, 2.8), 7)), columns=3)
        samples = []
        for (normal, at), (across, up) in zip(cuts, sides, strict=True):
            counts = [1, 1, 1]
            for axis in (across, up):
                counts[axis] = max(round(_PIXELS * self._size[axis] / max(self._size[[across, up]])), 16)
            samples.append([np.take(each, 0, normal).T for each in self._sample(counts, normal, at)])
        highest = max(float(np.max(values, initial=2, where=~is_metal)) for values, _, is_metal in samples)
        for axes, (normal, at), (across, up), sample in zip(all_axes, cuts, sides, samples, strict=True):
            image = self._draw_materials(axes, across, up, sample, highest)
            self._draw_pml(axes, across, up)
            self._draw_marks(axes, across, up)
            label_axis(axes.xaxis, "xyz"[across], "m", self._size)
            label_axis(axes.yaxis, "xyz"[up], "m", self._size)
            axes.set_title(f"{'xyz'[normal]} = {quantity_text(at, 'm')}" if self.dimensions == 3 else "")
        bar = all_axes[0].figure.colorbar(image, ax=all_axes, label="relative permittivity", shrink=0.8)
        bar.ax.set_ylim(1, highest)
        if isinstance(target, Figure) and self._legend:
            target.legend(self._legend.values(), self._legend, loc="outside lower center", ncols=6, frameon=False)

    def _draw_materials(self, axes: Axes, across: int, up: int, sample: list[NDArray[Any]], highest: float) -> Any:
        # What touches a face goes on through the PML.
        pixel = self._size[[up, across]] / sample[0].shape
        margins = np.rint(self._pml[[up, across]] * (not self._pml_is_inside) / pixel[:, None]).astype(int)
        margins = np.minimum(margins, 4 * _PIXELS)
        permittivity, materials, is_metal = (np.pad(each, margins, "edge") for each in sample)
        (below, above), (left, right) = margins * pixel[:, None]
        extent = (-left, self._size[across] + right, -below, self._size[up] + above)
        image = axes.imshow(permittivity, "Blues", vmin=1, vmax=highest * 1.25 - 0.25, origin="lower", extent=extent)
        # The outlines show a material that differs only in its loss or in its poles.
        edges = np.zeros(materials.shape, bool)
        edges[1:] |= materials[1:] != materials[:-1]
        edges[:, 1:] |= materials[:, 1:] != materials[:, :-1]
        for shown, color in ((edges, "#08306b"), (is_metal, _METAL)):
            layer = np.ma.masked_array(shown, ~shown)
            axes.imshow(layer, ListedColormap([color]), origin="lower", extent=extent, interpolation_stage="rgba")
        if is_metal.any():
            self._legend["metal"] = Patch(color=_METAL)
        return image

    def _draw_pml(self, axes: Axes, across: int, up: int) -> None:
        outward = 0 if self._pml_is_inside else 1
        low = -outward * self._pml[:, 0]
        high = self._size + outward * self._pml[:, 1]
        style: dict[str, Any] = {"facecolor": "none", "edgecolor": "#999999", "hatch": "///", "linewidth": 0}
        for axis in (across, up):
            for side, start in enumerate((low[axis], high[axis] - self._pml[axis, 1])):
                corner, size = low.copy(), high - low
                corner[axis], size[axis] = start, self._pml[axis, side]
                if size[axis] > 0:
                    axes.add_patch(Rectangle((corner[across], corner[up]), size[across], size[up], **style))
                    self._legend["PML"] = Patch(**style)
        axes.set(xlim=(low[across], high[across]), ylim=(low[up], high[up]))

    def _draw_marks(self, axes: Axes, across: int, up: int) -> None:
        """Each shows in every cut, wherever it is across that."""
        named: list[tuple[float, float]] = []
        for role, name, first, second, direction in self._marks:
            low, high = (np.clip(pick(first, second), 0, self._size) for pick in (np.minimum, np.maximum))
            (left, right), (bottom, top), color = (low[across], high[across]), (low[up], high[up]), _COLORS[role]
            is_point = left == right and bottom == top
            style: dict[str, Any] = {
                "color": color,
                "marker": "o" if is_point else "",
                "linestyle": "--" if role == "monitor" else "-",
            }
            axes.plot([left, right, right, left, left], [bottom, bottom, top, top, bottom], clip_on=False, **style)
            self._legend.setdefault(role, Line2D([], [], color=color, linestyle=style["linestyle"]))
            if direction[across] or direction[up]:
                way = np.array([direction[across], direction[up]]) * [right - left, top - bottom]
                start = np.array([left + right, bottom + top]) / 2 - way / 2
                axes.annotate(
                    "",
                    tuple(start + way / 8),
                    tuple(start),
                    arrowprops={"color": color, "arrowstyle": "-|>", "linewidth": 2},
                )
            if name and len(named) < self._most_names:
                offset = (4, (5 if is_point else -12) - 11 * named.count((left, top)))
                text = axes.annotate(
                    literal(name), (left, top), offset, textcoords="offset points", color=color, fontsize="small"
                )
                text.set_path_effects([withStroke(linewidth=2, foreground="white")])
                text.set_horizontalalignment("right" if left > 0.8 * self._size[across] else "left")
                named.append((left, top))
