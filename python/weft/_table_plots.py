"""The plots of tables. A table's columns tell what it is."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import cbook
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from weft._errors import InputError
from weft._plot_axes import label_axis, literal, panels, quantity_text
from weft._results import SParameters, Table

_MOST_CURVES = 12
_MOST_POINTS = 20_000
_PANEL = (6.4, 3.2)
_UNIT_ENDINGS = ("_w_per_m", "_db_per_m", "_ohm", "_m2", "_hz", "_m", "_s", "_w", "_v", "_a")
_DEPTH_OF_PATTERNS_DB = 30

Style = dict[str, Any]
Cut = tuple[NDArray[Any], NDArray[Any]]
"""The angles and the values of a cut through a pattern."""


def _words(column: str) -> str:
    ending = next((each for each in _UNIT_ENDINGS if column.endswith(each)), "")
    return column.removesuffix(ending).replace("_", " ")


def _groups(table: Table) -> dict[str, NDArray[Any] | slice]:
    """Returns the rows of each body, joint, port, mode or diffraction order."""
    if "mode" in table:
        return {f"mode {mode:g}": table["mode"] == mode for mode in np.unique(table["mode"])[:_MOST_CURVES]}
    if "order_1" in table:
        orders = np.column_stack([table["order_1"], table["order_2"]])
        strongest = dict.fromkeys(map(tuple, orders[np.argsort(-table["efficiency"])].tolist()))
        return {
            f"order {first:g}, {second:g}": np.all(orders == (first, second), axis=1)
            for first, second in sorted(list(strongest)[:_MOST_CURVES])
        }
    texts = [table[name] for name in ("name", "axis", "port") if name in table]
    if not texts:
        return {"": slice(None)}
    labels = texts[0] if len(texts) == 1 else np.char.add(np.char.add(texts[0], " "), texts[1])
    return {str(label): labels == label for label in list(dict.fromkeys(labels.tolist()))[:_MOST_CURVES]}


def _draw_curves(table: Table, target: Figure | Axes, columns: Sequence[str], style: Style) -> None:
    """Plots columns against the first, with a panel for each unit. With several bodies, each column has a panel."""
    first, groups = next(iter(table)), _groups(table)
    by_panel: dict[str, list[str]] = {}
    for column in columns:
        by_panel.setdefault(column if len(groups) > 1 else table.units[column], []).append(column)
    all_axes = panels(target, len(by_panel), (_PANEL[0], _PANEL[1] if len(by_panel) < 3 else 2.2))
    for axes, names in zip(all_axes, by_panel.values(), strict=True):
        for name, dashes in zip(names, itertools.cycle(["-", "--", "-.", ":"])):
            along = table["time_h_s"] if name[0] == "H" and "time_h_s" in table else table[first]
            for group, rows in groups.items():
                label = literal(group if len(groups) > 1 else _words(name))
                marker = "o" if len(along[rows]) == 1 else ""
                axes.plot(
                    along[rows], table[name][rows], **{"label": label, "marker": marker, "linestyle": dashes, **style}
                )
        label_axis(axes.xaxis, _words(first), table.units[first], table[first])
        title = _words(names[0]) if len(names) == 1 else ""
        unit = table.units[names[0]]
        label_axis(axes.yaxis, title, unit, [table[name] for name in columns if table.units[name] == unit])
        axes.grid(True, alpha=0.3)
        if len(axes.lines) > 1 and (len(groups) == 1 or axes is all_axes[0]):
            axes.legend(fontsize="small", ncols=1 + len(axes.lines) // 5)
    all_axes[0].set_title(literal(table.name))


def _draw_s_parameters(table: SParameters, target: Figure | Axes, style: Style) -> None:
    (axes,) = panels(target, 1, (6.4, 4))
    for out, in_ in dict.fromkeys(zip(table["out"].tolist(), table["in"].tolist(), strict=True)):
        decibels = 20 * np.log10(np.maximum(np.abs(table.s(out, in_)), 1e-5))
        axes.plot(table.frequencies, decibels, **{"label": literal(f"S({out}, {in_})"), **style})
    label_axis(axes.xaxis, "frequency", "Hz", table.frequencies)
    axes.set(ylabel="|S| (dB)", title="S-parameters")
    axes.grid(True, alpha=0.3)
    axes.legend(fontsize="small")


def _draw_resonances(table: Table, target: Figure | Axes, style: Style) -> None:
    (axes,) = panels(target, 1, (6.4, 4))
    frequencies, amplitudes = table["frequency_hz"], table["amplitude"]
    (dots,) = axes.plot(frequencies, amplitudes, "o", **style)
    axes.vlines(frequencies, 0, amplitudes, color=dots.get_color())
    for frequency, amplitude, q in list(zip(frequencies, amplitudes, table["q"], strict=True))[: 2 * _MOST_CURVES]:
        axes.annotate(
            f"Q {q:.3g}" if q > 1e4 else f"Q {q:.0f}",
            (frequency, amplitude),
            (0, 6),
            textcoords="offset points",
            ha="center",
        )
    label_axis(axes.xaxis, "frequency", "Hz", frequencies)
    label_axis(axes.yaxis, "amplitude", table.units["amplitude"], amplitudes)
    axes.margins(0.15)
    axes.set_ylim(bottom=0)
    axes.set_title(literal(table.name))


def _draw_bands(table: Table, target: Figure | Axes, style: Style) -> None:
    """The path's corners are where it turns."""
    (axes,) = panels(target, 1, (6.4, 4))
    vectors = np.column_stack([table["kx"], table["ky"], table["kz"]])
    steps = np.diff(vectors, axis=0, prepend=vectors[:1])
    lengths = np.linalg.norm(steps, axis=1)
    along, moves = np.cumsum(lengths), np.flatnonzero(lengths)
    headings = steps[moves] / lengths[moves, None]
    turns = moves[1:][np.linalg.norm(np.diff(headings, axis=0), axis=1) > 1e-6] - 1
    corners = [0, *turns, len(along) - 1] if len(along) else []
    shown = 3 if vectors[:, 2].any() else 2
    axes.plot(along, table["frequency_hz"], "o", **{"markersize": 4, **style})
    axes.set_xticks(along[corners], [", ".join(f"{k:g}" for k in vectors[row, :shown]) for row in corners])
    label_axis(axes.yaxis, "frequency", "Hz", table["frequency_hz"])
    axes.set(xlabel="Bloch vector (turns)", title=literal(table.name))
    axes.set_ylim(bottom=0)
    axes.grid(True, alpha=0.3)


def _cut_along_theta(rows: Table, column: str, phi: float) -> dict[str, Cut]:
    """The angles at `phi` + 180° are the other half of the same plane."""
    front, back = rows["phi_deg"] == phi, np.isclose((rows["phi_deg"] - phi) % 360, 180)
    angles = np.concatenate([rows["theta_deg"][front], 360 - rows["theta_deg"][back][::-1]])
    return {f"θ, at φ = {phi:g}°": (angles, np.concatenate([rows[column][front], rows[column][back][::-1]]))}


def _cuts(rows: Table, column: str) -> dict[str, Cut]:
    """Returns the cuts through a pattern's peak."""
    if "theta_deg" not in rows:
        return {"φ": (rows["phi_deg"], rows[column])}
    peak = int(np.argmax(rows[column]))
    theta, phi = rows["theta_deg"][peak], rows["phi_deg"][peak]
    cuts = _cut_along_theta(rows, column, phi)
    phis = np.unique(rows["phi_deg"])
    across = np.abs(np.sin(np.radians(phis - phi)))
    # A cone around a pole, or one of a few angles, shows little. The second cut is then the plane across the first.
    if len(np.unique(rows["theta_deg"])) == 1 or (abs(np.sin(np.radians(theta))) >= 0.2 and len(phis) >= 8):
        cone = rows.where(theta_deg=theta)
        cuts[f"φ, at θ = {theta:g}°"] = (cone["phi_deg"], cone[column])
    elif across.max() > 1e-6:
        cuts |= _cut_along_theta(rows, column, phis[np.argmax(across)])
    return {name: cut for name, cut in cuts.items() if len(cut[0]) > 1} or cuts


def _draw_pattern(table: Table, target: Figure | Axes, columns: Sequence[str], style: Style) -> None:
    column = columns[0] if columns else "gain_dbi" if "gain_dbi" in table else "directivity_dbi"
    frequencies = np.unique(table["frequency_hz"])
    frequency = frequencies[len(frequencies) // 2]
    rows, unit = table.where(frequency_hz=frequency), table.units[column]
    cuts = _cuts(rows, column)
    floor = np.max(rows[column]) - _DEPTH_OF_PATTERNS_DB if "dB" in unit else 0
    shares_axes = isinstance(target, Axes) and len(cuts) > 1
    all_axes = panels(target, len(cuts), (4.4, 4.8), "polar", 2)
    for axes, (name, (angles, values)) in zip(all_axes, cuts.items(), strict=True):
        is_polar = axes.name == "polar"
        axes.plot(np.radians(angles) if is_polar else angles, np.maximum(values, floor), **{"label": name, **style})
        axes.set_ylim(bottom=floor)
        where = quantity_text(frequency, "Hz") + ("" if shares_axes else f", {name}")
        axes.set_title(f"{literal(table.name)}: {column}\n{where}", fontsize="medium")
        if not is_polar:
            axes.set(xlabel="angle (°)", ylabel=unit)
        elif name.startswith("θ"):
            axes.set(theta_zero_location="N", theta_direction=-1)
    if shares_axes:
        all_axes[0].legend(fontsize="small")


def _draw_radargram(table: Table, target: Figure | Axes, columns: Sequence[str]) -> None:
    alike = [name for name in columns if table.units[name] == table.units[columns[0]]]
    column = max(alike, key=lambda name: float(np.abs(table[name]).max()))
    (axes,) = panels(target, 1, (6.4, 4.4))
    values, times = table[column], table["time_s"]
    # The direct wave is far stronger than the echoes.
    level = float(np.abs(values).max()) / 4 or 1
    extent = (0.5, values.shape[1] + 0.5, times[-1], times[0])
    image = axes.imshow(values, cmap="gray", vmin=-level, vmax=level, aspect="auto", extent=extent)
    label_axis(axes.figure.colorbar(image, ax=axes).ax.yaxis, column, table.units[column], level)
    label_axis(axes.yaxis, "time", "s", times)
    axes.set(xlabel="trace", title=literal(table.name))


def _draw_positions(table: Table, target: Figure | Axes, style: Style) -> None:
    """Shows bodies, particles or events from the front and from above."""
    rows = slice(None, None, 1 + len(table["x"]) // _MOST_POINTS)
    views = ("y",) if isinstance(target, Axes) else ("y", "z")
    for axes, up in zip(panels(target, len(views), (4.4, 4), columns=2), views, strict=True):
        axes.plot(table["x"][rows], table[up][rows], "o", **{"markersize": 5 if len(table["x"]) < 200 else 1, **style})
        label_axis(axes.xaxis, "x", "m", [table["x"], table[up]])
        label_axis(axes.yaxis, up, "m", [table["x"], table[up]])
        axes.set_aspect("equal", "datalim")
        axes.yaxis.set_inverted(up == "z")
        axes.set_title(f"{literal(table.name)}, from {'the front' if up == 'y' else 'above'}")


def draw_table(table: Table, target: Figure | Axes, columns: Sequence[str], style: Style) -> None:
    style = cbook.normalize_kwargs(style, Line2D)
    for column in columns:
        if table[column].dtype.kind == "U":
            raise InputError(f"the column {column!r} holds text, which cannot be plotted")
    numbers = [name for name in list(table)[1:] if table[name].dtype.kind == "f" and name != "time_h_s"]
    if "phi_deg" in table:
        _draw_pattern(table, target, columns, style)
    elif any(table[name].ndim == 2 for name in numbers):
        _draw_radargram(table, target, columns or numbers)
    elif columns:
        _draw_curves(table, target, columns, style)
    elif isinstance(table, SParameters):
        _draw_s_parameters(table, target, style)
    elif "kx" in table:
        _draw_bands(table, target, style)
    elif "mode" in table or "order_1" in table:
        labels = ("mode", "order_1", "order_2")
        _draw_curves(
            table, target, [name for name in numbers if name not in labels and name[-3:] not in ("_re", "_im")], style
        )
    elif "q" in table:
        _draw_resonances(table, target, style)
    elif "x" in table and ("time" not in table or "event" in table):
        _draw_positions(table, target, style)
    else:
        usual = ["x", "y", "z"] if "x" in table else ["position", "rate"] if "axis" in table else numbers
        _draw_curves(table, target, usual, style)
