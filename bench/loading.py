"""Times the loading of scenes, and of ones ten times as large. Usage: loading.py WEFT_PROGRAM"""

import math
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

RIGID = "format = 1\nrun.duration = 0.01\n"
FIELDS = """format = 1
run.duration = 1e-13
[fdtd]
size = [0.1, 0.1, 0.1]
cell = 0.001
materials.glass = { index = 2 }
sources = [{ type = "point", component = "Ez", position = [0.05, 0.05, 0.05] }]
"""


def bodies(folder: Path, count: int) -> str:
    return RIGID + "".join(
        f'[[bodies]]\nname = "b{i}"\nshape = {{ type = "box", size = 1 }}\n'
        f"position = [{i % 100 * 2}, {i // 10000 * 2}, {i // 100 % 100 * 2}]\n"
        for i in range(count)
    )


def shapes(folder: Path, count: int) -> str:
    return FIELDS + "".join(
        '[[fdtd.shapes]]\ntype = "sphere"\nmaterial = "glass"\nradius = 0.001\n'
        f"center = {[0.01 + 0.0036 * (i // stride % 22) for stride in (1, 22, 484)]}\n"
        for i in range(count)
    )


def triangles(folder: Path, count: int) -> str:
    side = math.isqrt(count // 2) + 1
    with (folder / "hills.obj").open("w") as mesh:
        for i in range(side * side):
            print("v", i % side, f"{math.sin(i % side) * math.cos(i // side):.4f}", i // side, file=mesh)
        for i in range(1, side * (side - 1)):
            if i % side != 0:
                print(f"f {i} {i + side} {i + 1}\nf {i + 1} {i + side} {i + side + 1}", file=mesh)
    return RIGID + '[[bodies]]\nmotion = "static"\nshape = { type = "mesh", file = "hills.obj" }\n'


def seconds_to_load(program: str, make: Callable[[Path, int], str], count: int) -> float:
    """CPU time, the least of three."""
    with tempfile.TemporaryDirectory() as folder:
        scene = Path(folder) / "scene.toml"
        scene.write_text(make(Path(folder), count))
        times = []
        for _ in range(3):
            before = resource.getrusage(resource.RUSAGE_CHILDREN)
            subprocess.run([program, "check", scene, "--device", "host"], check=True, stdout=subprocess.DEVNULL)
            after = resource.getrusage(resource.RUSAGE_CHILDREN)
            times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
        return min(times)


def main() -> None:
    for make, count in [(bodies, 10_000), (shapes, 1000), (triangles, 100_000)]:
        usual, large = (seconds_to_load(sys.argv[1], make, size) for size in (count, 10 * count))
        print(f"{make.__name__}: {count} in {usual:.2f} s, {10 * count} in {large:.2f} s, {large / usual:.1f} times")


if __name__ == "__main__":
    main()
