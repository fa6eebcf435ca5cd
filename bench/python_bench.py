"""What a call costs from Python, and with a card Weft's sort beside PyTorch's. Usage: python_bench.py DEVICE..."""

import statistics
import sys
import time
from pathlib import Path

import numpy as np

import weft

REPEATS = 15
CALLS = 1000
KEYS = 1 << 24


def microseconds_for_a_call(device: weft.Device) -> float:
    """Includes the wait for the last call, so no work is left in a queue."""
    step = weft.compile(Path(__file__).with_name("small_kernel.hpp")).add_to
    values = weft.Buffer.zeros(64, np.float32, device=device)
    times: list[float] = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        for _ in range(CALLS):
            step(threads=64, amount=1.0, values=values)
        device.wait()
        times.append((time.perf_counter() - start) / CALLS)
    if not (values.numpy() == REPEATS * CALLS).all():
        sys.exit("The kernel's result is wrong")
    return statistics.median(times) * 1e6


def compare_sorts() -> None:
    """Times are of the wall, from before the call until the card is idle. Only `torch.sort` makes its own outputs."""
    import torch

    for original in (
        torch.randint(-(2**31), 2**31, (KEYS,), dtype=torch.int32, device="cuda"),
        torch.randn(KEYS, device="cuda"),
        torch.randint(-(2**62), 2**62, (KEYS,), device="cuda"),
    ):
        times: dict[str, list[float]] = {"weft.sort": [], "weft.sort_by_key": [], "torch.sort": []}
        for _ in range(REPEATS):
            keys, paired = original.clone(), original.clone()
            indices = torch.arange(KEYS, dtype=torch.int32, device="cuda")
            for name, each in times.items():
                torch.cuda.synchronize()
                start = time.perf_counter()
                if name == "weft.sort":
                    weft.sort(keys)
                elif name == "weft.sort_by_key":
                    weft.sort_by_key(paired, indices)
                else:
                    wanted = torch.sort(original).values
                torch.cuda.synchronize()
                each.append(time.perf_counter() - start)
            if not all(torch.equal(found, wanted) for found in (keys, paired, original[indices])):
                sys.exit("The sort's result is wrong")
        medians = ", ".join(f"{name} {statistics.median(each) * 1e3:.3f} ms" for name, each in times.items())
        print(f"2^24 keys of {original.dtype}: {medians}")


def main(names: list[str]) -> None:
    for name in names:
        print(f"A call of a small kernel on {name}: {microseconds_for_a_call(weft.Device(name)):.1f} µs")
    if "cuda" in names:
        compare_sorts()


if __name__ == "__main__":
    main(sys.argv[1:] or ["host"])
