"""Gradients of FDTD runs, through JAX."""

import numpy as np
import pytest

import weft
from weft import fdtd

jax = pytest.importorskip("jax")
jnp = jax.numpy
UM = 1e-6


def layers(*monitors):
    return fdtd.Scene(
        size=(2 * UM, 0.01 * UM),
        cell=0.01 * UM,
        boundary={"y": "periodic"},
        decay=1e-5,
        shapes=[fdtd.Design(name="stack", x=(0.6 * UM, 1.4 * UM), materials=("vacuum", {"permittivity": 9}))],
        sources=[fdtd.PlaneWave(direction="+x", component="Ez")],
        monitors=[
            fdtd.Transmission(name="t", input={"x": 0.3 * UM}, output={"x": 1.7 * UM}, wavelengths=1.55 * UM),
            *monitors,
        ],
    )


def guide():
    return fdtd.Scene(
        size=(2.4 * UM, 2 * UM),
        cell=0.05 * UM,
        polarization="TEz",
        decay=1e-5,
        materials={"core": {"index": 2.5}},
        shapes=[
            fdtd.Box(y=(0.8 * UM, 1.2 * UM), material="core"),
            fdtd.Design(name="patch", x=(0.9 * UM, 1.5 * UM), y=(0.6 * UM, 1.4 * UM), materials=("vacuum", "core")),
        ],
        ports=[fdtd.Mode(name="a", x=0.4 * UM, direction="+x"), fdtd.Mode(name="b", x=2 * UM, direction="-x")],
        s_parameters=fdtd.SParameters(wavelengths=(1.5 * UM, 1.6 * UM)),
        monitors=[
            fdtd.FrequencyFields(
                name="field",
                components=("Ex", "Hz"),
                x=(1.7 * UM, 1.9 * UM),
                y=(UM, 1.3 * UM),
                wavelengths=(1.5 * UM, 1.55 * UM),
            )
        ],
    )


def test_four_layers_have_the_exact_gradient():
    density = (np.array([4, 2, 6, 3]) - 1) / 8
    value, gradient = layers().value_and_grad(lambda results: results["t"]["transmission"], {"stack": density}, "host")
    assert value == pytest.approx(0.683666, abs=0.002)
    assert gradient["stack"] / 8 == pytest.approx([-0.106543, 0.139989, -0.040959, 0.136545], abs=0.0028)


@pytest.mark.parametrize(
    "objective",
    [
        lambda results: jnp.angle(results["s_parameters"].s("b", "a")[1]) + abs(results["s_parameters"].s("b", "b")[0]),
        lambda results: (
            1e-4 * jnp.imag((1 + 2j) * results["field_b"]["Ex"][1, 3, 1] + 300 * results["field_a"]["Hz"][0, 0, 4])
        ),
    ],
)
def test_a_filter_and_a_projection_compose_with_a_run(objective):
    run = guide().as_function("host")

    def whole(parameters):
        return objective(run({"patch": fdtd.project(fdtd.conic_filter(parameters, 0.1, 0.05), 4)}))

    start = np.random.default_rng(1).uniform(0.2, 0.8, (12, 16))
    gradient = np.asarray(jax.grad(whole)(start))
    step = 0.02 * gradient / abs(gradient).max()
    assert (whole(start + step) - whole(start - step)) / 2 == pytest.approx(np.sum(gradient * step), rel=0.01)


def test_the_filter_keeps_a_uniform_density_and_wraps():
    assert np.asarray(fdtd.conic_filter(np.full((5, 7), 0.3), 2.5, 1)) == pytest.approx(0.3)
    assert np.asarray(fdtd.conic_filter([1, 0, 0, 0], 2, 1, periodic=True)) == pytest.approx([0.5, 0.25, 0, 0.25])
    assert np.asarray(fdtd.project([0, 0.5, 1], 8)) == pytest.approx([0, 0.5, 1], abs=1e-6)
    with pytest.raises(weft.InputError, match="check its unit"):
        fdtd.conic_filter(np.ones((5, 5)), 0.1, 25e-9)


def test_what_has_no_gradient_is_refused():
    scene, densities = layers(fdtd.Probe(name="probe", component="Ez", position=(UM, 0))), {"stack": np.full(4, 0.5)}
    with pytest.raises(weft.InputError, match="'probe', which has no gradient"):
        scene.value_and_grad(lambda results: results["probe"]["Ez"].sum(), densities, "host")
    with pytest.raises(weft.InputError, match="no design 'stak'"):
        scene.value_and_grad(lambda results: 0.0, {"stak": np.ones(4)}, "host")
    with pytest.raises(weft.InputError, match=r"jax\.jit"):
        jax.jit(lambda given: scene.as_function("host")(given)["t"]["transmission"])(densities)
