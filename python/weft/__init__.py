"""Typed GPU compute, and simulators of electromagnetics, rigid bodies, cloth, soft bodies, fluids and particle effects.

`weft.fdtd`, `weft.rigid`, `weft.deformable` and `weft.effects` have the parts of scenes. This module has what they
share, and buffers, primitives and kernels. docs/python.md is the manual.
"""

import atexit
import os

from weft import _core, deformable, effects, fdtd, rigid
from weft._buffer import Buffer
from weft._compile import compile
from weft._device import Device
from weft._errors import Error, InputError, Interrupted, SceneWarning
from weft._kernels import Kernel, Kernels
from weft._load import load
from weft._operators import Comparator, Maximum, Minimum, Operator, Predicate, Sum
from weft._results import Fields, Picture, Result, Results, SParameters, Table
from weft._running import interrupted_results, run_all
from weft._scans import (
    Offsets,
    exclusive_scan,
    exclusive_scan_by_key,
    exclusive_segmented_scan,
    inclusive_scan,
    inclusive_scan_by_key,
    inclusive_segmented_scan,
    reduce,
    reduce_by_key,
    run_length_encode,
    segmented_reduce,
)
from weft._selections import compact, histogram, partition, partition_copy, unique, unique_by_key
from weft._sorts import (
    bucket_sort,
    merge,
    merge_by_key,
    segmented_sort,
    segmented_sort_by_key,
    sort,
    sort_by_key,
    top_k,
    top_k_by_key,
)
from weft._transfers import copy, fill, gather, iota, scatter, zero

__version__: str = _core.version

__all__ = [
    "Buffer", "Comparator", "Device", "Error", "Fields", "InputError", "Interrupted", "Kernel", "Kernels", "Maximum",
    "Minimum", "Offsets", "Operator", "Picture", "Predicate", "Result", "Results", "SParameters", "SceneWarning", "Sum",
    "Table", "bucket_sort", "compact", "compile", "copy", "deformable", "effects", "exclusive_scan",
    "exclusive_scan_by_key", "exclusive_segmented_scan", "fdtd", "fill", "gather", "histogram", "inclusive_scan",
    "inclusive_scan_by_key", "inclusive_segmented_scan", "interrupted_results", "iota", "load", "merge", "merge_by_key",
    "partition", "partition_copy", "reduce", "reduce_by_key", "rigid", "run_all", "run_length_encode", "scatter",
    "segmented_reduce", "segmented_sort", "segmented_sort_by_key", "sort", "sort_by_key", "top_k", "top_k_by_key",
    "unique", "unique_by_key", "zero",
]  # fmt: skip

atexit.register(_core.finish_calls)
os.register_at_fork(before=_core.begin_fork, after_in_parent=_core.end_fork)
