import pickle

import numpy as np
import pytest

import weft
from support import ball_over_ground, rod
from weft import effects, fdtd, rigid


@pytest.mark.filterwarnings("ignore::weft.SceneWarning")
def test_a_simulation_has_the_fields_of_a_run(device):
    scene = rod(duration=None)
    simulation = fdtd.Simulation(scene, device)
    simulation.step(150)
    fields = simulation.fields()
    snapshot = fdtd.Snapshots(name="s", component="Ez", times=simulation.time)
    run = scene.replace(duration=2 * simulation.time, monitors=[*scene.monitors, snapshot]).run(device)
    assert (simulation.steps, fields.components) == (150, ["Ez", "Hx", "Hy"])
    assert abs(fields["Ez"]).max() > 0.01
    np.testing.assert_array_equal(fields["Ez"], run["s"]["Ez"][0])
    np.testing.assert_array_equal(simulation.results()["probe"]["Ez"], run["probe"]["Ez"][:151])
    assert simulation.fields("Ez", y="1 um", stride=2)["Ez"].shape == (20, 1)
    with pytest.raises(weft.InputError, match="Ex"):
        simulation.fields("Ex")


def test_a_world_has_the_bits_of_a_run():
    scene = ball_over_ground(duration=1.5, output={"bodies": "b.csv"})
    world = rigid.World(scene)
    world.step(90)
    assert (world.names, world.time) == (["ground", "ball"], pytest.approx(1.5))
    assert world.positions[1, 1] == scene.run()["bodies"]["y"][0] == pytest.approx(0.5, abs=0.01)


def test_arrays_and_forces_move_bodies():
    world = rigid.World(ball_over_ground(gravity=(0, 0, 0)))
    with pytest.raises(ValueError, match="read-only"):
        world.positions[1] = 0
    world.positions = world.positions + np.array([[0, 0, 0], [1, 0, 0]])
    world.velocities = [[0, 0, 0], [0, 0, 3]]
    for _ in range(60):
        world.apply_forces([[0, 0, 0], [4, 0, 0]])
        world.step()
    np.testing.assert_allclose(world.velocities[1], [2, 0, 3], atol=1e-3)
    np.testing.assert_allclose(world.positions[1], [2, 5, 3], atol=0.01)
    ball = world.body("ball")
    ball.apply_impulse((0, 1, 0), point=ball.position + np.array([0.5, 0, 0]))
    assert ball.angular_velocity[2] == pytest.approx(0.5 / (0.4 * 2 * 0.25), rel=1e-3)
    assert world.masses.tolist() == [np.inf, 2]
    for wrong in (np.zeros((3, 3)), [[0, 0, 0], [np.nan, 0, 0]], "up", np.zeros((2, 3), complex)):
        with pytest.raises(weft.InputError, match="positions"):
            world.positions = wrong


def test_queries_find_bodies():
    world = rigid.World(ball_over_ground())
    hits = world.cast([[0, 9, 0], [3, 9, 0], [3, 9, 0]], [[0, -10, 0], [0, -10, 0], [0, 1, 0]])
    assert hits.bodies.tolist() == [1, 0, -1]
    np.testing.assert_allclose(hits.fractions, [0.35, 0.9, 1], atol=1e-5)
    assert world.cast((0, 9, 0), (0, -10, 0), ignore="ball").bodies.tolist() == [0]
    assert world.sweep(rigid.Box(size=1), (0, 9, 0), (0, -10, 0)).fractions[0] == pytest.approx(0.3, abs=1e-3)
    assert world.overlap(rigid.Sphere(radius=3), [[0, 2.5, 0], [9, 9, 9]]) == [[0, 1], []]
    assert len(world.cast(np.zeros((0, 3)), (0, 1, 0)).bodies) == 0
    with pytest.raises(weft.InputError, match="no body is in the group 'walls'"):
        world.cast((0, 0, 0), (0, 1, 0), groups="walls")


def test_a_snapshot_brings_back_bodies_and_their_handles():
    world = rigid.World(ball_over_ground())
    ball = world.body("ball")
    world.step(10)
    world.snapshot().save("saved.snapshot")
    snapshot = pickle.loads(pickle.dumps(rigid.Snapshot.load("saved.snapshot")))
    world.step(70)
    first = world.positions
    world.remove(ball)
    box = world.add(rigid.Body(name="box", shape=rigid.Box(size=1), position=(0, 1, 0), report_contacts=True))
    world.step(30)
    assert [(event.kind, event.a, event.b) for event in world.take_events()] == [("contact_began", "ground", "box")]
    for use in (lambda: ball.position, lambda: ball.apply_force((1, 0, 0)), lambda: world.remove(ball)):
        with pytest.raises(weft.InputError, match="'ball' is no longer in its world"):
            use()
    world.restore(snapshot)
    world.step(70)
    assert (world.steps, ball.position.tolist()) == (80, first[1].tolist())
    with pytest.raises(weft.InputError, match="no longer"):
        box.move_to((0, 0, 0))
    with pytest.raises(weft.InputError):
        rigid.Snapshot(bytes(snapshot)[:-3])


def test_a_snapshot_brings_back_particles():
    sparks = effects.Effect(spawn={"rate": "100 * (1 + time)"}, init={"velocity": "on_sphere()"})
    world = effects.World(effects.Scene(effects=[sparks]))
    world.step(10)
    snapshot = world.snapshot()
    world.step(10)
    first = world.particles()["x"]
    world.restore(snapshot)
    world.step(10)
    assert (world.steps, len(first)) == (20, 39)
    np.testing.assert_array_equal(world.particles()["x"], first)


def test_a_servo_goes_where_it_is_driven():
    scene = ball_over_ground(joints=[rigid.Hinge(name="axle", bodies=["ball"], axis="z", servo={"target": 0})])
    world = rigid.World(scene)
    world.joint("axle").drive(target=1)
    world.step(60)
    assert world.joint("axle").position == world.joints()["position"][0] == pytest.approx(1, abs=1e-3)
    world.remove("ball")
    assert len(world.joints()["name"]) == 0
    with pytest.raises(weft.InputError):
        world.joint("axle").drive(target=0)


def test_particles_and_frames_are_arrays():
    burst = effects.Effect(
        name="burst", spawn={"burst": 50}, init={"velocity": (2, 0, 0), "lifetime": 9}, look={"size": 1}
    )
    world = effects.World(effects.Scene(effects=[burst]))
    world.step(30)
    np.testing.assert_allclose(world.particles("burst")["x"], np.ones(50), atol=1e-4)
    frame = world.render(effects.Camera(position=(0, 0, 8)), size=(64, 32), samples=1)
    assert (frame.shape, frame.dtype) == ((32, 64, 3), np.uint8)
    assert frame[:, 32:].sum() > 1.2 * frame[:, :32].sum()
