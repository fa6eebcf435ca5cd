"""The filter and the projection of topology optimisation (Wang, Lazarov and Sigmund, 2011), for JAX."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from weft._errors import InputError
from weft._gradients import require_jax


def conic_filter(
    density: Any, radius: float, pixel: float | Sequence[float], periodic: bool | Sequence[bool] = False
) -> Any:
    """Returns the mean of the densities around each, with weights that fall in a straight line to 0 at `radius`.

    Args:
        density: An array with any number of axes.
        radius: In the unit of `pixel`. Features come out about as large as this.
        pixel: The width of a pixel, for all axes or for each.
        periodic: For all axes or for each, whether the array repeats. Otherwise it is mirrored at its ends.
    """
    jax = require_jax()
    array = jax.numpy.asarray(density, float)
    if isinstance(radius, str) or isinstance(pixel, str):
        raise InputError("the radius and the pixel must be bare numbers in one unit, such as 60e-9 and 20e-9")
    try:
        pixels, repeats = np.broadcast_to(np.asarray(pixel, float), array.ndim), np.broadcast_to(periodic, array.ndim)
    except ValueError:
        raise InputError(f"pixel and periodic must each be one value or {array.ndim}") from None
    if not (0 < radius < math.inf and np.all(pixels > 0)):
        raise InputError(f"the radius is {radius} and the pixel {pixel}, and both must be above 0")
    reaches = [int(radius / width) if size > 1 else 0 for width, size in zip(pixels, array.shape, strict=True)]
    if any(reach > size for reach, size in zip(reaches, array.shape, strict=True)):
        raise InputError(f"the radius is {max(reaches)} pixels, which is more than the array's width: check its unit")
    offsets = np.meshgrid(
        *(np.arange(-n, n + 1) * width for n, width in zip(reaches, pixels, strict=True)), indexing="ij"
    )
    kernel = np.maximum(1 - np.linalg.norm(offsets, axis=0) / radius, 0)
    for axis, (reach, repeat) in enumerate(zip(reaches, repeats, strict=True)):
        places = np.pad(np.arange(array.shape[axis]), reach, "wrap" if repeat else "symmetric")
        array = jax.numpy.take(array, places, axis)
    return jax.scipy.signal.convolve(array, kernel / kernel.sum(), "valid", precision="highest")


def project(density: Any, beta: float, eta: float = 0.5) -> Any:
    """Pushes densities above `eta` toward 1 and the others toward 0, the more sharply the greater `beta` is."""
    jnp = require_jax().numpy
    if not (0 < beta < math.inf and 0 <= eta <= 1):
        raise InputError(f"beta is {beta} and must be above 0, and eta is {eta} and must be from 0 to 1")
    low = math.tanh(beta * eta)
    return (low + jnp.tanh(beta * (jnp.asarray(density) - eta))) / (low + math.tanh(beta * (1 - eta)))
