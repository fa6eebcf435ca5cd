"""Runs the Python in the manual's pages."""

import re

import pytest

from support import ROOT, in_new_process


def output_of(page):
    return in_new_process("\n".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)))


def test_the_readme(tmp_path):
    pytest.importorskip("matplotlib")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    assert output_of("README.md") == ""


def test_scenes():
    pytest.importorskip("matplotlib")
    said = output_of("docs/python.md")
    assert f"It prints `{said.splitlines()[0]}`" in (ROOT / "docs/python.md").read_text()
    assert "the ball is 0.77 m high" in said
    assert re.search(r"ball \[0\. +1\.(1|09)", said)


def test_arrays_and_kernels():
    page = (ROOT / "docs/python-compute.md").read_text()
    assert output_of("docs/python-compute.md").splitlines() == re.findall(r"^print\(.*\) +# (.*)", page, re.MULTILINE)


def test_deformables():
    page = (ROOT / "docs/deformable.md").read_text()
    assert output_of("docs/deformable.md").splitlines() == re.findall(r"^print\(.*\) +# (.*)", page, re.MULTILINE)


def test_layouts(tmp_path):
    assert output_of("docs/fdtd-layouts.md") == ""
    assert b"ring" in (tmp_path / "ring.gds").read_bytes()


def test_gradients():
    pytest.importorskip("jax")
    page = (ROOT / "docs/fdtd-design.md").read_text()
    assert output_of("docs/fdtd-design.md").splitlines() == re.findall(r"^print\(.*\) +# (.*)", page, re.MULTILINE)
