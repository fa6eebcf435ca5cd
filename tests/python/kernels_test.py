import subprocess
from pathlib import Path

import numpy as np
import pytest

import weft
from support import HERE

SET = """#include <weft/kernel.hpp>
struct Layout { weft::MutStorage<int> out; };
inline void set(Layout res, weft::Invocation) { res.out[0] = VALUE; }
inline constexpr weft::Compute<set, 1> set_value;
"""


@pytest.fixture(scope="module")
def kernels():
    return weft.compile(HERE / "kernels.hpp")


def value_of(compiled, device="checked"):
    out = np.zeros(1, np.int32)
    compiled.set_value(threads=1, out=out, device=device)
    return out[0]


def test_a_struct_is_a_dtype_with_the_offsets_of_cpp(kernels, device):
    assert [kernels.Particle.fields[name][1] for name in kernels.Particle.names] == [0, 16, 32, 64]
    assert kernels.Particle.itemsize == 80
    start = np.zeros(100, kernels.Particle)
    start["mass"], start["is_held"][7] = 2, True
    particles = weft.Buffer(start, device=device)
    quarter_turn = [[0, 1, 0], [-1, 0, 0], [0, 0, 1]]
    for wind in ({"velocity": (4, 0, 8), "gusts": 3}, ((4, 0, 8), 3), np.array(((4, 0, 8), 3), kernels.Wind)):
        kernels.step_particles(threads=100, dt=0.5, wind=wind, turn=quarter_turn, is_on=True, particles=particles)
    assert particles.numpy()["pos"][[0, 7, 99]].tolist() == [[0, 9, 18], [0, 0, 0], [0, 9, 18]]
    assert particles.numpy()["trail"][99, 1, :3].tolist() == [0, 9, 18]


def test_arrays_of_vectors_complex_numbers_and_atomics(kernels, device, capsys):
    points, waves, count = np.arange(12, dtype="f4").reshape(2, 2, 3), np.full(4, 1j, "c8"), np.zeros(1, "u4")
    kernels.mixed(groups_=(2, 2), shift=(1, 0.5, 0), points=points, waves=waves, groups=count, device=device)
    assert (waves.tolist(), count[0]) == ([1j * complex(x + 1, x + 2) for x in (0, 3, 6, 9)], 4)
    assert capsys.readouterr().out == "last 10.5\n"


def test_a_burst_of_calls_runs_in_order_with_other_work(kernels, device):
    values = weft.Buffer.zeros(10, np.float32, device=device)
    for _ in range(2):
        for _ in range(100):
            kernels.add_to(threads=10, amount=1, values=values)
        values[:1].write(np.zeros(1, "f4"))
    assert weft.reduce(values).item() == 9 * 200
    three = weft.Buffer([3], "u4", device=device)
    kernels.add_to(threads=values.first(three), amount=1, values=values.first(three))
    kernels.add_to(groups=weft.Buffer([1, 1, 1], "u4", device=device), amount=1, values=values)
    assert values.numpy()[:4].tolist() == [2, 202, 202, 201]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"values": np.zeros(4)}, "values must hold float32, and holds 4 float64"),
        ({"values": weft.Buffer(np.zeros(4, "i4"))}, "values must hold float32"),
        ({"values": None}, "needs the binding 'values'"),
        ({"value": 1}, "no binding 'value'. Did you mean 'values'"),
        ({"amount": "1"}, "must be of the type float32"),
        ({"amount": 1e39}, "float32 cannot hold"),
        ({"amount": (1, 2)}, "has the shape"),
        ({"threads": None}, "needs one of threads and groups"),
        ({"threads": -1}, "whole number"),
        ({"threads": 2.0}, "whole number"),
    ],
)
def test_wrong_bindings_are_refused(kernels, changes, message):
    with pytest.raises(weft.InputError, match=message):
        kernels.add_to(**{"threads": 4, "amount": 1.0, "values": weft.Buffer(np.zeros(4, "f4")), **changes})


def test_an_integer_is_never_rounded_or_wrapped(kernels):
    for fault in (1.0, -1, 2**32, np.int64(-1)):
        with pytest.raises(weft.InputError, match="fault is"):
            kernels.wrong(threads=1, fault=fault, far=0, values=np.ones(2, "i4"))


@pytest.mark.parametrize(
    ("fault", "message"),
    list(
        enumerate(
            ["outside a binding of 2", r"kernels.hpp:\d+.*index", "size", r"kernels.hpp:\d+.*divisor", "fault != 4"]
        )
    ),
)
def test_a_wrong_kernel_does_not_crash_the_host(kernels, fault, message):
    with pytest.raises(weft.Error, match=message):
        kernels.wrong(threads=1, fault=fault, far=-(10**9), values=np.zeros(2, "i4"))


def test_a_kernel_with_no_guard_spoils_no_memory(kernels):
    memory = np.ones(128, "f4")
    with pytest.raises(weft.Error, match="outside"):
        kernels.spin(threads=70, amount=5, values=memory[:70])
    assert (memory[70:] == 1).all()


def test_operators_predicates_and_comparators(device):
    compiled = weft.compile(HERE / "operators.hpp")
    maps = weft.Buffer(np.array([(2, 3), (5, 1), (-1, 2)], compiled.Affine), device=device)
    assert weft.reduce(maps, op=compiled.composition).item().tolist() == (-10, -14)
    assert weft.segmented_reduce(np.array([0, 0], "u4"), maps, op=compiled.composition).item().tolist() == (1, 0)
    assert weft.compact(np.arange(6, dtype="i4"), compiled.odd, device=device).numpy().tolist() == [1, 3, 5]
    weft.sort(maps, compiled.by_shift)
    assert maps.numpy()["scale"].tolist() == [5, -1, 2]
    with pytest.raises(weft.InputError, match="must hold int32"):
        weft.compact(maps, compiled.odd)


@pytest.mark.parametrize("value", ["unknown_name", "*new int"])
def test_an_error_names_the_users_line(value):
    with pytest.raises(weft.InputError, match=r"^<source>:3:\d+: error"):
        weft.compile(source=SET.replace("VALUE", value))
    Path("my kernel.hpp").write_text("\n" + SET.replace("VALUE", value))
    with pytest.raises(weft.InputError, match=r"my kernel.hpp:4:\d+: error"):
        weft.compile("my kernel.hpp")


def test_the_cache_goes_by_content(monkeypatch):
    Path("a b#.hpp").write_text("#define VALUE (BASE + 1)\n")
    Path("set.hpp").write_text('#include "a b#.hpp"\n' + SET)
    first = weft.compile("set.hpp", defines={"BASE": 10})
    assert value_of(first, "host") == 11
    stale = weft.compile("set.hpp", defines={"BASE": 20})
    Path("a b#.hpp").write_text("#define VALUE (BASE + 2)\n")
    assert (value_of(weft.compile("set.hpp", defines={"BASE": 10}), "host"), value_of(first, "host")) == (12, 11)
    with pytest.raises(weft.Error, match=r"has changed since weft\.compile"):
        value_of(stale, "host")
    monkeypatch.delattr(subprocess, "run")
    Path("a b#.hpp").write_text("#define VALUE (BASE + 1)\n")
    assert value_of(weft.compile("set.hpp", defines={"BASE": 10}), "host") == 11


def test_a_gpu_needs_no_compiler_and_the_host_says_what_it_lacks(monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    compiled = weft.compile(source=SET, defines={"VALUE": 5})
    assert value_of(compiled) == 5
    with pytest.raises(weft.Error, match=r"there is no no-such-compiler: install g\+\+"):
        value_of(compiled, "host")


def test_a_header_may_also_have_what_only_cpp_can_call():
    source = (
        SET
        + """
        struct Canvas { weft::MutTexture2D<float> image; };
        inline void mark(Canvas res, weft::Invocation) { res.image.store({0, 0}, 1); }
        inline constexpr weft::Compute<mark, 1> mark_texel;
        struct Points { weft::PerVertex<weft::vec4f> places; };
        inline weft::vec4f place(Points res) { return *res.places; }
        inline constexpr weft::Render<place> draw_points;
    """
    )
    compiled = weft.compile(source=source, defines={"VALUE": 6})
    assert value_of(compiled, "host") == 6
    for name in ("mark_texel", "draw_points"):
        with pytest.raises(AttributeError, match=r"call it from C\+\+"):
            getattr(compiled, name)
