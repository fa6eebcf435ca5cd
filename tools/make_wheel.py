"""Makes the wheel, with the libraries that it loads and their notices. Usage: make_wheel.py FOLDER"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

MOST_MEGABYTES = 60

# weftc's are larger than all the rest, and only `weft.compile` needs them.
LEFT_OUT = ("libclang-cpp*", "libLLVM*")


def run_module(*words: str | Path) -> None:
    subprocess.run([sys.executable, "-m", *map(str, words)], check=True)


def only_one(folder: Path, pattern: str) -> Path:
    (found,) = folder.glob(pattern)
    return found


def package_of(library: Path) -> str:
    """Returns Debian's package of a library that auditwheel has copied, and given a hash in its name."""
    name = re.sub(r"-[0-9a-f]{8}(?=\.)", "", library.name, count=1)
    owners = subprocess.run(["dpkg", "--search", f"*/{name}"], check=True, capture_output=True, text=True).stdout
    return owners.partition(":")[0]


def add_notices(tree: Path) -> None:
    notices = tree / "weft" / "notices"
    for package in {package_of(library) for library in (tree / "weft.libs").iterdir()}:
        shutil.copyfile(Path("/usr/share/doc", package, "copyright"), notices / package)
    # Debian's notices refer to these for the terms of the common licences.
    shutil.copytree("/usr/share/common-licenses", notices / "common-licenses")


def main(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        built, repaired, unpacked = (Path(temporary, step) for step in ("built", "repaired", "unpacked"))
        run_module("pip", "wheel", "--no-build-isolation", "--no-deps", "--no-index", "--wheel-dir", built, ".")
        exclusions = [f"--exclude={pattern}" for pattern in LEFT_OUT]
        run_module("auditwheel", "repair", *exclusions, "--wheel-dir", repaired, only_one(built, "*.whl"))
        run_module("wheel", "unpack", "--dest", unpacked, only_one(repaired, "*.whl"))
        add_notices(only_one(unpacked, "*"))
        folder.mkdir(parents=True, exist_ok=True)
        for earlier in folder.glob("weft-*.whl"):
            earlier.unlink()
        run_module("wheel", "pack", "--dest-dir", folder, only_one(unpacked, "*"))
    wheel = only_one(folder, "weft-*.whl")
    megabytes = wheel.stat().st_size / 1e6
    print(f"{wheel} has {megabytes:.1f} MB")
    if megabytes > MOST_MEGABYTES:
        sys.exit(f"The most is {MOST_MEGABYTES} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
