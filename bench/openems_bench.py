"""The scene of fdtd_200x200x200 in openEMS, which prints its own speed. Usage: openems_bench.py THREADS"""

import sys
import tempfile

from CSXCAD import ContinuousStructure
from openEMS import openEMS

CELLS = 200
PML_CELLS = 10
STEPS = 600


def main() -> None:
    structure = ContinuousStructure()
    grid = structure.GetGrid()
    grid.SetDeltaUnit(1e-3)
    for axis in "xyz":
        grid.AddLine(axis, list(range(-CELLS // 2, CELLS // 2 + 1)))
    radius = (CELLS - 2 * PML_CELLS) // 4
    structure.AddMaterial("ball", epsilon=4).AddSphere([0, 0, 0], radius)
    source = structure.AddExcitation("source", exc_type=0, exc_val=[0, 0, 1])
    source.AddBox([-radius - 10, 0, 0], [-radius - 10, 0, 1])

    solver = openEMS(NrTS=STEPS, EndCriteria=0)
    solver.SetCSX(structure)
    solver.SetBoundaryCond([f"PML_{PML_CELLS}"] * 6)
    solver.SetGaussExcite(6e9, 6e9)
    with tempfile.TemporaryDirectory() as folder:
        solver.Run(folder, numThreads=int(sys.argv[1]))


if __name__ == "__main__":
    main()
