import copy
import json
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import weft
from support import ROOT, ball_over_ground, command, files_in, rod
from weft import effects, fdtd, rigid

pytestmark = pytest.mark.filterwarnings("ignore::weft.SceneWarning")

TETRAHEDRON = {
    "vertices": np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1.0]]),
    "triangles": np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]),
}


def assert_the_command_agrees(scene, name="saved.toml", traces=1):
    results = scene.run(traces=traces)
    assert not Path("from_python").exists()
    results.save("from_python")
    scene.save(Path("elsewhere", name))
    command("run", Path("elsewhere", name), "--out", "from_command", "-n", traces)
    assert files_in("from_python") == files_in("from_command") != {}
    return results


def test_a_run_writes_nothing_and_saves_what_the_command_would():
    scene = rod(output={"geometry": "geometry.png"})
    scene.monitors.append(fdtd.Snapshots(name="movie", component="Ez", every="20 fs", formats=["npy", "gif"]))
    scene.run()
    assert list(Path().iterdir()) == []
    results = assert_the_command_agrees(scene)
    table = np.genfromtxt("from_command/rod.csv", delimiter=",", names=True)
    assert list(results["rod"]) == list(table.dtype.names)
    np.testing.assert_allclose(results["rod"]["scattering_m"], table["scattering_m"], rtol=1e-8)
    np.testing.assert_array_equal(results["movie"]["Ez"], np.load("from_command/movie.npy"))
    assert results["rod"].units["scattering_m"] == "m"
    np.testing.assert_allclose(results["movie"]["x_m"][[0, -1]], [25e-9, 1975e-9])


def test_arrays_stand_for_files():
    permittivity = 1 + np.arange(12).reshape(3, 4) / 4
    np.save("map.npy", permittivity)
    times = np.linspace(0, 40e-15, 81)
    wave = fdtd.Samples(times=times, values=np.sin(times * 1e15) * np.hanning(81))

    def scene_with(data):
        source = fdtd.Point(component="Ez", position=(0.4e-6, 0.6e-6), waveform=wave)
        return rod(shapes=[fdtd.Map(permittivity=data)], sources=[source], monitors=rod().monitors[1:])

    wanted = scene_with("map.npy").run()["probe"]["Ez"]
    for data in (permittivity.tolist(), np.asfortranarray(permittivity), permittivity.astype(">f4"), Path("map.npy")):
        np.testing.assert_array_equal(scene_with(data).run()["probe"]["Ez"], wanted)
    assert not np.array_equal(scene_with(permittivity.T).run()["probe"]["Ez"], wanted)
    np.testing.assert_array_equal(assert_the_command_agrees(scene_with(permittivity))["probe"]["Ez"], wanted)


def test_a_mesh_of_arrays_is_that_of_a_file():
    lines = [f"v {x} {y} {z}" for x, y, z in TETRAHEDRON["vertices"]]
    Path("solid.obj").write_text("\n".join(lines + [f"f {a} {b} {c}" for a, b, c in TETRAHEDRON["triangles"] + 1]))

    def probe(**data):
        mesh = fdtd.Mesh(
            scale="10 mm", position=["4 mm"] * 3, material=fdtd.Material(index=3 + 0.1j, frequency=1e10), **data
        )
        source = fdtd.Point(component="Ez", position=["3 mm"] * 3, waveform=fdtd.Ricker(frequency=1e10))
        monitor = fdtd.Probe(name="p", component="Ez", position=["7 mm"] * 3)
        return fdtd.Scene(
            size=["16 mm"] * 3, cell="1 mm", duration="0.2 ns", shapes=[mesh], sources=[source], monitors=[monitor]
        )

    wanted = probe(file="solid.obj").run()["p"]["Ez"]
    np.testing.assert_array_equal(assert_the_command_agrees(probe(**TETRAHEDRON))["p"]["Ez"], wanted)
    scene = ball_over_ground()
    scene.bodies.append(rigid.Body(name="rock", shape=rigid.Mesh(**TETRAHEDRON), position=(3, 1, 0), density=600))
    assert rigid.World(scene).body("rock").mass == pytest.approx(100, rel=1e-3)


def test_bodies_and_effects_save_every_output():
    sparks = effects.Effect(
        name="=sparks",
        spawn=effects.Spawner(rate=200),
        emit=effects.Mesh(**TETRAHEDRON),
        init={"velocity": (0, 3, 0), "lifetime": "2 s"},
        update=[effects.Accelerate(value=np.array([0, -9.81, 0]))],
    )
    output = rigid.Output(
        bodies="b.csv", trajectory="t.csv", joints="j.csv", events="e.csv", particles=["p.csv", "p.pvd"],
        picture="end.png", animation=["a.gif", "a.glb"], frame_rate=5,
    )  # fmt: skip
    scene = ball_over_ground(duration=1.2, effects=[sparks], output=output, picture={"size": (32, 24), "samples": 1})
    scene.bodies[1].report_contacts = True
    scene.joints.append(rigid.Slider(bodies=["ball"], axis="y"))
    results = assert_the_command_agrees(scene)
    assert results["trajectory"].where(name="ball", time=0.5)["y"] == pytest.approx(5 - 9.81 / 8, abs=0.01)
    assert results["events"]["event"].tolist() == ["contact_began"]
    assert set(results["particles"]["effect"]) == {"=sparks"}
    assert results["particles"]["id"].dtype == np.int64
    assert results["picture"]["pixels"].shape == (24, 32, 3)


@pytest.mark.parametrize("file", sorted(ROOT.glob("examples/*/*.toml")), ids=lambda file: file.name)
def test_every_example_loads_and_saves_as_the_command_writes_it(file):
    if file.name == "large_grid.toml":
        pytest.skip("the command's check needs more memory than a test has")
    weft.load(file).save("from_python.toml")
    command("check", file, "--write", "from_command.toml")
    assert Path("from_python.toml").read_text() == Path("from_command.toml").read_text()


def test_a_loaded_scene_can_be_changed_and_keeps_its_lines():
    scene = weft.load(ROOT / "examples/fdtd/ring_resonator.toml", ["fdtd.cell=50nm"])
    assert (scene.cell, scene.decay, scene.pml_cells) == ("50nm", 1e-3, 10)
    assert isinstance(scene.shapes[0], fdtd.Cylinder)
    assert scene.sources[0].from_ == ["0.2 um", "0.8 um"]
    scene.shapes[0].material = "silicone"
    with pytest.raises(
        weft.InputError,
        match=r"ring_resonator.toml:\d+, changed at scenes_test.py:\d+ \(shapes\[0\]\).*Did you mean 'silicon'",
    ):
        scene.check()


def test_a_gltf_file_loads_as_a_scene_that_imports_it():
    shapes = {"KHR_implicit_shapes": {"shapes": [{"type": "sphere", "sphere": {"radius": 1}}]}}
    body = {"KHR_physics_rigid_bodies": {"motion": {}, "collider": {"geometry": {"shape": 0}}}}
    nodes = [{"name": "ball", "extensions": body}]
    document = {"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": nodes, "extensions": shapes}
    Path("ball.gltf").write_text(json.dumps({**document, "extensionsUsed": [*shapes, *body]}))
    scene = weft.load("ball.gltf", ["run.duration=1", "picture.size=[8, 8]"])
    assert scene.import_ == str(Path("ball.gltf").absolute())
    assert assert_the_command_agrees(scene)["bodies"].where(name="ball")["vy"] == pytest.approx(-9.81, rel=1e-3)


def test_a_gprmax_model_runs_scans_and_saves():
    Path("model.in").write_text(
        "#domain: 0.1 0.1 0.004\n#dx_dy_dz: 0.004 0.004 0.004\n#time_window: 1e-9\n#pml_cells: 4\n"
        "#include_file: parts.in\n"
    )
    Path("parts.in").write_text(
        "#waveform: ricker 1 3e9 w\n#hertzian_dipole: z 0.032 0.06 0 w\n#rx: 0.048 0.06 0\n#rx_steps: 0.004 0 0\n"
        "#snapshot: 0 0 0 0.1 0.1 0.004 0.004 0.004 0.004 5e-10 half\n"
    )
    model = weft.load("model.in", ["time_window=8e-10"])
    scan = assert_the_command_agrees(model, "model.in", traces=3)
    single = model.run()
    np.testing.assert_array_equal(scan["rx1"]["Ez"][:, 0], single["rx1"]["Ez"])
    assert scan["rx1"]["Ez"].shape == (len(scan["rx1"]["time_s"]), 3)
    assert single["half"]["Ez"].shape == scan["half.trace3"]["Ez"].shape == (1, 25, 25)
    with pytest.raises(weft.InputError, match=r"must end in \.in"):
        model.save("model.toml")


def test_a_scene_scans():
    scene = rod(rx_steps=(0, "100 nm"))
    scan = assert_the_command_agrees(scene, traces=2)
    scene.monitors[1].position = (1.4e-6, 1.1e-6)
    np.testing.assert_allclose(scan["probe"]["Ez"][:, 1], scene.run()["probe"]["Ez"], atol=1e-6)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: fdtd.Cylinder(radus=1, material="pec"), "unknown key 'radus' in Cylinder. Did you mean 'radius'"),
        (lambda: fdtd.Cylinder(material="pec"), "Cylinder needs the key 'radius'"),
        (lambda: fdtd.Material(2), "takes its keys by name"),
        (lambda: fdtd.Scene(size=(1, 1), cell="1 ns"), "'cell' is '1 ns', which is not a length"),
        (lambda: fdtd.Scene(size=(1, np.nan), cell=1), "must be a length, not nan"),
        (lambda: fdtd.Scene(size=(1, 1), cell=1, boundary={"xx": "pec"}), r"\(boundary\): unknown key 'xx'"),
        (lambda: fdtd.Scene(size={1, 2}, cell=1), "size is {1, 2}, which no key"),
        (lambda: fdtd.Scene(size=(1, 1), cell=10**400), "too large"),
        (lambda: fdtd.Scene(size=(1, 1), cell=1, shapes=[fdtd.Probe(name="a", position=(0, 0))]), "'type' is 'probe'"),
        (lambda: rod(duration=None).run(), "needs the key 'run'|no end"),
        (lambda: rod(shapes=[fdtd.Map(permittivity=np.ones((2, 2), complex))]).run(), r"shapes\[0\].*'<c16'"),
        (lambda: rod(shapes=[fdtd.Map(permittivity=[[1, 2], [3]])]).run(), "has 1 values, and must have 2"),
        (
            lambda: rod(shapes=[fdtd.Mesh(material="pec", vertices=np.eye(3), triangles=[[0, 1, 3]])]).run(),
            "3 in row 0",
        ),
        (
            lambda: rod(shapes=[fdtd.Mesh(material="pec", vertices=np.eye(2), triangles=[[0, 1, 1]])]).run(),
            "rows of three",
        ),
        (lambda: rod(shapes=[fdtd.Sphere(material="pec", center=(0, 0), radius=-1)]).run(), r"shapes\[0\].*radius"),
    ],
)
def test_bad_input_names_its_line_and_its_cause(make, message):
    with pytest.raises(weft.InputError, match=message) as caught:
        make()
    assert isinstance(caught.value, ValueError)
    assert re.match(r"(scenes_test|support)\.py:\d+", str(caught.value))


def test_another_librarys_units_are_not_dropped():
    class Length(np.ndarray):
        unit = "nm"

    with pytest.raises(weft.InputError, match="unit of another library"):
        rod(size=np.array([2000.0, 2000]).view(Length)).run()


def test_a_list_that_holds_itself_is_refused():
    loop = []
    loop.append(loop)
    with pytest.raises(weft.InputError, match="nested without end"):
        fdtd.Scene(size=loop, cell=1)


def test_sheet_is_a_shape_and_a_source():
    source = fdtd.Sheet(component="Ez", x="0.2 um", waveform=fdtd.Ricker(frequency=2e14))
    probe = rod(sources=[source], monitors=rod().monitors[1:], boundary={"y": "periodic"}, shapes=[])
    assert abs(probe.run()["probe"]["Ez"]).max() > 100
    assert abs(probe.replace(shapes=[fdtd.Sheet(x="1 um", material="pec")]).run()["probe"]["Ez"]).max() == 0


def test_copies_do_not_share_their_lists():
    scene = rod()
    for other in (scene.replace(), copy.copy(scene), copy.deepcopy(scene), pickle.loads(pickle.dumps(scene))):
        other.monitors.pop()
        assert (len(scene.monitors), list(other.run())) == (2, ["rod"])


def test_pickled_results_have_their_arrays_and_their_files():
    results = rod().run()
    again = pickle.loads(pickle.dumps(results))
    np.testing.assert_array_equal(again["rod"]["scattering_m"], results["rod"]["scattering_m"])
    results.save("a")
    again.save("b")
    assert files_in("a") == files_in("b")


def test_saving_keeps_the_users_files_and_other_results():
    Path("out").mkdir()
    Path("out/rod.csv").write_text("mine")
    with pytest.warns(weft.SceneWarning, match="rod.old.csv"):
        rod().run().save("out")
    rod(monitors=rod().monitors[:1]).run().save("out")
    assert Path("out/rod.old.csv").read_text() == "mine"
    assert Path("out/probe.csv").exists()


def test_a_warning_points_at_the_users_line():
    with pytest.warns(weft.SceneWarning, match="'pml_cells' is for a PML") as caught:
        rod(
            boundary="periodic",
            pml_cells=5,
            sources=[fdtd.Point(component="Ez", position=(0, 0), waveform=fdtd.Ricker(frequency=2e14))],
            monitors=[],
        ).run()
    assert caught[0].filename == __file__


@pytest.mark.skipif(shutil.which("mypy", path=Path(sys.executable).parent) is None, reason="it needs mypy")
def test_the_stubs_catch_a_misspelt_key():
    lines = [
        "import numpy as np",
        "from weft import effects, fdtd, rigid",
        "fdtd.Scene(size=np.ones(2), cell=1, boundary={'x': 'pec'}, shapes=[fdtd.Sheet(x=0, material='pec')]).run()",
        "rigid.Scene(bodies=[rigid.Body(shape=rigid.Box(size=1))], effects=[effects.Effect(spawn={'burst': 3})])",
        "fdtd.Cylinder(radus=1, radius=1, material='pec')",
        "fdtd.Scene(size=(1, 1), cell=1, decai=1e-3)",
        "fdtd.Probe(name='a', position=(0, 0), component='Ew')",
        "rigid.Body(shape=fdtd.Sphere(center=(0, 0), radius=1, material='pec'))",
        "rigid.Hinge(axis='x', motor={'velocty': 1})",
        "fdtd.Material(index=2).indx = 3",
        "fdtd.Scene(size=(1, 1), cell=1).replace(cel=2)",
    ]
    Path("user.py").write_text("\n".join(lines))
    said = subprocess.run([sys.executable, "-m", "mypy", "--strict", "user.py"], capture_output=True, text=True).stdout
    assert {int(line) for line in re.findall(r"user.py:(\d+): error", said)} == set(range(5, 12)), said
