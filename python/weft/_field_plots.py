"""The plot of fields on a lattice."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from weft._errors import InputError
from weft._plot_axes import label_axis, literal, panels, quantity_text
from weft._results import Fields

_PARTS: dict[str, Any] = {"real": np.real, "imag": np.imag, "abs": np.abs}


def _cut(
    fields: Fields, values: NDArray[Any], cut: Sequence[float | None]
) -> tuple[NDArray[Any], list[int], list[str]]:
    """Returns the values on at most two axes, those axes, and words for the others."""
    given = [axis for axis, coordinate in enumerate(cut) if coordinate is not None]
    if any(axis >= values.ndim or isinstance(cut[axis], str) for axis in given):
        raise InputError("a cut is a number of metres on one of the axes of the fields")
    fixed = {axis: int(np.argmin(np.abs(fields[f"{'xyz'[axis]}_m"] - cut[axis]))) for axis in given}
    fixed.update((axis, 0) for axis, size in enumerate(values.shape) if size == 1)
    if values.ndim - len(fixed) == 3:
        fixed[2] = values.shape[2] // 2
    if len(fixed) == values.ndim:
        del fixed[0]
    words = [
        f"{'xyz'[axis]} = {quantity_text(fields['xyz'[axis] + '_m'][index], 'm')}" for axis, index in fixed.items()
    ]
    index = tuple(fixed.get(axis, slice(None)) for axis in range(values.ndim))
    return values[index], [axis for axis in range(values.ndim) if axis not in fixed], words


def draw_fields(
    fields: Fields, target: Figure | Axes, component: str | None, frame: int, cut: Sequence[float | None], part: str
) -> None:
    frames = "time_s" if "time_s" in fields else "frequency_hz"
    if part not in _PARTS:
        raise InputError(f"part is {part!r}. It can be {', '.join(_PARTS)}")
    if fields[frames].size == 0:
        panels(target, 1, (4, 1))[0].set(title=f"{literal(fields.name)} has no frames", xticks=[], yticks=[])
        return
    if not -fields[frames].size <= frame < fields[frames].size:
        raise InputError(f"frame is {frame}, and {fields.name} has {fields[frames].size}")
    which = (frame,) if fields[frames].ndim else ()
    if component is None:
        alike = [name for name in fields.components if name[0] == fields.components[0][0]]
        component = max(alike, key=lambda name: float(np.abs(fields[name][which]).max()))
    values, free, words = _cut(fields, _PARTS[part](fields[component][which]), cut)
    name = f"|{component}|" if part == "abs" else f"{part[:2].title()} {component}" if frames != "time_s" else component
    planes = [fields.planes[axis] for axis in free]
    shape = float(np.ptp(planes[1]) / np.ptp(planes[0])) if len(free) == 2 else 0.55
    (axes,) = panels(target, 1, (6.4, min(max(5 * shape + 0.8, 2.4), 7)))
    if len(free) == 1:
        axes.plot(fields[f"{'xyz'[free[0]]}_m"], values)
        label_axis(axes.yaxis, name, fields.units[component], values)
    else:
        # The cells of a source would outshine all the rest.
        level = float(np.quantile(np.abs(values), 0.998)) or float(np.abs(values).max()) or 1
        colors, low = ("magma", 0.0) if part == "abs" else ("RdBu_r", -level)
        image = axes.pcolormesh(planes[0], planes[1], values.T, cmap=colors, vmin=low, vmax=level, rasterized=True)
        label_axis(axes.figure.colorbar(image, ax=axes).ax.yaxis, name, fields.units[component], level)
        label_axis(axes.yaxis, "xyz"[free[1]], "m", np.concatenate(planes))
        axes.set_aspect("equal")
    label_axis(axes.xaxis, "xyz"[free[0]], "m", np.concatenate(planes))
    axes.set_title(
        ", ".join([literal(fields.name), quantity_text(float(fields[frames][which]), fields.units[frames]), *words])
    )
