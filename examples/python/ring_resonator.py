"""A ring resonator beside a bus waveguide, in 2D, for several gaps between the two.

The through port is darkest where the gap lets in as much light as the ring loses in a turn. The spacing of the
resonances, or free spectral range, hardly depends on the gap: it is c over the group index and the circumference.
"""

import argparse

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

import weft
from weft import fdtd

C0 = 299_792_458.0
INDEX = 2.8  # about the effective index of a silicon film
WIDTH = 250e-9  # narrow enough to guide one mode
FREQUENCIES = np.linspace(175e12, 212e12, 741)


def make_scene(radius: float, cell: float, extinction: float) -> fdtd.Scene:
    """Returns the ring and its bus, with the parameter `gap`."""
    # A ring with no loss would pass all the light, even at resonance.
    lossy = fdtd.Material(index=complex(INDEX, extinction))
    bus = fdtd.Box(y=("bus - width / 2", "bus + width / 2"), material=fdtd.Material(index=INDEX))
    ring = fdtd.Cylinder(
        center=("radius + margin", "bus - width - gap - radius"),
        radius="radius + width / 2",
        inner_radius="radius - width / 2",
        material=lossy,
    )
    across_bus = ("bus - 2 * width", "bus + 2 * width")
    return fdtd.Scene(
        parameters={
            "gap": "100 nm",
            "radius": radius,
            "width": WIDTH,
            "margin": "0.8 um",
            "bus": "2 * radius + 1.2 um",
        },
        size=("2 * (radius + margin)", "bus + margin"),
        cell=cell,
        decay=1e-3,
        shapes=[bus, ring],
        reference_shapes=[bus],  # the transmission is relative to that of the bus alone
        sources=[fdtd.Sheet(component="Ez", x="0.1 um", y=("bus - width / 2", "bus + width / 2"))],
        monitors=[
            fdtd.Transmission(
                name="through",
                input=fdtd.Plane(x="0.6 um", y=across_bus),
                output=fdtd.Plane(x="2 * (radius + margin) - 0.1 um", y=across_bus),
                frequencies=FREQUENCIES,
            )
        ],
    )


def group_index(frequency: float) -> float:
    """Returns the group index of a straight slab's fundamental TE mode."""
    half_phase = np.pi * frequency / C0 * WIDTH
    v = half_phase * np.sqrt(INDEX**2 - 1)
    trials = np.linspace(0, 1.5, 1000)
    u = np.interp(v, trials / np.cos(trials), trials)  # the mode has u / cos u = v
    w = u * np.tan(u)
    phase_index = np.sqrt(1 + (w / half_phase) ** 2)
    in_core = 1 - np.cos(u) ** 2 / (1 + w)
    return float((in_core * INDEX**2 + 1 - in_core) / phase_index)


def resonances(transmission: NDArray[np.float64]) -> NDArray[np.float64]:
    """Returns the frequencies of the dips, less any shallow ripple."""
    inner = transmission[1:-1]
    is_dip = (inner < transmission[:-2]) & (inner <= transmission[2:]) & (inner < (1 + transmission.min()) / 2)
    return FREQUENCIES[1:-1][is_dip]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", default="ring_resonator.png", metavar="FILE.png", help="where the figure goes")
    parser.add_argument("--small", action="store_true", help="a smaller, lossier ring on a coarse grid")
    args = parser.parse_args()

    if args.small:
        radius, cell, extinction, gaps = 1.5e-6, 40e-9, 0.006, [120e-9, 200e-9]
    else:
        radius, cell, extinction, gaps = 2e-6, 20e-9, 0.003, [100e-9, 170e-9, 260e-9]
    scene = make_scene(radius, cell, extinction)
    runs = weft.run_all(scene.sweep(gap=gaps))

    figure, (layout, spectra) = plt.subplots(1, 2, figsize=(12, 4.5), width_ratios=(2, 3), layout="constrained")
    scene.plot(ax=layout)
    for gap, results in zip(gaps, runs, strict=True):
        through = results["through"]
        through.plot("transmission", ax=spectra, label=f"gap {gap * 1e9:.0f} nm")
        dips = resonances(through["transmission"])
        theory = C0 / (group_index(dips.mean()) * 2 * np.pi * radius)
        print(
            f"Gap {gap * 1e9:3.0f} nm: free spectral range {np.diff(dips).mean() / 1e12:.2f} THz "
            f"(theory {theory / 1e12:.2f} THz), least transmission {through['transmission'].min():.3f}"
        )
    spectra.set(title="Through port", ylim=(0, 1.12))
    spectra.legend(loc="upper center", ncols=len(gaps))
    figure.savefig(args.out)


if __name__ == "__main__":
    main()
