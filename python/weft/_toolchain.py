"""The two programs that `weft.compile` runs: weftc, and for `host` the system's C++ compiler."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from weft._errors import Error, InputError

PACKAGE = Path(__file__).parent
WEFTC = PACKAGE / "bin" / "weftc"

_HOW_TO_GET_CLANG = """weft.compile needs the libraries of Clang 19 and the C++ standard headers. Use one of:
  apt install libclang-cpp19 libclang-common-19-dev g++       (Debian 12, Ubuntu 24.04)
  conda install -c conda-forge libclang-cpp19.1 clang-19      (beside the system's g++)
The rest of Weft needs neither. The cause was:
"""

# include/weft/detail/kernel_library.inc handles what the checks find. With hidden symbols, an edited kernel does not
# meet its earlier self in the same process.
_HOST_FLAGS = [
    "-std=c++20", "-O2", "-g1", "-w", "-fPIC", "-fvisibility=hidden", "-ffp-contract=off", "-D_GLIBCXX_ASSERTIONS",
    "-fsanitize=bounds,integer-divide-by-zero", "-fno-sanitize-recover=all",
]  # fmt: skip


def _run(command: Sequence[str | Path], environment: dict[str, str] | None = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, errors="replace", env=environment, check=False)


def run_weftc(header: Path, folder: Path, flags: Sequence[str]) -> str:
    """Writes the kernels' files to `folder`, and returns the warnings."""
    environment = dict(os.environ)
    for prefix in filter(None, (sys.prefix, os.environ.get("CONDA_PREFIX"))):
        if any(Path(prefix, "lib").glob("libclang-cpp.so.19*")):
            environment["LD_LIBRARY_PATH"] = str(Path(prefix, "lib"))
            break
    outputs: list[str | Path] = [
        "-o",
        folder / "kernels.weft.hpp",
        "--depfile",
        folder / "kernels.d",
        "--library-dir",
        folder,
    ]
    done = _run([WEFTC, header, *outputs, "--", *flags], environment)
    lacks_headers = any(f"'{name}' file not found" in done.stderr for name in ("stddef.h", "array", "cstdint", "bit"))
    if done.returncode == 127 or lacks_headers:
        raise Error(_HOW_TO_GET_CLANG + done.stderr.strip())
    if done.returncode != 0:
        raise (InputError if done.returncode == 1 else Error)(
            done.stderr.strip() or f"weftc ended with {done.returncode}"
        )
    return done.stderr


def host_compiler() -> list[str]:
    words = shlex.split(os.environ.get("CXX") or "c++")
    if shutil.which(words[0]) is None:
        raise Error(
            f"a kernel on host is built by the system's C++ compiler, and there is no {words[0]}: "
            "install g++ 12 or later, or name another in the environment's CXX"
        )
    return words


def build_library(source: Path, library: Path, flags: Sequence[str]) -> None:
    compiler, made = host_compiler(), library.with_suffix(".o")
    includes = f"-I{PACKAGE / 'include'}"
    steps: list[list[str | Path]] = [
        [*compiler, *_HOST_FLAGS, includes, *flags, "-c", source, "-o", made],
        [*compiler, "-shared", "-Wl,-Bsymbolic", made, PACKAGE / "lib" / "libweft.so", "-o", library],
    ]
    for step in steps:
        if (done := _run(step)).returncode != 0:
            raise InputError(f"weftc has taken the kernels, and {compiler[0]} has not:\n{done.stderr.strip()}")
