import numpy as np
import pytest
from numpy.testing import assert_array_equal

import weft

COUNT = 5003


@pytest.fixture
def on(device):
    return lambda array, dtype=None: weft.Buffer(np.array(array, dtype), device=device)


def random(dtype, high=1000, count=COUNT):
    return np.random.default_rng(1).integers(0 if np.dtype(dtype).kind == "u" else -high, high, count).astype(dtype)


@pytest.mark.parametrize("dtype", ["u4", "i4", "f4", "u8", "i8", "f8"])
def test_scans_and_sorts_of_each_type(on, device, dtype):
    if device == "software" and dtype not in ("i4", "u8"):
        pytest.skip("lavapipe compiles slowly, and the types differ only in the library")
    items = random(dtype)
    assert weft.reduce(on(items)).item() == items.sum()
    assert weft.reduce(on(items), op=weft.Minimum).item() == items.min()
    assert_array_equal(weft.inclusive_scan(on(items)), items.cumsum())
    keys, order = on(items), weft.iota(COUNT, device=device)
    weft.sort_by_key(keys, order, descending=True)
    assert_array_equal(order, np.argsort(-items.astype(float), kind="stable"))
    assert_array_equal(keys, weft.gather(order, on(items)))


def test_outputs_in_the_order_of_cpp(on):
    items, total = on([5, 6, 7], "u4"), on([0], "u4")
    weft.exclusive_scan(items, items, total)
    assert (items.numpy().tolist(), total.item()) == ([0, 5, 11], 18)
    assert weft.reduce(on([2**31] * 4, "u4"), dtype=np.uint64).item() == 2**33
    out, count = on([9] * 3, "u4"), on([0], "u4")
    weft.compact(items, on([0, 1, 1], "u4"), out, count)
    assert (out.numpy().tolist(), count.item()) == ([5, 11, 9], 2)


def test_segments():
    items, keys = np.arange(1, 7, dtype="i4"), np.array([7, 7, 2, 2, 2, 7], "u4")
    offsets, heads = np.array([0, 2, 2, 6], "u4"), np.array([1, 0, 1, 0, 0, 1], "u4")
    assert_array_equal(weft.inclusive_segmented_scan(heads, items), [1, 3, 3, 7, 12, 6])
    assert_array_equal(weft.exclusive_segmented_scan(weft.Offsets(offsets), items), [0, 1, 0, 3, 7, 12])
    assert_array_equal(weft.inclusive_scan_by_key(keys, items, op=weft.Minimum()), [1, 1, 3, 3, 3, 6])
    assert_array_equal(weft.exclusive_scan_by_key(keys, items), [0, 1, 0, 3, 7, 0])
    assert_array_equal(weft.segmented_reduce(offsets, items), [3, 0, 18])
    assert [each.numpy().tolist() for each in weft.reduce_by_key(keys, items)] == [[7, 2, 7], [3, 12, 6]]
    assert [each.numpy().tolist() for each in weft.run_length_encode(keys)] == [[7, 2, 7], [2, 3, 1]]
    assert [each.numpy().tolist() for each in weft.unique_by_key(keys, items)] == [[7, 2, 7], [1, 3, 6]]
    weft.segmented_sort_by_key(offsets, keys, items, descending=True)
    assert (keys.tolist(), items.tolist()) == ([7, 7, 7, 2, 2, 2], [1, 2, 6, 3, 4, 5])
    weft.segmented_sort(offsets, items)
    assert items.tolist() == [1, 2, 3, 4, 5, 6]


def test_counts_stay_on_the_device_through_a_chain(on):
    items = random("i4")
    kept = weft.compact(on(items), on(items > 0, "u4"))
    weft.sort(kept)
    assert_array_equal(weft.inclusive_scan(weft.unique(kept)), np.unique(items[items > 0]).cumsum())
    assert_array_equal(weft.merge(kept, on([0, 500], "i4")), np.sort([0, 500, *items[items > 0]]))


def test_selections_move_rows():
    rows, flags = np.arange(12, dtype="f4").reshape(4, 3), np.array([0, 1, 0, 1], "u4")
    both, count = weft.partition(rows, flags)
    assert (both.numpy()[:, 0].tolist(), count.item()) == ([3, 9, 0, 6], 2)
    assert [each.numpy()[:, 0].tolist() for each in weft.partition_copy(rows, flags)] == [[3, 9], [0, 6]]
    assert_array_equal(weft.scatter(rows, np.array([3, 2, 1, 0], "u4"), np.empty_like(rows)), rows[::-1])
    weft.fill(rows[:2], (1, 2, 3))
    weft.fill(rows[2:3], 7)
    weft.zero(rows[3:])
    assert weft.copy(rows).numpy().tolist() == [[1, 2, 3], [1, 2, 3], [7, 7, 7], [0, 0, 0]]


def test_histograms_buckets_merges_and_top_k():
    values = random("f4")
    assert_array_equal(weft.histogram(values, 20, -1000, 100), np.histogram(values, 20, (-1000, 1000))[0])
    assert_array_equal(
        weft.histogram(values, edges=np.array([-5, 0.5, 90.5], "f4")), np.histogram(values, [-5, 0.5, 90.5])[0]
    )
    keys, order = np.array([2, 0, 2, 1], "u4"), np.arange(4, dtype="u4")
    assert weft.bucket_sort(keys, order, 4).numpy().tolist()[:3] == [(0, 1), (1, 2), (2, 4)]
    assert order.tolist() == [1, 3, 0, 2]
    assert weft.bucket_sort(keys, 3).numpy()["end"].tolist() == [1, 2, 4]
    assert [each.numpy().tolist() for each in weft.merge_by_key(keys, order, keys[:1], order[3:])] == [
        [0, 0, 1, 2, 2],
        [1, 2, 3, 0, 2],
    ]
    assert_array_equal(weft.top_k(values, 5, smallest=True), np.sort(values)[:5])
    assert [each.numpy().tolist() for each in weft.top_k_by_key(keys, order, 9)] == [[2, 2, 1, 0], [0, 2, 3, 1]]


def test_nothing_is_something_to_do(on):
    empty = on([], "f4")
    weft.sort(empty)
    assert (weft.reduce(empty).item(), len(weft.inclusive_scan(empty)), len(weft.compact(empty, on([], "u4")))) == (
        0,
        0,
        0,
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda a: weft.sort(a.astype("i2")), "sort: the keys must be one axis of integers or floats"),
        (lambda a: weft.sort(a.reshape(2, 2)), "one axis"),
        (lambda a: weft.sort_by_key(a, a[:2].copy()), "sort_by_key"),
        (lambda a: weft.sort_by_key(a, a), "overlap"),
        (lambda a: weft.sort_by_key(a, a.astype("u1")), "whole 32-bit words"),
        (lambda a: weft.compact(a, a > 1), "flags must be one axis of uint32"),
        (lambda a: weft.inclusive_scan(a, a.astype("f4")), "Sum cannot combine"),
        (lambda a: weft.reduce(a, op=max), "op is"),
        (lambda a: weft.gather(a.astype("i8"), a), "indices must be one axis of uint32"),
        (lambda a: weft.copy(a, a.astype("i4")), "must have the elements of"),
        (lambda a: weft.fill(a, -1), "uint32 cannot hold"),
        (lambda a: weft.histogram(a, 4, 0.5), "lowest is 0.5"),
        (lambda a: weft.unique(a.astype("f2")), "a key must be"),
        (lambda a: weft.copy(weft.Buffer(a), weft.Buffer(a, device="checked")), "the call is on another"),
    ],
)
def test_wrong_arguments_are_refused(call, message):
    with pytest.raises(weft.InputError, match=message):
        call(np.arange(4, dtype="u4"))


def test_an_index_out_of_range_is_an_error(on):
    with pytest.raises(weft.Error, match=r"gather|index"):
        weft.gather(on([0, 9], "u4"), on([1, 2], "f4")).numpy()
