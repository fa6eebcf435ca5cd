"""Fits of measured materials, outside any scene."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from weft import _core, _notebook
from weft._errors import warn
from weft._fdtd_parts import Debye, Drude, Lorentz, Material
from weft._parts import Quantity, plain
from weft._results import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_POLES: dict[str, Any] = {"debye": Debye, "drude": Drude, "lorentz": Lorentz}
_UNITS = {"wavelength_m": "m", "frequency_hz": "Hz"}


class MaterialFit:
    """What `fit_material` gives. docs/fdtd-materials.md defines the errors."""

    __module__ = "weft.fdtd"

    def __init__(self, found: tuple[Any, ...]) -> None:
        name, permittivity, conductivity, poles, columns, errors, _ = found
        parts = [_POLES[pole.pop("type")](**pole) for pole in poles]
        self.material = Material(permittivity=permittivity, conductivity=conductivity, poles=parts)
        """The fitted material, with its poles."""
        self.table = Table(name, columns, {column: _UNITS.get(column, "") for column in columns})
        """The columns `wavelength_m`, `frequency_hz`, `n`, `k`, `n_fit` and `k_fit`."""
        self.rms_error: float = errors[0]
        self.max_error: float = errors[1]
        self.loss_error: float = errors[2]

    def plot(self, *, ax: "Axes | None" = None) -> "Figure":
        """Draws the table's n and k as points, and the fit's as lines."""
        return _notebook.plotted(ax, self._draw)

    def _draw(self, target: "Figure | Axes") -> None:
        from weft._plot_axes import label_axis, literal, panels

        wavelengths = self.table["wavelength_m"]
        all_axes = panels(target, 2, (6.4, 2.6))
        for axes, part in zip(all_axes, "nk", strict=True):
            axes.plot(wavelengths, self.table[part], ".", label=f"{part}, table")
            axes.plot(wavelengths, self.table[f"{part}_fit"], label=f"{part}, fit")
            label_axis(axes.xaxis, "wavelength", "m", wavelengths)
            axes.grid(True, alpha=0.3)
            axes.legend(fontsize="small")
        all_axes[0].set_title(literal(self.table.name))

    def _repr_html_(self) -> str | None:
        return _notebook.figure_html(self._draw)

    def __repr__(self) -> str:
        return (
            f"<weft.fdtd.MaterialFit {self.table.name!r}: error {self.rms_error:.2g} rms, {self.max_error:.2g} at most>"
        )


def fit_material(material: Material | str, wavelengths: "Sequence[Quantity] | None" = None) -> MaterialFit:
    """Fits a `Material` that has a `file`, a `table` or a `library`, or the library's material of that name.

    `wavelengths` replaces the material's own band. With neither, the fit spans all of its data.
    """
    place, keys = plain({"library": material} if isinstance(material, str) else material)
    if wavelengths is not None:
        keys.pop("band", None)
        keys["wavelengths"] = plain(wavelengths)
    found = _core.fit_material((place, keys))
    warn(found[-1])
    return MaterialFit(found)
