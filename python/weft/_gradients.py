"""FDTD runs as functions that JAX can differentiate."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from weft import _core
from weft._device import Device
from weft._errors import InputError, choices, warn
from weft._results import Fields, Result, _Named, result_of
from weft._threads import interruptibly

if TYPE_CHECKING:
    from weft.fdtd import Scene

T = TypeVar("T")
Arrays = dict[str, dict[str, Any]]
"""By result, and then by column or component."""

_LABELS = {"frequency_hz", "mode", "order_1", "order_2", "theta_deg", "phi_deg", "x_m", "y_m", "z_m"}


def require_jax() -> Any:
    try:
        import jax.scipy.signal
    except ImportError as error:
        raise ImportError("gradients need JAX, which `pip install jax` installs") from error
    return jax


def with_densities(scene: "Scene", densities: Mapping[str, Any]) -> "Scene":
    """Returns a copy of a scene whose designs of these names have these densities."""
    shapes: list[Any] = list(scene.shapes)
    tables = [shape if isinstance(shape, Mapping) else shape._table() for shape in shapes]
    places = {table.get("name"): i for i, table in enumerate(tables) if table.get("type") == "design"}
    for name, density in densities.items():
        if name not in places:
            raise InputError(f"the scene has no design {name!r}. {choices(name, map(str, places))}")
        array = np.asarray(density)
        if array.ndim > 3 or array.size == 0:
            raise InputError(
                f"the densities of {name!r} have the shape {array.shape}, and must be a[x, y] or a[x, y, z]"
            )
        array = array.reshape(array.shape + (1,) * (2 - array.ndim))
        shape = shapes[places[name]]
        shapes[places[name]] = (
            {**shape, "density": array} if isinstance(shape, Mapping) else shape.replace(density=array)
        )
    return scene.replace(shapes=shapes)


class _Run:
    """One forward run, which then serves any number of adjoint runs."""

    def __init__(self, scene: "Scene", device: Device, densities: Mapping[str, NDArray[Any]]) -> None:
        self._densities = densities
        self._raw = _core.DifferentiableRun()
        source = with_densities(scene, densities)._source()
        plain, warnings, dimensions = self._stoppably(lambda: self._raw.run_forward(device._raw, source))
        warn(warnings)
        self.results: dict[str, Result] = {name: result_of(name, each, dimensions) for name, each in plain.items()}

    def _stoppably(self, work: Callable[[], T]) -> T:
        try:
            return interruptibly(work)
        except KeyboardInterrupt:
            self._raw.stop()
            raise

    def values(self) -> Arrays:
        """Returns the arrays that may depend on the densities."""
        return {
            name: {key: array for key, array in result.items() if _is_value(key, array)}
            for name, result in self.results.items()
        }

    def gradient(self, cotangents: Arrays) -> dict[str, NDArray[Any]]:
        tables: dict[str, dict[str, NDArray[np.float64]]] = {}
        phasors: dict[str, NDArray[np.complex128]] = {}
        for name, arrays in cotangents.items():
            used = {key: np.asarray(array) for key, array in arrays.items() if np.any(np.asarray(array) != 0)}
            result = self.results[name]
            if not used:
                continue
            if not isinstance(result, Fields):
                tables[name] = {key: np.ascontiguousarray(array, np.float64) for key, array in used.items()}
            elif "frequency_hz" in result:
                # JAX's cotangent of a complex value is the conjugate of the derivatives by its parts.
                stacked = np.conj(np.stack([np.asarray(arrays[each]) for each in result.components], axis=1))
                ordered = stacked.transpose(0, 1, *range(stacked.ndim - 1, 1, -1))
                phasors[name] = np.ascontiguousarray(ordered, np.complex128).ravel()
            else:
                raise InputError(f"the objective depends on the snapshots {name!r}, which have no gradient")
        found = self._stoppably(lambda: self._raw.gradient(tables, phasors))
        return {name: found[name].T.reshape(given.shape).astype(given.dtype) for name, given in self._densities.items()}


def _is_value(key: str, array: NDArray[Any]) -> bool:
    return array.dtype.kind in "fc" and key not in _LABELS and not key.startswith("time")


def run_differentiably(scene: "Scene", device: Device, densities: Mapping[str, Any]) -> Mapping[str, Any]:
    jax = require_jax()
    if not isinstance(densities, Mapping):
        raise InputError("the densities must be a dict of arrays, by the names of the designs")
    runs: list[_Run] = []

    def concrete(arrays: Any) -> Any:
        try:
            return jax.tree.map(np.asarray, arrays)
        except jax.errors.TracerArrayConversionError:
            raise InputError("a run cannot be inside jax.jit or jax.vmap, and has no second derivative") from None

    def forward(given: dict[str, Any]) -> Any:
        runs[:] = [_Run(scene, device, concrete(given))]
        return jax.tree.map(jax.numpy.asarray, runs[0].values())

    run = jax.custom_vjp(forward)
    run.defvjp(lambda given: (forward(given), None), lambda _, cotangents: (runs[0].gradient(concrete(cotangents)),))
    values = run({name: jax.numpy.asarray(density, float) for name, density in densities.items()})
    return _Named("the results", {name: result._with_arrays(values[name]) for name, result in runs[0].results.items()})


def value_and_grad(
    scene: "Scene", device: Device, objective: Callable[[Mapping[str, Any]], Any], densities: Mapping[str, Any]
) -> tuple[float, dict[str, NDArray[np.float64]]]:
    jax = require_jax()

    def scalar(given: Mapping[str, Any]) -> Any:
        value = jax.numpy.asarray(objective(run_differentiably(scene, device, given)))
        if value.size != 1 or value.dtype.kind == "c":
            raise InputError(
                f"the objective must return one real number, and gives {value.dtype} of shape {value.shape}"
            )
        return value.reshape(()).astype(float)

    value, gradient = jax.value_and_grad(scalar)(
        jax.tree.map(
            lambda density: jax.numpy.asarray(density, float),
            densities,
            is_leaf=lambda each: not isinstance(each, Mapping),
        )
    )
    return float(value), {name: np.array(array, np.float64) for name, array in gradient.items()}
