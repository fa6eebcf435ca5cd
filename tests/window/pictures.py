#!/usr/bin/python3
"""Runs the examples that make pictures on each device, and compares those with the host's.

Usage: pictures.py PROGRAMS PICTURES [DEVICE...], with the two folders first. A pixel agrees if no channel differs by
more than 4 of 255.
"""

import os
import subprocess
import sys
from pathlib import Path

PHOTO = Path(__file__).parents[2] / "docs" / "still_life.png"
programs, pictures, *devices = sys.argv[1:]
Path(pictures).mkdir(parents=True, exist_ok=True)


def samples_of(example, device):
    file = Path(pictures, f"{example}-{device}.png")
    arguments = [PHOTO, file] if example == "paint" else ["--frames", "3", "--size", "480x270", "--out", file]
    subprocess.run([Path(programs, example), *arguments], env={**os.environ, "WEFT_DEVICE": device}, check=True)
    return subprocess.run(["pngtopnm", file], capture_output=True, check=True).stdout.split(b"\n", 3)[3]


for example in ["boids", "shadows", "cloud", "paint"]:
    expected = samples_of(example, "host")
    assert len(set(expected)) > 100, f"the picture of {example} is nearly blank"
    for device in devices or ["software"]:
        if device == "cuda" and example != "paint":
            continue
        differences = [abs(a - b) for a, b in zip(expected, samples_of(example, device), strict=True)]
        share = sum(max(differences[i : i + 3]) <= 4 for i in range(0, len(differences), 3)) * 3 / len(differences)
        print(f"{example}: {share:.2%} of the pixels on {device} agree with host")
        assert share >= 0.99
