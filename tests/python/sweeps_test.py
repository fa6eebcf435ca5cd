import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import weft
from support import ball_over_ground, python_command, rod
from weft import fdtd

pytestmark = pytest.mark.filterwarnings("ignore::weft.SceneWarning")


def test_each_run_has_the_results_that_it_has_alone(device):
    shape = fdtd.Cylinder(center=(1e-6, 1e-6), radius="r + 50 nm", material={"index": "n"})
    scenes = rod(parameters={"r": "100 nm", "n": 2}, shapes=[shape]).sweep(r=np.array([1e-7, 2e-7]), n=[2, 3])
    assert [scene.parameters for scene in scenes[:2]] == [{"r": 1e-7, "n": 2}, {"r": 1e-7, "n": 3}]
    together = [each["probe"]["Ez"] for each in weft.run_all(scenes, device)]
    assert len({each.tobytes() for each in together}) == 4
    for scene, found in zip(scenes, together, strict=True):
        np.testing.assert_array_equal(found, scene.run(device)["probe"]["Ez"])


def test_kinds_of_scene_mix():
    results = weft.run_all([rod(), ball_over_ground(duration=0.1, output={"bodies": "b.csv"}), rod(cell="40 nm")])
    assert [list(each) for each in results] == [["probe", "rod"], ["bodies"], ["probe", "rod"]]
    assert weft.run_all([]) == []


def test_a_wrong_scene_is_named_before_anything_runs():
    with pytest.raises(weft.InputError, match=r"^scenes\[1\]: .*monitors\[0\]"):
        weft.run_all(
            [rod(cell="2 nm", duration=1e-9), rod(monitors=[fdtd.Probe(name="p", component="Ez", position=(1, 1))])]
        )
    with pytest.raises(weft.InputError, match=r"no parameter 'gpa'\. Did you mean 'gap'"):
        rod(parameters={"gap": 1}).sweep(gpa=[1])


def test_ranks_share_the_scenes():
    launcher = Path(sys.executable).with_name("mpiexec")
    if not launcher.exists():
        pytest.skip("this Python has no MPI")
    code = """
        import warnings; warnings.simplefilter("ignore")
        from mpi4py import MPI
        comm = MPI.COMM_WORLD
        scenes = [rod(cell=cell) for cell in ("50 nm", "40 nm", "100 nm")]
        results = weft.run_all(scenes, comm=comm)
        for scene, found in zip(scenes, results, strict=True):
            assert np.array_equal(found["probe"]["Ez"], scene.run()["probe"]["Ez"])
        results[1 - comm.rank].save(f"rank_{comm.rank}")
        scenes[1].cell = "1 ns"
        try:
            weft.run_all(scenes, comm=comm)
        except weft.InputError as error:
            # The launcher mixes what several ranks print, so one speaks for all.
            said = comm.gather(str(error)[:10])
            if comm.rank == 0:
                print(*said)
    """
    done = subprocess.run([launcher, "-n", "2", *python_command(code)], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout.count("scenes[1]: scenes[1]:")) == (0, 1), done.stdout + done.stderr
    assert Path("rank_0/rod.csv").read_text() != Path("rank_1/rod.csv").read_text()


def test_a_sweep_takes_keys_and_an_error_names_the_change():
    scenes = rod(parameters={"radius": 1}).sweep(cell=["50 nm", "1 ns"], radius=[2, 3])
    assert [(each.cell, each.parameters["radius"]) for each in scenes[1:3]] == [("50 nm", 3), ("1 ns", 2)]
    with pytest.raises(weft.InputError, match=r"support.py:\d+, changed at sweeps_test.py:\d+"):
        scenes[2].check()


def test_rows_are_picked_only_near_a_value():
    table = rod().run("cpu")["rod"]
    assert table.where(frequency_hz=1.6e14)["frequency_hz"] == [1.5e14]
    with pytest.raises(weft.InputError, match="no row has a frequency_hz near 150"):
        table.where(frequency_hz=150)
