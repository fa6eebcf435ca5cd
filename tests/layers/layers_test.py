#!/usr/bin/python3
"""Fails on an include that points the wrong way. docs/architecture.md explains the layers."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).parents[2]

# The layers whose private headers each layer may include, beside its own and those of `base`.
PRIVATE = {
    "base": "",
    "ir": "",
    "weftc": "ir",
    "runtime": "ir",
    "primitives": "ir runtime",
    "mpi": "",
    "fdtd": "ir runtime",
    "rigid": "ir runtime",
    "deformable": "ir runtime",
    "effects": "ir runtime",
    "render": "ir runtime",
    "files": "",
    "scenes": "files",
    "window": "runtime",
    "cli": "files",
}

# The layers whose public headers each layer may include, beside its own, those of `base` and those of `PRIVATE`.
PUBLIC = {
    "base": "kernel",
    "ir": "kernel",
    "weftc": "kernel",
    "runtime": "kernel",
    "primitives": "kernel",
    "mpi": "runtime",
    "fdtd": "kernel primitives",
    "rigid": "kernel primitives",
    "deformable": "kernel primitives rigid",
    "effects": "kernel primitives rigid deformable",
    "render": "kernel primitives rigid deformable effects",
    "scenes": "kernel runtime fdtd rigid deformable effects render",
    "window": "kernel render scenes",
    "cli": "kernel runtime mpi render scenes window",
}

# The layer of each public header, from the first pattern that matches the start of its path in include/weft.
# `kernel` is the language of kernels, which needs no library.
HEADERS = [
    (r"(error|infinity|mesh|outline|srgb|table)\.hpp", "base"),
    (r"formats/(gds|mesh)_file\.hpp", "files"),
    (r"formats\b", "scenes"),
    (r"detail/primitives/(?!calls)", "kernel"),
    (r"(detail/)?(primitives|mpi|fdtd|rigid|deformable|effects|render|window)\b", r"\2"),
    (r"weft\.hpp|detail/kernel_library", "primitives"),
    (r"graphics\b|detail/(hash|simplex|texture)\b", "kernel"),
    (r"kernel\b|detail/(attributes|components|half|host_hooks|lanes|lookup|power_of_two|std_on_device)\b", "kernel"),
    (r"", "runtime"),
]

# Other people's headers that only one folder may include.
CONFINED = [
    (r"(clang|llvm)/", "src/weftc/"),
    (r"(webgpu/)?(webgpu|wgpu)\.h$", "src/runtime/webgpu/"),
    (r"(cuda\w*|nvrtc)\.h$", "src/runtime/cuda/"),
    (r"mpi\.h$", "src/mpi/"),
    (r"toml\+\+/", "src/scenes/description/"),
]


def headers_in(file):
    """Those in raw strings belong to the code that weftc writes."""
    code = re.sub(r'R"(\w*)\(.*?\)\1"', "", file.read_text(), flags=re.DOTALL)
    return re.findall(r'^\s*#\s*include\s*([<"].*?[>"])', code, re.MULTILINE)


def layer_of_header(name):
    return next(match.expand(layer) for pattern, layer in HEADERS if (match := re.match(pattern, name)))


def is_allowed(file, header):
    """`file` starts at the root, and `header` is what stands after #include."""
    is_public = file.startswith("include/")
    layer = layer_of_header(file.removeprefix("include/weft/")) if is_public else file.split("/")[1]
    private = {layer, "base", *PRIVATE.get(layer, "").split()}
    name = header[1:-1]
    if name.startswith("weft/"):
        return layer_of_header(name.removeprefix("weft/")) in private | set(PUBLIC.get(layer, "").split())
    for pattern, folder in CONFINED:
        if re.match(pattern, name):
            return file.startswith(folder) or file == "include/weft/webgpu.hpp"
    if header.startswith("<") and name.split("/")[0] not in PRIVATE:
        return True
    if is_public or ".." in name:
        return False
    return name.split("/")[0] in private or (name.endswith(".weft.hpp") and name.split("/")[0] not in PRIVATE)


class Layers(unittest.TestCase):
    def test_every_include_points_down(self):
        includes = [
            (str(file.relative_to(ROOT)), header)
            for folder in ("src", "include")
            for file in (ROOT / folder).rglob("*.[ch]pp")
            for header in headers_in(file)
        ]
        self.assertGreater(len(includes), 1000)
        wrong = [f"{file} includes {header}" for file, header in includes if not is_allowed(file, header)]
        self.assertEqual(wrong, [])

    def test_python_knows_only_public_headers(self):
        files = list((ROOT / "python/src").iterdir())
        own = {f'"{file.name}"' for file in files}
        private = {header for file in files for header in headers_in(file) if header.startswith('"')}
        self.assertLessEqual(private, own)

    def test_wrong_includes_are_seen(self):
        for file, header in [
            ("src/base/files.cpp", '"ir/module.hpp"'),
            ("src/runtime/device.cpp", "<weft/primitives.hpp>"),
            ("src/runtime/device.cpp", "<webgpu/webgpu.h>"),
            ("src/effects/pool.cpp", '"rigid/checks.hpp"'),
            ("src/effects/pool.cpp", '"../rigid/checks.hpp"'),
            ("src/rigid/workspace.cpp", "<weft/effects.hpp>"),
            ("src/files/npy.cpp", "<weft/fdtd/space.hpp>"),
            ("src/scenes/job.cpp", '"fdtd/model.hpp"'),
            ("include/weft/kernel/math.hpp", "<weft/device.hpp>"),
            ("include/weft/device.hpp", '"base/fail.hpp"'),
        ]:
            self.assertFalse(is_allowed(file, header), f"{file} includes {header}")


unittest.main()
