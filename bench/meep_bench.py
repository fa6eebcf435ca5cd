"""The scenes of fdtd_1000x1000 and fdtd_100x100x100 in Meep. Run it with OMP_NUM_THREADS=1."""

import statistics
import time

import meep

STEPS = 200
REPEATS = 5


def seconds_for_a_step(cells: int, dimensions: int) -> float:
    """The median wall time. `cells` is on each axis, the PML included."""
    radius = (cells - 20) / 4
    source = meep.Source(meep.ContinuousSource(1 / 50), meep.Ez, center=meep.Vector3(-radius - 10))
    simulation = meep.Simulation(
        cell_size=meep.Vector3(cells, cells, cells if dimensions == 3 else 0),
        resolution=1,
        boundary_layers=[meep.PML(10)],
        geometry=[meep.Sphere(radius, material=meep.Medium(epsilon=4))],
        sources=[source],
    )
    simulation.init_sim()
    times: list[float] = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        for _ in range(STEPS):
            simulation.fields.step()
        times.append((time.perf_counter() - start) / STEPS)
    return statistics.median(times)


def main() -> None:
    meep.verbosity(0)
    for cells, dimensions in ((1000, 2), (100, 3)):
        name = "x".join([str(cells)] * dimensions)
        print(f"meep_{name}: {seconds_for_a_step(cells, dimensions) * 1e6:.0f} us")


if __name__ == "__main__":
    main()
