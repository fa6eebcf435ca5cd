"""`weft.compile`, and its cache.

The cache has a folder for each request, which is a header with its options. That holds the list of the files that the
header included the last time, and a folder for each version of those. Each is written apart and then renamed, so
several processes can share the cache.
"""

import atexit
import contextlib
import functools
import hashlib
import json
import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from weft import _core, _toolchain
from weft._errors import Error, InputError, warn
from weft._kernels import HostLibrary, Kernels


def _digest(*parts: bytes | str) -> str:
    digest = hashlib.blake2b(digest_size=16)
    for part in parts:
        data = os.fsencode(part)
        digest.update(len(data).to_bytes(8, "little") + data)
    return digest.hexdigest()


def _version_of(files: Iterable[str]) -> str:
    def contents(name: str) -> bytes | str:
        try:
            return Path(name).read_bytes()
        except OSError as error:
            return str(error)

    return _digest(*map(contents, files))


@functools.cache
def _folder_of_this_process() -> Path:
    folder, maker = Path(tempfile.mkdtemp(prefix="weft-")), os.getpid()
    atexit.register(lambda: os.getpid() == maker and shutil.rmtree(folder, ignore_errors=True))
    return folder


def _cache_folder() -> Path:
    """An empty WEFT_CACHE_DIR turns the cache off, and so does a folder that cannot be written."""
    chosen = os.environ.get("WEFT_CACHE_DIR")
    if chosen != "":
        with contextlib.suppress(OSError, RuntimeError):
            base = Path(chosen or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "weft")
            (base / "python").mkdir(parents=True, exist_ok=True, mode=0o700)
            if os.access(base / "python", os.W_OK):
                return (base / "python").absolute()
    return _folder_of_this_process()


def _replace(file: Path, data: bytes) -> None:
    with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as written:
        written.write(data)
    os.replace(written.name, file)


def _dependencies(rule: str) -> list[str]:
    """Reads weftc's Makefile rule, which has a file on each further line."""
    names = (line.strip().removesuffix(" \\") for line in rule.splitlines()[1:])
    return [re.sub(r"\\([ #])", r"\1", name).replace("$$", "$") for name in names]


class _Compiled:
    """One version of a header, as weftc has compiled it."""

    def __init__(self, header: Path, request: Path, flags: list[str]) -> None:
        self._header, self._flags = header, flags
        self._library: HostLibrary | None = None
        listing = request / "files.json"
        self._files: list[str] = json.loads(listing.read_bytes()) if listing.exists() else []
        self.folder = request / _version_of(self._files)
        if not (self.folder / "kernels.json").exists():
            self._compile(request)
            _replace(listing, json.dumps(self._files).encode())

    def _compile(self, request: Path) -> None:
        with tempfile.TemporaryDirectory(dir=request) as temporary:
            made, start = Path(temporary, "made"), time.time_ns()
            made.mkdir()
            warn(_toolchain.run_weftc(self._header, made, self._flags).splitlines())
            self._files = _dependencies(os.fsdecode((made / "kernels.d").read_bytes()))
            self.folder = request / _version_of(self._files)
            if any(start < os.stat(name).st_mtime_ns <= time.time_ns() for name in self._files):
                raise Error(f"{self._header} has changed while it was compiled: call weft.compile again")
            with contextlib.suppress(OSError):  # Another process has been quicker.
                made.rename(self.folder)

    def _require_unchanged(self) -> None:
        if _version_of(self._files) != self.folder.name:
            raise Error(f"{self._header}, or a file that it includes, has changed since weft.compile: call that again")

    def library(self) -> HostLibrary:
        """Builds the same C++ for `host`, the first time that it is needed."""
        if self._library is None:
            file = self.folder / f"host-{_digest(os.environ.get('CXX', ''))}.so"
            if not file.exists():
                with tempfile.TemporaryDirectory(dir=self.folder) as temporary:
                    self._require_unchanged()
                    _toolchain.build_library(self.folder / "library.cpp", Path(temporary, "made.so"), self._flags)
                    self._require_unchanged()
                    os.replace(Path(temporary, "made.so"), file)
            self._library = _core.load_library(file)
        return self._library


def compile(
    header: str | os.PathLike[str] | None = None,
    *,
    source: str | None = None,
    include: Sequence[str | os.PathLike[str]] = (),
    defines: Mapping[str, str | int | float | None] | None = None,
) -> Kernels:
    """Compiles the kernels of a C++ header, or of its text. The same contents are compiled only once on a machine.

    Args:
        header: The path of the header.
        source: Its text, in place of a file. Errors call it `<source>`, and count its own lines.
        include: Further folders in which to look for includes. Text also has the working folder.
        defines: Macros and their values.

    Raises:
        InputError: The C++ is wrong, or is more than a kernel can do. The message names the line.
        Error: The machine lacks Clang's libraries. The message says how to get them.
    """
    if (header is None) == (source is None):
        raise InputError("weft.compile takes either the path of a header, or its text as source=...")
    folders = [include] if isinstance(include, str | os.PathLike) else list(include)
    flags = [f"-I{Path(folder).absolute()}" for folder in folders]
    for name, value in (defines or {}).items():
        flags.append(f"-D{name}" if value is None else f"-D{name}={int(value) if isinstance(value, bool) else value}")
    if header is not None and not os.path.isfile(header):
        hint = ". Give the text of a header as source=..." if "\n" in str(header) else ""
        raise InputError(f"{str(header)[:200]!r}: there is no such file{hint}")

    tool = _toolchain.WEFTC.stat()
    what = str(Path(header).absolute()) if header is not None else f"text {source}"
    request = _cache_folder() / _digest(str(_toolchain.WEFTC), f"{tool.st_size} {tool.st_mtime_ns}", what, *flags)
    if source is not None and '#include "' in re.sub(r"#\s*include\s*", "#include ", source):
        flags.append(f"-iquote{Path.cwd()}")
        request = request.with_name(_digest(request.name, flags[-1]))
    request.mkdir(exist_ok=True)
    file = request / "source.hpp" if header is None else Path(header).absolute()
    if source is not None and not file.exists():
        _replace(file, ('#line 1 "<source>"\n' + source + "\n").encode())
    compiled = _Compiled(file, request, flags)
    return Kernels(json.loads((compiled.folder / "kernels.json").read_bytes()), compiled.library)
