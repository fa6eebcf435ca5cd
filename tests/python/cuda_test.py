"""PyTorch, CuPy and JAX on a card. They run where WEFT_TEST_DEVICES has `cuda`."""

import gc
import os

import numpy as np
import pytest

import weft
from conftest import DEVICES
from support import HERE

pytestmark = [
    pytest.mark.skipif("cuda" not in DEVICES, reason="it needs a card"),
    pytest.mark.filterwarnings("default"),
]
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
COUNT = 1 << 22


def test_pytorch_shares_both_ways():
    torch = pytest.importorskip("torch")
    keys = torch.randint(-(2**40), 2**40, (COUNT,), device="cuda")
    wanted = keys.sort().values
    buffer = weft.Buffer(keys)
    assert (buffer.device.name, torch.from_dlpack(buffer).data_ptr()) == ("cuda", keys.data_ptr())
    weft.sort(keys)
    assert torch.equal(keys, wanted)
    sums = torch.from_dlpack(weft.inclusive_scan(keys))
    gc.collect()
    assert torch.equal(sums, wanted.cumsum(0))
    assert np.array_equal(weft.Buffer(keys, device="host").numpy(), wanted.cpu().numpy())


def test_pytorchs_odd_tensors():
    torch = pytest.importorskip("torch")
    table = torch.rand(1000, 3, device="cuda")
    wanted = table.clone()
    wanted[:, 1] = wanted[:, 1].sort().values
    weft.sort(table[:, 1])
    assert torch.equal(table, wanted)
    on_cpu = torch.tensor([3, 1, 2], dtype=torch.int32)
    weft.sort(on_cpu, device="host")
    assert on_cpu.tolist() == [1, 2, 3]
    assert len(weft.Buffer(table[:0])) == 0
    for wrong in (table.bfloat16(), table.clone().requires_grad_()):
        with pytest.raises(weft.InputError):
            weft.Buffer(wrong)


@pytest.mark.parametrize("has_own_stream", [False, True])
def test_calls_keep_their_place_in_pytorchs_stream(has_own_stream):
    torch = pytest.importorskip("torch")
    kernels = weft.compile(HERE / "kernels.hpp")
    with torch.cuda.stream(torch.cuda.Stream() if has_own_stream else None):
        values = torch.zeros(COUNT, device="cuda")
        buffer = weft.Buffer(values)
        for given in (buffer, values, buffer):
            torch.cuda._sleep(200_000_000)
            values.fill_(4)
            kernels.spin(threads=COUNT, amount=20_000, values=given)
            assert values[-1].item() == pytest.approx(141.9, abs=0.1)
        own = weft.Buffer.zeros(COUNT, np.float32, device="cuda")
        kernels.spin(threads=COUNT, amount=20_000, values=own)
        assert torch.from_dlpack(own)[-1].item() == pytest.approx(141.9, abs=0.1)


def test_cupy_shares_and_keeps_its_order():
    cupy = pytest.importorskip("cupy")
    kernels = weft.compile(HERE / "kernels.hpp")
    with cupy.cuda.Stream(non_blocking=True):
        values = cupy.zeros(COUNT, "f4")
        buffer = weft.Buffer(values)
        assert cupy.from_dlpack(buffer).data.ptr == values.data.ptr
        kernels.spin(threads=COUNT, amount=20_000, values=buffer)
        assert float(values[-1]) == pytest.approx(141.9, abs=0.1)
        keys = cupy.arange(8, dtype="i4")
        weft.sort(keys[::-2])
        assert keys.get().tolist() == [0, 7, 2, 5, 4, 3, 6, 1]


def test_jax_is_shared_and_never_changed():
    jnp = pytest.importorskip("jax.numpy")
    keys = jnp.arange(COUNT, 0, -1, dtype=jnp.int32)
    assert weft.reduce(keys, op=weft.Maximum).item() == COUNT
    buffer = weft.Buffer(keys, copy=False)
    assert buffer._view().address() == keys.unsafe_buffer_pointer()
    weft.sort(buffer)
    assert jnp.from_dlpack(buffer).unsafe_buffer_pointer() == buffer._view().address()
    assert (int(jnp.from_dlpack(buffer)[0]), int(keys[0])) == (1, COUNT)
    with pytest.raises(weft.InputError, match="would be written"):
        weft.sort(keys)
