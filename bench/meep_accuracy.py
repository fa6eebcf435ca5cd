"""The errors of Meep and MPB on the photonics problems of docs/fdtd-accuracy.md. Lengths are in µm."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import meep
import numpy as np
from meep import Vector3, mpb
from numpy.typing import NDArray

SILICON = meep.Medium(index=3.476)
GLASS = meep.Medium(index=1.5)


def report(problem: str, found: Iterable[float], exact: Iterable[float], is_relative: bool = False) -> None:
    errors = [abs(a - b) / (b if is_relative else 1) for a, b in zip(found, exact, strict=True)]
    print(f"| {problem} | {max(errors):.2g} |", flush=True)


def guided_modes(
    size: Vector3, cell: float, cladding: float, cores: list[Any], count: int, parity: int = meep.NO_PARITY
) -> tuple[list[float], list[float]]:
    """The effective and the group indices at 1.55 µm of the first modes along x, by MPB."""
    solver = mpb.ModeSolver(
        geometry_lattice=meep.Lattice(size=size),
        resolution=1 / cell,
        default_material=meep.Medium(index=cladding),
        geometry=cores,
        tolerance=1e-9,
    )
    frequency = 1 / 1.55
    along = Vector3(1)
    effective, group = [], []
    for band in range(1, count + 1):
        (k,) = solver.find_k(parity, frequency, band, band, along, 1e-6, 2 * frequency, frequency, 3.5 * frequency)
        effective.append(k / frequency)
        group.append(1 / solver.compute_one_group_velocity_component(along, band))
    return effective, group


def modes() -> None:
    slab = [meep.Block(Vector3(meep.inf, 0.22, meep.inf), material=SILICON)]
    s, p = (guided_modes(Vector3(0, 4), 0.01, 1.444, slab, 1, parity) for parity in (meep.ODD_Z, meep.EVEN_Z))
    report("Slab: effective index", s[0] + p[0], [2.847782, 2.053320])
    report("Slab: group index", s[1] + p[1], [3.57676, 3.85992])
    rod = [meep.Cylinder(0.4, axis=Vector3(1), material=meep.Medium(index=2))]
    report("Rod: effective index", guided_modes(Vector3(0, 3.2, 3.2), 0.02, 1, rod, 1)[0], [1.576385])
    strip = [meep.Block(Vector3(meep.inf, 0.5, 0.22), material=SILICON)]
    effective, group = guided_modes(Vector3(0, 3, 3), 0.01, 1.444, strip, 2)
    report("Strip: effective index", effective, [2.4454, 1.7703])
    report("Strip: group index", group, [4.05, 3.65])


def bands_of_rods() -> None:
    exact = {
        meep.Ez: [[0.27472, 0.44251, 0.63600], [0.32241, 0.54884], [0.21123, 0.49823, 0.62021]],
        meep.Hz: [[0.41754, 0.46171, 0.70134], [0.54897, 0.60187], [0.28310, 0.57960, 0.71265]],
    }
    for component, bands in exact.items():
        simulation = meep.Simulation(
            cell_size=Vector3(1, 1),
            resolution=40,
            geometry=[meep.Cylinder(0.2, material=meep.Medium(epsilon=8.9))],
            sources=[meep.Source(meep.GaussianSource(0.45, fwidth=0.8), component, center=Vector3(0.123, 0.271))],
        )
        heard = simulation.run_k_points(375, [Vector3(0.5), Vector3(0.5, 0.5), Vector3(0.3, 0.1)])
        pairs = [(own, band) for own, at_k in zip(heard, bands, strict=True) for band in at_k]
        found = [min((abs(each.real - band), each.real) for each in own)[1] for own, band in pairs]
        report(f"Bands of rods, {'TMz' if component == meep.Ez else 'TEz'}", found, [band for _, band in pairs], True)


def order_powers(
    period: float, cell: float, wavelength: float, degrees: float, is_s: bool, shapes: Sequence[Any]
) -> NDArray[np.float64]:
    """The power along x of each order at x = 0.7, in the order of an FFT. A sheet at x = -0.9 sends the wave."""
    frequency = 1 / wavelength
    k = frequency * math.sin(math.radians(degrees))
    components = [meep.Ez, meep.Hy] if is_s else [meep.Ey, meep.Hz]
    sheet = meep.Source(
        meep.GaussianSource(frequency, fwidth=0.04 * frequency, cutoff=4),
        components[0],
        center=Vector3(-0.9),
        size=Vector3(0, period),
        amp_func=lambda point: np.exp(2j * np.pi * k * point.y),
    )
    simulation = meep.Simulation(
        cell_size=Vector3(4, period),
        resolution=1 / cell,
        boundary_layers=[meep.PML(1, direction=meep.X)],
        geometry=list(shapes),
        k_point=Vector3(0, k),
        ensure_periodicity=False,
        sources=[sheet],
    )
    line = simulation.add_dft_fields(components, [frequency], center=Vector3(0.7), size=Vector3(0, period))
    simulation.run(until_after_sources=60)
    count = round(period / cell)
    untilted = np.exp(-2j * np.pi * k * cell * np.arange(count))
    e, h = (
        np.fft.fft(simulation.get_dft_array(line, each, 0)[1 : count + 1] * untilted) / count for each in components
    )
    return np.asarray((-1 if is_s else 1) * (e * h.conj()).real, np.float64)


def transmitted_orders(
    period: float, cell: float, wavelength: float, degrees: float, is_s: bool, ridges: Sequence[Any] = ()
) -> NDArray[np.float64]:
    """The shares that go on in glass, which fills x > 0.5."""
    glass = meep.Block(Vector3(2, meep.inf, meep.inf), center=Vector3(1.5), material=GLASS)
    incident = float(order_powers(4 * cell, cell, wavelength, degrees, is_s, [])[0])
    return order_powers(period, cell, wavelength, degrees, is_s, [glass, *ridges]) / incident


def tilted_waves() -> None:
    found = [
        1 - transmitted_orders(4 / 60, 1 / 60, 1, degrees, is_s)[0]
        for degrees in (30, 56.31, 70)
        for is_s in (True, False)
    ]
    report("Fresnel's formulas", found, [0.05780, 0.02525, 0.14793, 0, 0.29959, 0.04249])
    ridge = [meep.Block(Vector3(0.6, 0.75, meep.inf), center=Vector3(0.2), material=GLASS)]
    orders = [
        transmitted_orders(1.5, 0.0125, 0.8, degrees, is_s, ridge)[[-2, -1, 0, 1, 2]]
        for degrees in (0, 20)
        for is_s in (True, False)
    ]
    exact = [
        [0.05724, 0.30497, 0.25189, 0.30497, 0.05724],
        [0.05363, 0.28473, 0.29586, 0.28473, 0.05363],
        [0.05052, 0.30223, 0.19472, 0.38205, 0.02425],
        [0.02386, 0.29065, 0.28591, 0.34939, 0.02109],
    ]
    report("A grating's orders", np.ravel(orders), np.ravel(exact))


def main() -> None:
    meep.verbosity(0)
    modes()
    bands_of_rods()
    tilted_waves()


if __name__ == "__main__":
    main()
