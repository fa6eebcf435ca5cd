import gc

import numpy as np
import pytest

import weft


class Foreign:
    """An array of a library that Weft knows only by DLPack."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


@pytest.mark.parametrize("dtype", ["u1", "i2", "f2", "u4", "f8", "c8", "?", [("a", "u1"), ("b", "f4", 3)]])
@pytest.mark.parametrize("shape", [0, 1, 7, (5, 3)])
def test_any_array_goes_there_and_back(device, dtype, shape):
    array = np.arange(np.prod(shape)).astype(dtype).reshape(shape)
    buffer = weft.Buffer(array, device=device)
    assert (buffer.shape, buffer.dtype, buffer.device.name) == (array.shape, array.dtype, device)
    np.testing.assert_array_equal(buffer.numpy(), array)
    np.testing.assert_array_equal(buffer[1:-1].read(), array[1:-1])


def test_host_shares_memory_both_ways():
    array = np.array([3, 1, 2], np.uint32)
    for given in (array, Foreign(array)):
        buffer = weft.Buffer(given, copy=False)
        assert all(
            np.shares_memory(array, each) for each in (buffer.numpy(), np.from_dlpack(buffer), np.asarray(buffer))
        )
    assert not np.shares_memory(array, buffer.read())
    weft.sort(weft.Buffer(array, copy=True))
    assert array.tolist() == [3, 1, 2]
    weft.sort(buffer)
    assert array.tolist() == [1, 2, 3]


def test_an_array_keeps_its_buffers_memory():
    with weft.Device("host", threads=3) as device:
        arrays = [weft.iota(10**6, device=device).numpy(), np.from_dlpack(weft.Buffer(np.arange(10**6), device=device))]
    gc.collect()
    assert [array[-1] for array in arrays] == [999_999] * 2


def test_what_is_not_contiguous_is_copied_and_written_back(device):
    array = np.arange(8, 0, -1, dtype=np.int32)
    buffer = weft.Buffer(array[::2], device=device)
    weft.sort(buffer)
    assert (buffer.numpy().tolist(), array[0]) == ([2, 4, 6, 8], 8)
    weft.sort(array[::2], device=device)
    assert array.tolist() == [2, 7, 4, 5, 6, 3, 8, 1]
    with pytest.raises(weft.InputError, match="cannot be shared"):
        weft.Buffer(array[::2], device=device, copy=False)


def test_a_read_only_array_never_changes():
    array = np.array([3, 1, 2], np.uint32)
    array.flags.writeable = False
    buffer = weft.Buffer(array)
    part = buffer[1:]
    assert np.shares_memory(buffer.numpy(), array)
    weft.sort(buffer)
    assert (array.tolist(), buffer.numpy().tolist(), part.numpy().tolist()) == ([3, 1, 2], [1, 2, 3], [2, 3])
    with pytest.raises(weft.InputError, match="would be written"):
        weft.sort(array)


def test_parts_views_and_counts(device):
    buffer = weft.Buffer.zeros((6, 2), np.float32, device=device)
    buffer[2:4].write(np.ones((2, 2), np.float32))
    assert buffer.view(np.uint64).numpy().tolist() == [0, 0, *[0x3F8000003F800000] * 2, 0, 0]
    counted = buffer.first(weft.Buffer([3], np.uint32, device=device))
    assert (len(counted), counted.numpy().sum()) == (3, 2)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: weft.Buffer([1, 2]), "must be a buffer or an array"),
        (lambda: weft.Buffer([1.5], np.int32), "not of the type int32"),
        (lambda: weft.Buffer(np.zeros(2), np.float32), "has the type float64, and not float32"),
        (lambda: weft.Buffer(np.zeros(2, ">f4")), "byte order"),
        (lambda: weft.Buffer(np.zeros(2, [("a", object)])), "has the type object"),
        (lambda: weft.Buffer(np.ma.masked_all(3)), "masked"),
        (lambda: weft.Buffer.zeros(-1, "f4"), "whole number"),
        (lambda: weft.Buffer(np.zeros(2)).write(np.zeros(2, "f4")), "has the type float32"),
        (lambda: weft.Buffer(np.zeros(2))[::2], "no step"),
        (lambda: weft.Buffer(np.zeros(2), device="tpu"), 'no device "tpu"'),
    ],
)
def test_nothing_is_converted(make, message):
    with pytest.raises(weft.InputError, match=message):
        make()


def test_too_large_a_buffer_is_an_error(device):
    with pytest.raises(weft.Error):
        weft.Buffer.zeros(2**50, np.float32, device=device)
