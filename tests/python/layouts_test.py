"""Densities written as GDSII, and layouts as shapes."""

import numpy as np
import pytest

import weft
from weft import fdtd

BOX = {"min": (1e-6, 0.5e-6), "max": (3e-6, 1.5e-6)}


def trace_with(shape):
    scene = fdtd.Scene(
        size=("4 um", "2 um"),
        cell="25 nm",
        duration="40 fs",
        shapes=[shape],
        sources=[fdtd.Point(component="Ez", position=(0.5e-6, 1e-6), waveform=fdtd.Ricker(frequency="200 THz"))],
        monitors=[fdtd.Probe(name="probe", component="Ez", position=(3.5e-6, 0.8e-6))],
    )
    return scene.run()["probe"]["Ez"]


def test_a_written_density_is_the_shape_that_it_stands_for():
    # It crosses 0.25 at x = 1.73 µm, between two samples. Its rows are alike, so a swap of the axes would show.
    x = 1e-6 + (np.arange(20) + 0.5) * 0.1e-6
    density = np.repeat(0.25 + (x[:, None] - 1.73e-6) / 4e-6, 7, axis=1)
    fdtd.write_gds("design.gds", density, **BOX, layer=(4, 2), cell_name="lens", threshold=0.25)
    glass = fdtd.Material(index=2)
    found = trace_with(fdtd.Gds(file="design.gds", cell_name="lens", layer=(4, 2), material=glass))
    right = trace_with(fdtd.Box(min=(1.73e-6, 0.5e-6), max=BOX["max"], material=glass))
    np.testing.assert_allclose(found, right, atol=1e-5 * np.abs(right).max())


@pytest.mark.parametrize(
    ("density", "keys", "words"),
    [
        (np.ones(4), {}, "'density' must be an array"),
        (np.ones((2, 2), complex), {}, "real numbers"),
        (np.ones((0, 2)), {}, "needs at least one"),
        ([[1, np.nan]], {}, r"nan at \[0, 1\]"),
        (np.zeros((2, 2)), {}, "nothing to write"),
        ([[True]], {"min": ("1 um", 0)}, "'min' must be two numbers"),
        ([[True]], {"max": (0, 1)}, "on x"),
        ([[True]], {"layer": (1, 70000)}, "'layer' must be two whole numbers"),
        ([[True]], {"cell_name": ""}, "the cell's name"),
    ],
)
def test_a_bad_design_is_refused(tmp_path, density, keys, words):
    with pytest.raises(weft.InputError, match=words):
        fdtd.write_gds("design.gds", density, **(BOX | keys))
    assert not list(tmp_path.iterdir())
