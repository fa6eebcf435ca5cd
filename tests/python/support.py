import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np

from weft import fdtd, rigid

HERE = Path(__file__).parent
ROOT = HERE.parents[1]


def command(*words):
    done = subprocess.run([sys.executable, "-m", "weft", *map(str, words)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def python_command(code):
    start = f"import sys; sys.path.insert(0, {str(HERE)!r})\nimport numpy as np, weft\nfrom weft import fdtd, rigid\n"
    return [sys.executable, "-c", start + "from support import *\n" + textwrap.dedent(code)]


def in_new_process(code, **options):
    done = subprocess.run(python_command(code), capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def files_in(folder):
    """The summary holds the time that the run took, and the manifest its source."""
    found = (file for file in Path(folder).rglob("*") if file.is_file() and not file.name.startswith((".", "summary")))
    return {str(file.relative_to(folder)): file.read_bytes() for file in found}


def rod(**keys):
    return fdtd.Scene(
        size=("2 um", "2 um"),
        cell="50 nm",
        duration="100 fs",
        shapes=[fdtd.Cylinder(center=(1e-6, 1e-6), radius=0.3e-6, material=fdtd.Material(index=2))],
        sources=[fdtd.PlaneWave(direction="+x", component="Ez")],
        monitors=[
            fdtd.Scattering(name="rod", center=(1e-6, 1e-6), size=(1e-6, 1e-6), frequencies=np.linspace(1e14, 3e14, 5)),
            fdtd.Probe(name="probe", component="Ez", position=(1.4e-6, 1e-6)),
        ],
    ).replace(**keys)


def endless_run(**keys):
    return rod(cell="10 nm", duration="1 ns", monitors=rod().monitors[:1]).replace(**keys)


def ball_over_ground(**keys):
    ground = rigid.Body(name="ground", motion="static", shape=rigid.Plane())
    ball = rigid.Body(name="ball", position=(0, 5, 0), mass=2, shape=rigid.Sphere(radius=0.5))
    return rigid.Scene(bodies=[ground, ball]).replace(**keys)
