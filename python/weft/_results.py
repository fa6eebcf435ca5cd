"""The results of runs, as NumPy arrays with their coordinates and units. The arrays are read-only."""

import copy
import json
import os
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from weft import _core, _notebook
from weft._errors import InputError, UnknownNameError, choices, warn
from weft._threads import interruptibly

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Value = TypeVar("Value")


class _Named(Mapping[str, Value]):
    """A mapping that suggests a name, and compares by identity, as its arrays cannot be compared."""

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __init__(self, name: str, values: dict[str, Value]) -> None:
        self.name = name
        self._values = values

    def __getitem__(self, name: str) -> Value:
        if name not in self._values:
            raise UnknownNameError(f"there is no {name!r} in {self.name}. {choices(name, self._values)}")
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def _ipython_key_completions_(self) -> list[str]:
        return list(self)


class Result(_Named[NDArray[Any]], ABC):
    """One result: arrays by name. `units` has the unit of each, which is empty for a plain number."""

    __module__ = "weft"

    def __init__(self, name: str, arrays: dict[str, NDArray[Any]], units: dict[str, str]) -> None:
        super().__init__(name, arrays)
        self.units = units
        for array in arrays.values():
            if isinstance(array, np.ndarray):
                array.flags.writeable = False

    def _with_arrays(self, arrays: Mapping[str, Any]) -> Self:
        """Returns a copy in which these take the place of its own, as JAX's do under a gradient."""
        made = copy.copy(self)
        made._values = {**self._values, **arrays}
        return made

    @abstractmethod
    def _draw(self, target: "Figure | Axes") -> None: ...

    def _repr_html_(self) -> str | None:
        return _notebook.figure_html(self._draw)

    def __repr__(self) -> str:
        arrays = ", ".join(f"{name} {'x'.join(map(str, array.shape))}" for name, array in self.items())
        return f"<weft.{type(self).__name__} {self.name!r}: {arrays}>"


def _nearest(column: NDArray[Any], value: Any, name: str) -> Any:
    if isinstance(value, str):
        raise InputError(f"the column {name} holds bare numbers, and not {value!r}")
    known = np.unique(column[np.isfinite(column)])
    if known.size == 0:
        return value
    margin = np.max(np.diff(known), initial=0) / 2 + 0.01 * np.abs(known).max()
    if not known[0] - margin <= value <= known[-1] + margin:
        raise InputError(f"no row has a {name} near {value:g}: they are from {known[0]:g} to {known[-1]:g}")
    return known[np.argmin(np.abs(known - value))]


class Table(Result):
    """The columns of a result's CSV file. `pandas.DataFrame(dict(table))` takes it.

    In a B-scan, a probe's components have a second axis, for the traces.
    """

    __module__ = "weft"

    def where(self, **wanted: Any) -> "Table":
        """Returns the rows with these values, as in `where(name="cart")`.

        A number picks the nearest that there is. It is refused if it lies well outside the column's range.
        """
        chosen = np.arange(len(next(iter(self.values()))))
        for name, value in wanted.items():
            column = self[name.removesuffix("_")][chosen]
            if column.dtype.kind == "U" and value not in (known := np.unique(column).tolist()):
                raise UnknownNameError(f"no row has the {name} {value!r}. {choices(str(value), known)}")
            chosen = chosen[column == (value if column.dtype.kind == "U" else _nearest(column, value, name))]
        return Table(self.name, {name: column[chosen] for name, column in self.items()}, self.units)

    def plot(self, *columns: str, ax: "Axes | None" = None, **style: Any) -> "Figure":
        """Plots the table in the way that suits it, or else these of its columns. `style` is as for `Axes.plot`."""
        return _notebook.plotted(ax, lambda target: self._draw(target, *columns, **style))

    def _draw(self, target: "Figure | Axes", *columns: str, **style: Any) -> None:
        from weft._table_plots import draw_table

        draw_table(self, target, columns, style)

    def _repr_html_(self) -> str:
        return (super()._repr_html_() or "") + _notebook.table_html(self, self.units)


class SParameters(Table):
    """The rows of s_parameters.csv. Unlike fields, they go as exp(+jωt)."""

    __module__ = "weft"

    @property
    def frequencies(self) -> NDArray[np.float64]:
        return self.where(out=self["out"][0], in_=self["in"][0])["frequency_hz"]

    def s(self, out: str, in_: str) -> NDArray[np.complex128]:
        """Returns the wave that leaves the port `out` over the one that enters `in_`, for each frequency."""
        rows = self.where(out=out, in_=in_)
        return rows["re"] + 1j * rows["im"]


class Fields(Result):
    """Components on a lattice, as `a[frame, x, y]` or `a[frame, x, y, z]`.

    Beside them it has the coordinates `x_m`, `y_m` and in 3D `z_m`, and for the frames `time_s` or `frequency_hz`.
    Phasors are complex, and go as exp(-iωt). `Simulation.fields` gives one moment, and so has no axis of frames.
    """

    __module__ = "weft"

    def __init__(
        self, name: str, arrays: dict[str, NDArray[Any]], units: dict[str, str], planes: list[NDArray[Any]]
    ) -> None:
        super().__init__(name, arrays, units)
        self.planes = planes
        """For each axis, the coordinates of the planes between the cells, which are one more than the points."""

    @property
    def components(self) -> list[str]:
        return [name for name in self if name[0] in "EH"]

    def plot(
        self,
        component: str | None = None,
        frame: int = -1,
        *,
        x: float | None = None,
        y: float | None = None,
        z: float | None = None,
        part: str = "real",
        ax: "Axes | None" = None,
    ) -> "Figure":
        """Draws one frame of a component, by default of the strongest of the first kind.

        A volume is cut at the one coordinate that is given, in metres, or else in the middle of z. `part` is `real`,
        `imag` or `abs`.
        """
        return _notebook.plotted(ax, lambda target: self._draw(target, component, frame, (x, y, z), part))

    def _draw(
        self,
        target: "Figure | Axes",
        component: str | None = None,
        frame: int = -1,
        cut: tuple[float | None, ...] = (None, None, None),
        part: str = "real",
    ) -> None:
        from weft._field_plots import draw_fields

        draw_fields(self, target, component, frame, cut, part)


class Picture(Result):
    """A rendered picture. Its `pixels` are `a[row, column, 3]` from the top, as bytes of sRGB."""

    __module__ = "weft"

    def plot(self, *, ax: "Axes | None" = None) -> "Figure":
        return _notebook.plotted(ax, self._draw)

    def _draw(self, target: "Figure | Axes") -> None:
        _notebook.draw_picture(self["pixels"], target)


def _table(name: str, columns: list[tuple[str, str, str, NDArray[Any], list[str]]]) -> Table:
    arrays = {}
    for column, _, kind, values, labels in columns:
        whole = values if kind == "number" else values.astype(np.int64)
        arrays[column] = np.array(labels, str)[whole] if kind == "text" else whole
    units = {column: unit for column, unit, *_ in columns}
    return (SParameters if {"out", "in", "re", "im"} < set(arrays) else Table)(name, arrays, units)


def fields_of(name: str, plain: tuple[Any, ...], dimensions: int, has_frames: bool = True) -> Fields:
    _, components, at, (points, planes), values = plain
    ordered = values.transpose(1, 0, 4, 3, 2)[:, slice(None) if has_frames else 0]
    arrays = dict(zip(components, ordered if dimensions == 3 else ordered[..., 0], strict=True))
    units = {component: "V/m" if component[0] == "E" else "A/m" for component in components}
    frames, unit = ("frequency_hz", "Hz") if values.dtype.kind == "c" else ("time_s", "s")
    arrays[frames], units[frames] = at if has_frames else at.reshape(()), unit
    for axis, coordinates in zip("xyz"[:dimensions], points, strict=False):
        arrays[f"{axis}_m"], units[f"{axis}_m"] = coordinates, "m"
    return Fields(name, arrays, units, planes[:dimensions])


def result_of(name: str, plain: tuple[Any, ...], dimensions: int = 3) -> Any:
    if plain[0] == "table":
        return _table(name, plain[1])
    return (
        fields_of(name, plain, dimensions)
        if plain[0] == "fields"
        else Picture(name, {"pixels": plain[1]}, {"pixels": ""})
    )


def _side_by_side(traces: list[Any]) -> Table:
    """A trace that has ended before the longest goes on with zeros."""
    longest = max(traces, key=lambda trace: len(trace["time_s"]))
    rows = len(longest["time_s"])
    arrays = dict(longest)
    for name in (column for column in longest if not column.startswith("time")):
        arrays[name] = np.column_stack([np.pad(trace[name], (0, rows - len(trace[name]))) for trace in traces])
    return Table(longest.name, arrays, longest.units)


class Results(_Named[Any]):
    """The results of a run by name, each a `Table`, `SParameters`, `Fields` or a `Picture`.

    FDTD's go by their monitors' names. Those of bodies and effects go by their keys in `output`, such as `trajectory`.
    In a B-scan, a table over time holds all the traces, and any other result is `NAME.trace1` and so on.
    """

    __module__ = "weft"

    def __init__(self, kept: _core.KeptResults) -> None:
        self.summary: dict[str, Any] = json.loads(kept.summary)
        """What summary.json has, such as `steps`, `seconds`, `device` and `warnings`."""
        self._saved: _core.KeptResults | dict[str, bytes] = kept
        dimensions = len(self.summary.get("fdtd", {}).get("cells", ()))
        traces = [
            {name: result_of(name, plain, dimensions) for name, plain in trace.items()} for trace in kept.traces()
        ]
        values = traces[0]
        if kept.is_scan:
            values = {}
            for name, first in traces[0].items():
                if isinstance(first, Table) and "time_s" in first:
                    values[name] = _side_by_side([trace[name] for trace in traces])
                else:
                    values.update(
                        (f"{name}.trace{i}", trace[name]) for i, trace in enumerate(traces, 1) if name in trace
                    )
        super().__init__("the results", values)

    @property
    def is_finished(self) -> bool:
        """It is false for a run that was stopped."""
        return not self.summary["partial"]

    def save(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Writes the files that the `weft` command would have, and returns their paths. Your own files stay."""
        saved, watch = self._saved, _core.Watch()
        if isinstance(saved, dict):
            names = _core.write_result_files(folder, saved, watch)
        else:
            names = interruptibly(lambda: saved.save(folder, watch))
        warn(line for line in watch.take_warnings() if line not in self.summary["warnings"])
        return [Path(folder, name) for name in names]

    def plot(self) -> list["Figure"]:
        """Plots each result in a figure of its own."""
        return [result.plot() for result in self.values()]

    def __getstate__(self) -> dict[str, Any]:
        """In another process, `save` can only write files that it has been given."""
        files = self._saved
        if not isinstance(files, dict):
            with tempfile.TemporaryDirectory() as folder:
                files = {name: Path(folder, name).read_bytes() for name in files.save(folder, _core.Watch())}
        return {**self.__dict__, "_saved": files}

    def _caption(self) -> str:
        ending = "" if self.is_finished else ", and then stopped"
        return f"{self.summary['steps']} steps on {self.summary['device']} in {self.summary['seconds']:.3g} s{ending}"

    def _repr_html_(self) -> str:
        return _notebook.sections_html(self._caption(), {name: result._repr_html_ for name, result in self.items()})

    def __repr__(self) -> str:
        return f"<weft.Results of {self._caption()}: {', '.join(self) or 'none'}>"
