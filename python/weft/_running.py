"""Whole runs, one or many."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from weft import _core
from weft._device import Device, DeviceLike, as_device
from weft._errors import Error, InputError, Interrupted, warn
from weft._progress import ProgressBar
from weft._results import Results
from weft._threads import Background

if TYPE_CHECKING:
    from weft._scene import Runnable

_last_interruption: list[Interrupted] = []


def run_sources(
    sources: Sequence[_core.Source], device: Device, progress: bool, shaped: Callable[[list[Results]], Any]
) -> Any:
    """`shaped` makes the call's value of the list of results, be it whole or cut short by Ctrl-C."""
    watch, bar = _core.Watch(), ProgressBar(len(sources), progress)
    run: Background[None] | None = None

    def results() -> Any:
        if run is not None:
            run.result()
        return shaped([Results(kept) for kept in watch.results()])

    try:
        run = Background(lambda: _core.run(device._raw, sources, watch))
        while not run.ends_within(0.1):
            warn(watch.take_warnings())
            bar.show(watch)
    except KeyboardInterrupt:
        _last_interruption[:] = [Interrupted(results)]
        raise _last_interruption[0] from None
    finally:
        watch.stop()
        bar.close()
    warn(watch.take_warnings())
    try:
        return results()
    except Error as error:
        if finished := watch.results():
            _last_interruption[:] = [Interrupted(lambda: shaped([Results(kept) for kept in finished]))]
            error.add_note(f"weft.interrupted_results() gives the results of the {len(finished)} runs before it.")
        raise


def interrupted_results() -> Any:
    """Returns the results so far of the last `run` or `run_all` that was stopped, or `None` if there are none."""
    return _last_interruption[0].results if _last_interruption else None


def run_all(
    scenes: Iterable["Runnable"], device: DeviceLike = None, *, comm: Any = None, progress: bool = True
) -> list[Results]:
    """Checks all the scenes, runs them on one device, and returns their results in order.

    Small FDTD scenes that have one grid and one duration step together, with the results that each has alone.

    Args:
        scenes: Scenes of any kinds, such as those of `Scene.sweep`.
        device: By default it is `weft.Device()`.
        comm: A communicator of mpi4py, such as `MPI.COMM_WORLD`. All its ranks make this call with the same scenes.
            Each runs a share of them on a GPU of its own, or on its share of the cores, and all get all the results.
        progress: Whether a run of more than a second shows a bar.
    """
    given = list(scenes) if isinstance(scenes, Iterable) else [None]
    if not all(hasattr(scene, "_source") for scene in given):
        raise InputError("run_all takes a list of scenes")
    if comm is not None:
        return _run_over_ranks(given, device, comm, progress)
    results: list[Results] = run_sources([scene._source() for scene in given], as_device(device), progress, list)
    return results


def _device_of_rank(device: DeviceLike, comm: Any) -> Device:
    from mpi4py import MPI

    machine = comm.Split_type(MPI.COMM_TYPE_SHARED)
    rank, ranks = machine.rank, machine.size
    machine.Free()
    if isinstance(device, Device):
        return device
    # A launcher may have given each rank its own cores already.
    cores = min(len(os.sched_getaffinity(0)), (os.cpu_count() or 1) // ranks)
    return Device(device, index=rank, threads=0 if "WEFT_THREADS" in os.environ else max(cores, 1))


def _run_over_ranks(scenes: list[Any], device: DeviceLike, comm: Any, progress: bool) -> list[Results]:
    if len(set(comm.allgather(len(scenes)))) != 1:
        raise InputError("run_all: the ranks have different numbers of scenes, and each must have them all")
    numbers = range(comm.rank, len(scenes), comm.size)
    own: list[Results] = []
    failure: BaseException | None = None
    try:
        own = run_all(
            scenes[comm.rank :: comm.size], _device_of_rank(device, comm), progress=progress and comm.rank == 0
        )
    except (Error, Warning) as error:
        found = re.match(r"scenes\[(\d+)\]: ", str(error))
        label = f"scenes[{numbers[int(found[1]) if found else 0]}]: " if found or len(numbers) == 1 else ""
        failure = type(error)(label + str(error)[found.end() if found else 0 :])
    # All ranks raise, or else the others would wait for ever.
    for each in comm.allgather(failure):
        if each is not None:
            raise each
    shared = [comm.bcast(own[i // comm.size] if i in numbers else None, root=i % comm.size) for i in range(len(scenes))]
    shared[comm.rank :: comm.size] = own
    return shared
