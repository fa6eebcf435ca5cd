"""Figures, and how things show themselves in a notebook. Only a plot needs matplotlib, and only that imports it."""

import base64
import html
import importlib.util
import io
import itertools
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from weft._errors import Error

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_ROWS = 10
_MOST_SECTIONS = 12


def _has_matplotlib() -> bool:
    return importlib.util.find_spec("matplotlib") is not None


def plotted(ax: "Axes | None", draw: Callable[["Figure | Axes"], None]) -> "Figure":
    """Draws on `ax`, or else in a new figure of pyplot's."""
    if ax is not None:
        draw(ax)
        return ax.figure.figure
    if not _has_matplotlib():
        raise Error("plots need matplotlib: pip install matplotlib")
    from matplotlib import pyplot

    figure = pyplot.figure(layout="constrained")
    try:
        draw(figure)
    except BaseException:
        pyplot.close(figure)
        raise
    # A notebook shows each new figure of pyplot's, and would show this one again as the cell's value.
    figure._ipython_display_ = lambda: _show_once(figure)  # type: ignore[attr-defined]
    return figure


def _show_once(figure: "Figure") -> None:
    from matplotlib import pyplot

    stream = io.BytesIO()
    figure.savefig(stream, format="png")
    if "inline" in pyplot.get_backend():
        pyplot.close(figure)
    forms = {"image/png": base64.b64encode(stream.getvalue()).decode(), "text/plain": repr(figure)}
    importlib.import_module("IPython.display").display(forms, raw=True)


def draw_picture(pixels: NDArray[Any], target: "Figure | Axes") -> None:
    from weft._plot_axes import panels

    (axes,) = panels(target, 1, (7.2, 7.2 * pixels.shape[0] / pixels.shape[1]))
    axes.imshow(pixels)
    axes.set_axis_off()


def figure_html(draw: Callable[["Figure"], None]) -> str | None:
    """It leaves pyplot's figures as they are."""
    if not _has_matplotlib():
        return None
    from matplotlib.figure import Figure

    figure, stream = Figure(layout="constrained"), io.BytesIO()
    draw(figure)
    figure.savefig(stream, format="png")
    return f'<img src="data:image/png;base64,{base64.b64encode(stream.getvalue()).decode()}">'


def table_html(columns: Mapping[str, NDArray[Any]], units: Mapping[str, str]) -> str:
    flat = {name: column for name, column in columns.items() if column.ndim == 1}
    count = len(next(iter(flat.values())))

    def row(tag: str, cells: list[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    lines = [row("th", list(flat)), row("th", [units[name] for name in flat])]
    for i in range(min(count, _MOST_ROWS)):
        lines.append(
            row("td", [f"{column[i]:.5g}" if column.dtype.kind == "f" else str(column[i]) for column in flat.values()])
        )
    return f"<details><summary>{count} rows</summary><table>{''.join(lines)}</table></details>"


def sections_html(caption: str, sections: Mapping[str, Callable[[], str | None]]) -> str:
    shown = itertools.islice(sections.items(), _MOST_SECTIONS)
    parts = [f"<h4>{html.escape(name)}</h4>{make() or ''}" for name, make in shown]
    rest = f"<p>There are {len(sections) - len(parts)} more.</p>" if len(sections) > len(parts) else ""
    return f"<p>{html.escape(caption)}</p>{''.join(parts)}{rest}"
