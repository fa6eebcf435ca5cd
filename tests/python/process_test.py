"""Signals, threads, forks and exits. Most tests have a process of their own, which a crash would end."""

import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

import weft
from support import ball_over_ground, endless_run, in_new_process, python_command, rod
from weft import fdtd, rigid

pytestmark = pytest.mark.filterwarnings("ignore::weft.SceneWarning")


def after_ctrl_c(set_up, call, afterwards):
    code = f"{set_up}\nprint(flush=True)\ntry:\n {call}\n"
    code += f"except KeyboardInterrupt as stop:\n print(flush=True)\n {afterwards}"
    with subprocess.Popen(python_command(code), stdout=subprocess.PIPE, text=True) as process:
        watchdog = threading.Timer(100, process.kill)
        watchdog.start()
        process.stdout.readline()
        time.sleep(1.5)
        process.send_signal(signal.SIGINT)
        process.stdout.readline()
        said = process.stdout.read()
        watchdog.cancel()
    assert process.returncode == 0
    return said.strip()


def test_ctrl_c_keeps_a_runs_results():
    afterwards = (
        "r = stop.results; r.save('out'); print(r.is_finished, r.summary['steps'] > 0, r['rod']['frequency_hz'].size)"
    )
    assert (
        after_ctrl_c(
            "", "endless_run().run()", afterwards + "; import os; print(os.path.exists('out/rod.partial.csv'))"
        )
        == "False True 5\nTrue"
    )


def test_ctrl_c_keeps_the_finished_runs_of_a_sweep():
    afterwards = "print([each.is_finished for each in weft.interrupted_results()])"
    assert after_ctrl_c("", "weft.run_all([rod(), endless_run(), rod()])", afterwards) == "[True, False]"


@pytest.mark.parametrize("make", ["rigid.World(ball_over_ground())", "fdtd.Simulation(endless_run())"])
def test_ctrl_c_leaves_what_is_stepped_by_hand_whole(make):
    afterwards = "before = live.steps; live.step(); print(before > 0, live.steps - before)"
    assert after_ctrl_c(f"live = {make}", "live.step(10**9)", afterwards) == "True 1"


def test_ctrl_c_stops_a_picture_and_frees_its_world():
    call = "world.render(size=(1000, 1000), samples=4096)"
    afterwards = "print(world.render(size=(4, 2)).shape)"
    assert after_ctrl_c("world = rigid.World(ball_over_ground())", call, afterwards) == "(2, 4, 3)"


def test_ctrl_c_stops_a_kernel_on_the_host():
    set_up = "k = weft.compile(HERE / 'kernels.hpp'); a = np.zeros(2**24, 'f4'); k.spin(threads=64, amount=1, values=a)"
    assert after_ctrl_c(set_up, "k.spin(threads=len(a), amount=1e6, values=a)", "print(a[64] > 0, a[-1])") == "True 0.0"


def test_it_may_be_imported_before_other_libraries_of_cpp():
    pytest.importorskip("matplotlib")
    subprocess.run([sys.executable, "-c", "import weft, matplotlib.pyplot"], check=True)


def test_other_threads_run_during_a_long_call():
    scene, ticks = endless_run(duration="100 fs"), 0
    run = threading.Thread(target=scene.run)
    run.start()
    while run.is_alive():
        ticks += 1
        time.sleep(0.001)
    assert ticks > 20


def test_threads_share_a_device_and_a_world(device):
    world, sums = rigid.World(ball_over_ground()), []

    def work():
        for _ in range(25):
            world.step()
            sums.append(weft.reduce(weft.iota(100, device=device)).item())

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (world.steps, sums) == (100, [4950] * 100)


def test_a_closed_device_is_an_error_and_results_outlive_it(device):
    with weft.Device(device, index=7) as own:
        buffer, results = weft.Buffer(np.ones(4, "f4"), device=own), rod().run(own)
        simulation = fdtd.Simulation(rod(), own)
    for use in (buffer.numpy, lambda: weft.sort(buffer), simulation.step, own.wait, lambda: rod().run(own)):
        with pytest.raises(weft.Error, match="closed"):
            use()
    own.close()
    assert results.save("out")
    assert weft.reduce(np.ones(4, "f4"), device=weft.Device(device, index=7)).item() == 4


def test_a_child_of_fork_gets_errors_and_a_host_of_its_own(device):
    said = in_new_process(f"""
        import os, threading, warnings; warnings.simplefilter("ignore")
        buffer, world = weft.Buffer(np.ones(4, "f4"), device={device!r}), rigid.World(ball_over_ground())
        threading.Thread(target=world.step, args=[10**9], daemon=True).start()
        threading.Thread(target=endless_run().run, daemon=True).start()
        if os.fork() == 0:
            for use in (buffer.read, lambda: weft.sort(buffer), world.step, lambda: world.positions):
                try:
                    use()
                except weft.Error as error:
                    print("forked" in str(error))
            print(rod().run().is_finished)
        else:
            print(os.wait()[1])
    """)
    assert said.split() == ["True"] * 5 + ["0"]


def test_no_child_inherits_a_lock_from_threads_that_are_starting_work():
    said = in_new_process("""
        import os, signal, threading, time, warnings; warnings.simplefilter("ignore")
        def start_for_ever(start):
            while True:
                start()
        for start in (lambda: rigid.World(ball_over_ground()).step(), lambda: rod().run(), endless_run().run):
            threading.Thread(target=start_for_ever, args=[start], daemon=True).start()
        for _ in range(40):
            if os.fork() == 0:
                signal.alarm(60)
                os._exit(0 if rod().run().is_finished else 1)
            time.sleep(0.001)
        print({os.wait()[1] for _ in range(40)})
    """)
    assert said.strip() == "{0}"


def test_the_interpreter_exits_with_work_in_flight(device):
    said = in_new_process(f"""
        import atexit, threading, time
        def sort_for_ever():
            keys = weft.Buffer(np.zeros(10**5, "u4"), device={device!r})
            while True:
                weft.sort(keys)
        for work in (sort_for_ever, endless_run().run, lambda: rigid.World(ball_over_ground()).step(10**9)):
            threading.Thread(target=work, daemon=True).start()
        time.sleep(1)
        kept = weft.iota(10**6, device={device!r})
        atexit.register(lambda: print(kept.numpy()[-1]))
    """)
    assert said == "999999\n"
