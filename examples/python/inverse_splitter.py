"""Finds a splitter for silicon strips by inverse design, and writes it as GDSII. It needs JAX.

One strip enters a square of 2 µm and two leave it. Each iteration takes one forward and one adjoint run.
"""

import argparse
import time
from typing import Any

import jax
import jax.numpy as jnp
import matplotlib.pyplot as plt
import numpy as np

from weft import fdtd

UM = 1e-6
WAVELENGTHS = np.linspace(1.5, 1.6, 5) * UM
LOW, HIGH = (0.8 * UM, 0.8 * UM), (2.8 * UM, 2.8 * UM)  # the corners of the design
PIXELS = 80


def make_scene(cell: float, is_3d: bool) -> fdtd.Scene:
    """In 2D, the silicon has the effective index of its film."""
    film: dict[str, Any] = {"z": (0.69 * UM, 0.91 * UM)} if is_3d else {}

    def strip(x: tuple[float, float], y: float) -> fdtd.Box:
        return fdtd.Box(x=x, y=(y - 0.25 * UM, y + 0.25 * UM), material="silicon", **film)

    def port(name: str, x: float, y: float, direction: Any) -> fdtd.Mode:
        return fdtd.Mode(name=name, x=x, y=(y - 0.7 * UM, y + 0.7 * UM), direction=direction)

    return fdtd.Scene(
        size=(3.6 * UM, 3.6 * UM, 1.6 * UM)[: 3 if is_3d else 2],
        cell=cell,
        polarization=None if is_3d else "TEz",
        symmetry=fdtd.Symmetry(y="pec", z="pmc" if is_3d else None),
        decay=1e-3,
        materials={"oxide": fdtd.Material(index=1.444), "silicon": fdtd.Material(index=3.476 if is_3d else 2.85)},
        background="oxide",
        shapes=[
            strip((0, LOW[0]), 1.8 * UM),
            strip((HIGH[0], 3.6 * UM), 1.1 * UM),
            strip((HIGH[0], 3.6 * UM), 2.5 * UM),
            fdtd.Design(
                name="square", x=(LOW[0], HIGH[0]), y=(LOW[1], HIGH[1]), materials=("oxide", "silicon"), **film
            ),
        ],
        ports=[port("in", 0.4 * UM, 1.8 * UM, "+x"), port("out", 3.3 * UM, 1.1 * UM, "-x")],
        s_parameters=fdtd.SParameters(wavelengths=WAVELENGTHS, excite="in"),
    )


def density_of(parameters: Any, beta: float) -> Any:
    """The parameters are half of the design, and the mirror gives the rest."""
    whole = jnp.concatenate([parameters, parameters[:, ::-1]], axis=1)
    return fdtd.project(fdtd.conic_filter(whole, radius=0.15 * UM, pixel=(HIGH[0] - LOW[0]) / PIXELS), beta)


def efficiency(results: Any) -> Any:
    """Returns the share of the power that leaves through both strips, as a mean over the wavelengths."""
    return 2 * jnp.mean(jnp.abs(results["s_parameters"].s("out", "in")) ** 2)


def optimize(scene: fdtd.Scene, iterations: int) -> tuple[Any, list[float]]:
    """Takes steps of Adam (Kingma and Ba, 2015), while the projection grows sharper."""
    run = scene.as_function()
    parameters = jnp.full((PIXELS, PIXELS // 2), 0.5)
    mean, square, history = jnp.zeros_like(parameters), jnp.zeros_like(parameters), []
    for i, beta in enumerate(np.geomspace(6, 400, iterations), 1):
        value, gradient = jax.value_and_grad(lambda p, b: efficiency(run({"square": density_of(p, b)})))(
            parameters, beta
        )
        mean, square = 0.8 * mean + 0.2 * gradient, 0.99 * square + 0.01 * gradient**2
        step = (mean / (1 - 0.8**i)) / (jnp.sqrt(square / (1 - 0.99**i)) + 1e-9)
        parameters = jnp.clip(parameters + 0.1 / np.sqrt(beta) * step, 0, 1)
        history.append(float(value))
        print(f"Iteration {i}: {value:.4f}", flush=True)
    return density_of(parameters, 1e4), history


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", default="inverse_splitter", metavar="STEM", help="where the .png and the .gds go")
    parser.add_argument("--small", action="store_true", help="in 2D, with 20 iterations on a coarse grid")
    args = parser.parse_args()

    start = time.monotonic()
    scene = make_scene(0.05 * UM, is_3d=False) if args.small else make_scene(0.025 * UM, is_3d=True)
    density, history = optimize(scene, 20 if args.small else 100)
    finished = scene.with_densities({"square": density})
    cut: dict[str, Any] = {} if args.small else {"z": 0.8 * UM}
    finished.monitors = [fdtd.FrequencyFields(name="field", component="Hz", wavelengths=1.55 * UM, **cut)]
    results = finished.run()
    print(f"Efficiency of the finished design: {efficiency(results):.4f}, after {time.monotonic() - start:.0f} s")
    fdtd.write_gds(f"{args.out}.gds", np.asarray(density), min=LOW, max=HIGH)

    figure, axes = plt.subplots(1, 3, figsize=(14, 4.2), layout="constrained")
    axes[0].plot(np.arange(1, len(history) + 1), history)
    axes[0].set(xlabel="Iteration", ylabel="Efficiency", ylim=(0, 1))
    finished.plot(ax=axes[1], names=False, **cut)
    results["field"].plot(ax=axes[2])
    figure.savefig(f"{args.out}.png", dpi=80)


if __name__ == "__main__":
    main()
