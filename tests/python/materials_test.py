"""Materials that are fitted to arrays, and to the library's formulas."""

import numpy as np
import pytest

import weft
from weft import fdtd


def drude_rows():
    wavelengths = np.linspace(0.5e-6, 1e-6, 20)
    frequencies = 299792458 / wavelengths
    index = np.sqrt(4 - 2e15**2 / (frequencies**2 + 2e13j * frequencies))
    return np.column_stack([wavelengths, index.real, index.imag])


def test_an_array_gives_back_its_pole():
    fit = fdtd.fit_material(fdtd.Material(table=drude_rows()))
    (pole,) = fit.material.poles
    assert (fit.material.permittivity, pole.frequency, pole.damping) == pytest.approx((4, 2e15, 2e13), rel=1e-4)
    assert fit.table["k_fit"] == pytest.approx(drude_rows()[:, 2], rel=1e-4)
    assert fit.max_error < 1e-4


def test_the_library_has_ranges():
    fit = fdtd.fit_material("silica", ("1 um", "1.55 um"))
    assert fit.table["n_fit"][[0, -1]] == pytest.approx([1.450417, 1.444024], abs=1e-4)
    with pytest.warns(weft.SceneWarning, match=r"holds only for 1\.2 µm to 14 µm"):
        fdtd.fit_material("silicon", (1e-6, 2e-6))
    with pytest.raises(weft.InputError, match=r"the table covers 0\.5 to 1 µm"):
        fdtd.fit_material(fdtd.Material(table=drude_rows()), (0.4e-6, 1e-6))


def test_a_fit_is_plotted_against_its_table():
    pytest.importorskip("matplotlib")
    fit = fdtd.fit_material("gold", (0.5e-6, 1e-6))
    assert [list(line.get_ydata()) for line in fit.plot().axes[1].lines] == [list(fit.table[k]) for k in ("k", "k_fit")]


def test_a_scene_takes_an_array():
    scene = fdtd.Scene(
        size=("400 nm", "10 nm"),
        cell="10 nm",
        boundary={"y": "periodic"},
        duration="20 fs",
        shapes=[fdtd.Box(x=("200 nm", "220 nm"), material=fdtd.Material(table=drude_rows()))],
        sources=[fdtd.PlaneWave(direction="+x", component="Ez", waveform=fdtd.Pulse(wavelengths=("600 nm", "900 nm")))],
    )
    assert scene.run(device="host").summary["materials"]["table"]["poles"] == 1
