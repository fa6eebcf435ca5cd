"""Finished designs as GDSII layouts."""

import os
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from weft import _core
from weft._errors import InputError
from weft._threads import interruptibly


def _array(name: str, value: object, dimensions: int, kinds: str, wanted: str) -> NDArray[np.float64]:
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise InputError(f"'{name}' must be {wanted}") from error
    if array.ndim != dimensions or array.dtype.kind not in kinds or (dimensions == 1 and array.size != 2):
        raise InputError(f"'{name}' must be {wanted}")
    return np.array(array, np.float64, order="F")


def write_gds(
    path: str | os.PathLike[str],
    density: ArrayLike,
    *,
    min: Sequence[float],
    max: Sequence[float],
    layer: Sequence[int] = (1, 0),
    cell_name: str = "TOP",
    threshold: float = 0.5,
) -> None:
    """Writes the places where a density is at least `threshold` as a GDSII file, on a grid of 1 nm.

    `density` is `a[x, y]`, with its samples at the centres of the pixels that fill a box. `min` and `max` are the box's
    corners (x, y) in metres. The outlines pass between the samples, so grey pixels move them by parts of a pixel.
    """
    values = _array("density", density, 2, "biuf", "an array a[x, y] of real numbers")
    low = _array("min", min, 1, "iuf", "two numbers, x and y in metres").tolist()
    high = _array("max", max, 1, "iuf", "two numbers, x and y in metres").tolist()
    level = float(_array("threshold", threshold, 0, "iuf", "a number"))
    wanted = "two whole numbers from 0 to 65535, the layer and its datatype"
    numbers = [int(number) for number in _array("layer", layer, 1, "iu", wanted)]
    if not all(0 <= number <= 65535 for number in numbers):
        raise InputError(f"'layer' must be {wanted}")
    interruptibly(lambda: _core.write_gds(path, values, low, high, numbers, cell_name, level))
