"""Runs examples/python at their small sizes, and checks the numbers that they print."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from support import ROOT

pytest.importorskip("matplotlib")


def output_of(example, *options):
    done = subprocess.run(
        [sys.executable, ROOT / "examples/python" / example, *options], capture_output=True, text=True
    )
    assert (done.returncode, "Warning" in done.stderr) == (0, False), done.stderr
    return done.stdout


def numbers(pattern, text):
    return [float(each) for each in re.findall(pattern.replace("#", r"(-?[\d.]+(?:e[-+]\d+)?)"), text)]


def test_the_rings_resonances_are_spaced_as_its_group_index_says():
    said = output_of("ring_resonator.py", "--small")
    assert numbers("range # THz", said) == pytest.approx(numbers("theory # THz", said), rel=0.04)
    near, far = numbers("least transmission #", said)
    assert near < 0.02 < far
    assert Path("ring_resonator.png").exists()


def test_the_dipole_has_the_textbooks_impedance_and_directivity():
    said = output_of("dipole_antenna.py", "--small")
    assert numbers("at resonance: # ohm", said) == pytest.approx([73], abs=2)
    assert numbers("Directivity: # dBi", said) == pytest.approx([2.15], abs=0.05)


def test_the_pole_ends_upright():
    assert numbers("Final tilt: #°", output_of("cart_pole.py")) == pytest.approx([0], abs=0.05)


def test_the_kernels_agree_with_pytorch():
    pytest.importorskip("torch")
    assert numbers("at most #", output_of("torch_kernel.py")) == pytest.approx([0, 0, 0], abs=1e-3)


def test_the_splitter_is_found():
    pytest.importorskip("jax")
    said = output_of("inverse_splitter.py", "--small")
    assert numbers("Iteration 1: #", said)[0] < 0.6 < 0.95 < numbers("finished design: #", said)[0] < 1.005
    assert Path("inverse_splitter.gds").exists()
