"""What the plots share: panels, and axes whose ticks have a unit with a prefix."""

import math
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

_PREFIXES = dict(zip(range(-18, 18, 3), ["a", "f", "p", "n", "µ", "m", "", "k", "M", "G", "T", "P"], strict=True))
_TAKE_A_PREFIX = ("m", "s", "Hz", "V", "A", "W", "Ω", "N", "V/m", "A/m", "W/m", "m/s")


def literal(text: str) -> str:
    """A user's name is no formula, and one that starts with _ still belongs in a legend."""
    return ("\N{ZERO WIDTH SPACE}" if text.startswith("_") else "") + text.replace("$", r"\$")


def panels(
    target: Figure | Axes,
    count: int,
    size: tuple[float, float],
    projection: Literal["polar"] | None = None,
    columns: int = 1,
) -> list[Axes]:
    """Returns so many panels of a figure, each of `size` inches. A user's own axes stand for them all."""
    if isinstance(target, Axes):
        return [target] * count
    rows = math.ceil(count / columns)
    target.set_size_inches(size[0] * min(columns, count), size[1] * rows)
    return [target.add_subplot(rows, min(columns, count), i + 1, projection=projection) for i in range(count)]


def prefixed(size: float, unit: str) -> tuple[float, str]:
    """Returns the multiple of `unit` that suits a size, and its symbol."""
    if unit not in _TAKE_A_PREFIX or not 0 < size < math.inf:
        return 1, unit
    power = min(max(3 * math.floor(math.log10(size) / 3 + 1e-9), -18), 15)
    return 10.0**power, _PREFIXES[power] + unit


def quantity_text(value: float, unit: str) -> str:
    scale, symbol = prefixed(abs(value), unit)
    return f"{value / scale:.4g} {symbol}".strip()


def label_axis(axis: Axis, name: str, unit: str, values: Any) -> None:
    """The data stays in SI units, so that a user can plot over it."""
    sizes = np.abs(np.asarray(values, float))
    scale, symbol = prefixed(float(np.max(sizes, initial=0, where=np.isfinite(sizes))), unit)
    if scale != 1:
        axis.set_major_formatter(
            FuncFormatter(lambda value, _: f"{round(value / scale, 9) + 0:.6g}".replace("-", "\N{MINUS SIGN}"))
        )
    axis.set_label_text(literal(name) + f" ({symbol})" * bool(symbol))
