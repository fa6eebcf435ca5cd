"""A half-wave dipole with a lumped port at its middle: its resonance, impedance and pattern.

The textbook's 73 + 42.5j ohm at exactly half a wavelength is for an infinitely thin wire. A real wire has more
resistance there, and comes close to 73 ohm at its resonance, a few percent lower in frequency.
"""

import argparse

import matplotlib.pyplot as plt
import numpy as np

from weft import fdtd

C0 = 299_792_458.0
LENGTH = 0.15
RADIUS = 0.3e-3
HALF_WAVE = C0 / (2 * LENGTH)


def make_scene(fine: float, coarse: float) -> fdtd.Scene:
    """Returns a dipole along z, with cells of the size `fine` near the wire and `coarse` in the air."""
    size = np.array([0.12, 0.12, LENGTH + 0.12])
    center = size / 2
    tip, terminal = np.array([0, 0, LENGTH / 2]), np.array([0, 0, fine / 2])
    return fdtd.Scene(
        size=size,
        cell=coarse,
        refine=[fdtd.Refinement(center=center, size=(2 * fine, 2 * fine, LENGTH + 2 * fine), cell=fine)],
        symmetry=fdtd.Symmetry(x="pmc", y="pmc", z="pec"),  # an eighth of the work
        decay=1e-4,
        shapes=[
            fdtd.Wire(from_=center + side * terminal, to=center + side * tip, radius=RADIUS, material="pec")
            for side in (-1, 1)
        ],
        ports=[fdtd.Lumped(name="feed", from_=center - terminal, to=center + terminal, resistance="50 ohm")],
        s_parameters=fdtd.SParameters(frequencies=np.linspace(0.6e9, 1.4e9, 401)),
        monitors=[
            fdtd.FarField(
                name="pattern",
                center=center,
                size=size - 0.03,
                frequencies=HALF_WAVE,
                phi=(0, 180),
                theta=np.arange(181),
            )
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", default="dipole_antenna.png", metavar="FILE.png", help="where the figure goes")
    parser.add_argument("--small", action="store_true", help="a coarse grid")
    args = parser.parse_args()

    scene = make_scene(fine=5e-3, coarse=15e-3) if args.small else make_scene(fine=2e-3, coarse=7.5e-3)
    results = scene.run()

    impedance, pattern = results["impedance"], results["pattern"]
    frequencies = impedance["frequency_hz"]
    z = impedance["resistance_ohm"] + 1j * impedance["reactance_ohm"]
    resonance = np.interp(0, z.imag, frequencies)  # the reactance rises all through this band
    print(f"Resonance: {resonance / 1e6:.0f} MHz, or {LENGTH * resonance / C0:.3f} wavelengths (textbook 0.47 to 0.48)")
    print(f"Impedance at resonance: {np.interp(resonance, frequencies, z.real):.1f} ohm (textbook about 73)")
    print(f"Impedance at half a wavelength: {np.interp(HALF_WAVE, frequencies, z):.1f} ohm (thin wire 73.1+42.5j)")
    print(f"Directivity: {pattern['directivity_dbi'].max():.2f} dBi (textbook 2.15)")

    figure = plt.figure(figsize=(11, 4.5), layout="constrained")
    results["s_parameters"].plot(ax=figure.add_subplot(1, 2, 1))
    pattern.plot(ax=figure.add_subplot(1, 2, 2, projection="polar"))
    figure.savefig(args.out)


if __name__ == "__main__":
    main()
