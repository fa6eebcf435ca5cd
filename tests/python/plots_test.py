import numpy as np
import pytest

import weft
from support import ROOT, ball_over_ground, in_new_process, rod
from weft import fdtd, rigid

pyplot = pytest.importorskip("matplotlib.pyplot")
pytestmark = pytest.mark.filterwarnings("ignore::weft.SceneWarning")


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


def test_the_geometry_shows_materials_and_marks_where_they_are():
    shapes = [fdtd.Box(x=(0, "0.5 um"), y=("1.5 um", "2 um"), material={"permittivity": 5})]
    axes = rod(shapes=shapes, duration=None).plot().axes[0]
    permittivity = axes.images[0].get_array()
    assert (permittivity[-1, 0], permittivity[0, 0], permittivity[-1, -1]) == (5, 1, 1)
    assert {text.get_text() for text in axes.texts} >= {"rod", "probe"}
    assert axes.get_xlabel() == "x (µm)"
    assert fdtd.Scene(size=(1, 1), cell=0.1).plot().axes


def test_a_3d_scene_is_cut_where_there_is_something_to_see():
    scene = weft.load(ROOT / "examples/fdtd/patch_antenna.toml")
    assert all(axes.images[2].get_array().count() > 0 for axes in scene.plot().axes[:3])
    assert scene.plot(z="40 mm").axes[0].images[2].get_array().count() == 0


def test_a_table_plots_its_own_numbers():
    table = rod().run()["rod"]
    _, axes = pyplot.subplots()
    table.plot("scattering_m", ax=axes, label="mine")
    np.testing.assert_array_equal(axes.lines[0].get_xydata().T, [table["frequency_hz"], table["scattering_m"]])
    assert (axes.get_xlabel(), axes.lines[0].get_label()) == ("frequency (THz)", "mine")


def test_every_kind_of_result_plots_and_shows_itself():
    name = "<b>$\\frac$_"
    box = {"center": (1e-6, 1e-6), "size": (1e-6, 1e-6), "frequencies": 2e14}
    fields = rod(rx_steps=(0, 1e-7))
    fields.monitors += [
        fdtd.FarField(name="far", **box),
        fdtd.FrequencyFields(name="phasors", component=["Ez", "Hy"], **box),
        fdtd.Snapshots(name="line", component="Ez", y=1e-6, every="30 fs"),
        fdtd.Resonances(name="modes", component="Ez", position=(1e-6, 1.1e-6), band=(1e14, 3e14)),
    ]
    output = {"bodies": "b.csv", "trajectory": "t.csv", "joints": "j.csv", "events": "e.csv", "picture": "p.png"}
    motion = ball_over_ground(
        duration=0.1, output=output, picture={"size": (16, 16)}, joints=[rigid.Slider(bodies=["ball"], axis="y")]
    )
    motion.bodies.append(rigid.Body(name=name, shape=rigid.Box(size=1), position=(3, 1, 0)))
    antenna = weft.load(
        ROOT / "examples/fdtd/patch_antenna.toml", ["fdtd.refine=[]", "fdtd.cell=2mm", "run.duration=0.3ns"]
    )
    for results in (fields.run(), rod(rx_steps=(0, 1e-7)).run(traces=2), motion.run(), antenna.run()):
        html = results._repr_html_()
        assert html.count("<img") == len(results.plot()) == len(results)
        assert name not in html
        pyplot.close("all")
    assert "<img" in fields._repr_html_()
    assert "<img" in motion._repr_html_()


def test_a_notebook_gets_a_progress_bar():
    shown = in_new_process("""
        import _thread, IPython.display
        from IPython.core.interactiveshell import InteractiveShell
        shell = InteractiveShell.instance()
        shell.kernel = None
        def publish(data, **_):
            if data["text/html"]:
                print(data["text/html"])
                _thread.interrupt_main()
        shell.display_pub.publish = publish
        try:
            endless_run().run()
        except KeyboardInterrupt:
            pass
    """)
    assert shown.startswith('<progress value="0.')
    assert " left" in shown


def test_modes_and_orders_have_a_curve_each():
    folder = ROOT / "tests/formats/every_type"
    modes = weft.load(folder / "guide.toml").run("host")["modes"].plot()
    assert [line.get_label() for line in modes.axes[0].lines] == ["mode 0", "mode 1"]
    orders = weft.load(folder / "cell.toml").run("host")["orders"].plot()
    assert [line.get_label() for line in orders.axes[0].lines] == ["order -1, 0", "order 0, 0", "order 1, 0"]


def test_a_band_diagram_marks_its_corners():
    scene = weft.load(ROOT / "examples/fdtd/crystal_bands.toml", ["fdtd.cell=100nm", "fdtd.bands.points=3"])
    labels = scene.run("host")["bands"].plot().axes[0].get_xticklabels()
    assert [label.get_text() for label in labels] == ["0, 0", "0.5, 0", "0.5, 0.5", "0, 0"]
