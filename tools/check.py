"""Formats, lints, builds and tests what has changed since a revision. `./run check [REVISION]` calls it."""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD = Path("build")
CORES = os.cpu_count() or 1

# The tests for a path, from the first pattern that matches its start. A name that ends in -tests is a program, and
# any other is a test of CTest's. Modules that stand on the changed one are left to `./run test`.
TESTS = [
    (r"(tests/|examples/)?python/|docs/python|include/weft/detail/kernel_library", "python"),
    (r"(tests/|examples/)?web/|docs/web|src/weftc/output/typescript", "web"),
    (r"src/ir/lanes/|tests/weftc/wide/|(include/weft/detail|src/weftc/output)/wide", "weft-wide-tests"),
    (r"src/runtime/(graphics|cpu/raster)/|tests/graphics/|include/.*(texture|texel|draw)", "weft-graphics-tests"),
    (r"(src|tests|include/weft)/window", "weft-window-tests window"),
    (r"(src|tests)/ir/", "weft-ir-tests weft-language-tests"),
    (r"tests/weftc/devices/|include/weft/detail/std_on_device", "weft-compiler-tests"),
    (r"tests/weftc/random", "random-kernels"),
    (r"tests/weftc/(refus|outputs)|src/weftc/output/", "weftc-refusals weftc-outputs"),
    (r"(src|tests)/weftc/|include/weft/kernel", "weft-language-tests weftc-refusals"),
    (
        r"(src|tests|include/weft(/detail)?)/(primitives|fdtd|rigid|deformable|effects|render|formats)\b",
        r"weft-\3-tests",
    ),
    (r"src/(files|scenes)/|docs/scene-keys", "weft-formats-tests"),
    (r"tests/support/", "test-selection weft-runtime-tests"),
    (r"tests/cli/schema", "schema"),
    (r"(src|tests)/cli/launch", "weft-launch-tests"),
    (r"tests/runtime/same_name", "weft-same-name-tests"),
    (r"src/cli/viewer|tests/cli/view", "view"),
    (r"src/mpi/|include/weft/mpi|tests/cli/long_runs", "long-runs"),
    (r"(src|tests)/cli/", "command"),
    (r"src/(base|runtime)/|tests/runtime/|include/", "weft-runtime-tests"),
    (r"docs/.*\.md|README\.md|tests/docs/", "weft-manual-tests"),
]

# The programs that CTest's scripts run.
NEEDS = {
    "python": "weft-python-package",
    "web": "weftc",
    "window": "weft-window-probe",
    "weftc-refusals": "weftc",
    "weftc-outputs": "weftc",
    "random-kernels": "weft",
    "layers": "weft-base",
    "test-selection": "weft-selection-sample weft-ir-tests",
}


def output_of(*command: str) -> list[str]:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()


def changed_files(revision: str) -> list[Path]:
    names = output_of("git", "diff", "--name-only", revision) + output_of("git", "ls-files", "-o", "--exclude-standard")
    return [Path(name) for name in names]


def tests_for(files: list[Path]) -> list[str]:
    names = {"layers"} if any(file.parts[0] in ("include", "src") for file in files) else set()
    for file in files:
        matches = (match.expand(tests) for pattern, tests in TESTS if (match := re.match(pattern, str(file))))
        names.update(next(matches, "").split())
    return sorted(names)


def compiler_flags(file: Path) -> list[str]:
    """Those of the target whose sources lie nearest to `file`. cmake/targets.cmake lists them in a file for each."""

    def nearness(entry: dict[str, str]) -> int:
        sources = re.findall(r'#include "(.*)"', Path(entry["file"]).read_text())
        return max(len(os.path.commonpath([source, wanted])) for source in sources)

    wanted = Path("src/runtime" if file.parts[0] == "include" else file).resolve()
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    words = shlex.split(max((entry for entry in entries if "-lint.dir" in entry["file"]), key=nearness)["command"])
    return words[1 : words.index("-o")]


def linter_for(file: Path) -> list[str] | None:
    if file.suffix in (".cpp", ".hpp") and file.name not in ("refused.hpp", "compare.cpp"):
        language = ["-xc++-header"] if file.suffix == ".hpp" else []
        return [os.environ["CLANG_TIDY"], "--quiet", str(file), "--", *language, "-w", *compiler_flags(file)]
    if file.suffix == ".sh" or file.name == "run":
        return ["shellcheck", "-x", str(file)]
    if file.suffix in (".py", ".pyi", ".mjs"):
        return ["./run", "lint-scripts"]
    return None


def test_commands(test: str, files: list[Path]) -> list[list[str]]:
    """A program runs in a share for each core, without the long simulations unless their own source has changed."""
    if not test.endswith("-tests"):
        return [["ctest", "--preset", "default", "-R", f"^{test}$"]]
    changed_tests = "".join(file.read_text() for file in files if file.name.endswith("_test.cpp"))
    skipped = [suite for suite in os.environ["WEFT_LONG_TESTS"].split(":") if f"({suite[:-2]}," not in changed_tests]
    return [
        [
            "env",
            f"GTEST_TOTAL_SHARDS={CORES}",
            f"GTEST_SHARD_INDEX={share}",
            str(BUILD / "bin" / test),
            "--gtest_brief=1",
            f"--gtest_filter=-{':'.join(skipped)}",
        ]
        for share in range(CORES)
    ]


def passes(command: list[str]) -> bool:
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    if result.returncode != 0:
        print(f"FAILED: {shlex.join(command)}\n{result.stdout}", flush=True)
    return result.returncode == 0


def main(revision: str = "HEAD") -> int:
    changed = changed_files(revision)
    files = [file for file in changed if file.is_file()]
    tests = tests_for(changed)
    print(f"Changed since {revision}: {len(changed)} file(s). Tests: {', '.join(tests) or 'none'}", flush=True)
    if sources := [str(file) for file in files if file.suffix in (".cpp", ".hpp", ".cu", ".cuh")]:
        subprocess.run(["clang-format-19", "-i", *sources], check=True)

    targets = " ".join(test if test.endswith("-tests") else NEEDS.get(test, "weft-cli") for test in tests).split()
    if any(re.match(r"bench/|examples/.*pp$|tests/fuzz/|cmake/|.*CMake", str(file)) for file in changed):
        targets = ["all"]
    if targets and subprocess.run(["cmake", "--build", BUILD, "-j", str(CORES), "--target", *targets]).returncode != 0:
        return 1

    linters = {tuple(linter) for file in files if (linter := linter_for(file))}
    commands = [list(linter) for linter in linters] + [each for test in tests for each in test_commands(test, files)]
    with ThreadPoolExecutor(CORES) as pool:
        failures = list(pool.map(passes, commands)).count(False)
    print(f"{len(commands) - failures} passed, {failures} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
