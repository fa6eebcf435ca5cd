"""Characters and vehicles in a world that is stepped by hand."""

import re

import numpy as np
import pytest

import weft
from support import ROOT, in_new_process
from weft import rigid

WHEELS = [
    rigid.Wheel(position=(x, -0.1, z), radius=0.3, travel=0.25, stiffness=30e3, steers=x > 0)
    for x in (1.25, -1.25)
    for z in (-0.8, 0.8)
]


def chassis(name, z):
    return rigid.Body(name=name, shape=rigid.Box(size=(4, 0.4, 1.7)), mass=1200, position=(0, 0.5519, z))


def street():
    scene = rigid.Scene(
        bodies=[rigid.Body(name="floor", motion="static", shape=rigid.Plane()), chassis("car", 0)],
        characters=[rigid.Character(name="ann", position=(0, 0, 5)), rigid.Character(name="bob", position=(0, 0, 7))],
        vehicles=[rigid.Vehicle(name="taxi", body="car", wheels=WHEELS)],
    )
    return rigid.World(scene, "host")


def test_characters_walk_and_jump():
    world = street()
    ann = world.character("ann")
    world.walk([(1, 0, 0), (2, 0, 0)])
    world.step(60)
    assert world.character_names == ["ann", "bob"]
    assert world.character(1).position == pytest.approx((2, 0, 7), abs=1e-3)
    assert ann.is_grounded
    assert ann.ground == world.body("floor")
    assert ann.ground_normal == pytest.approx((0, 1, 0))
    ann.walk((0, 0, 0))
    ann.jump(5)
    world.step(30)
    assert ann.position == pytest.approx((1, 1.274, 5), abs=0.01)
    assert ann.ground is None


def test_a_vehicle_drives_and_tells_of_its_wheels():
    world = street()
    taxi = world.vehicle("taxi")
    assert taxi == world.vehicle("car") == world.body("car")
    world.step(10)
    assert taxi.wheels.loads == pytest.approx(np.full(4, 1200 * 9.81 / 4), rel=1e-3)
    taxi.drive(throttle=-0.5, steer=0.1)
    world.step(60)
    assert (taxi.gear, taxi.speed < -2, taxi.engine_speed > 0) == (-1, True, True)
    assert taxi.wheels.steers[0] > 0.1 > taxi.wheels.steers[1]
    world.drive(brake=[1])
    world.step(120)
    assert taxi.speed == pytest.approx(0, abs=0.01)


def test_they_are_added_removed_and_restored():
    world = street()
    before = world.snapshot()
    world.add(chassis("van", -5))
    van = world.add(rigid.Vehicle(body="van", wheels=WHEELS))
    cat = world.add(rigid.Character(name="cat", height=0.6, position=(0, 0, 9), velocity=(1, 0, 0)))
    world.remove("ann")
    van.drive(throttle=1)
    world.step(30)
    assert (world.character_names, world.vehicle_names) == (["bob", "cat"], ["car", "van"])
    assert van.speed > 1
    assert cat.position[0] == pytest.approx(0.5, abs=1e-3)
    van.remove_wheels()
    assert "van.wheel_0" not in world.names
    world.restore(before)
    assert (world.character_names, world.vehicle_names) == (["ann", "bob"], ["car"])


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda world: world.character("car"), "no character 'car'"),
        (lambda world: world.vehicle("tax"), "no vehicle 'tax'"),
        (lambda world: world.vehicle(0).drive(steer=20), "radians"),
        (lambda world: world.drive(throttle=[1, 1]), "shape"),
        (lambda world: world.drive(throttle="full"), "real numbers"),
        (lambda world: world.drive(gear=9), "from -1 to 5"),
        (lambda world: world.character(0).jump(-1), "speed is -1"),
        (lambda world: world.walk((np.nan, 0, 0)), "not finite"),
        (lambda world: world.add(rigid.Character(name="bob")), "already"),
        (lambda world: world.add(rigid.Vehicle(body="car", wheels=WHEELS)), "another vehicle"),
    ],
)
def test_mistakes_are_refused(call, words):
    with pytest.raises(weft.InputError, match=words):
        call(street())


@pytest.mark.parametrize("name", ["characters", "vehicles"])
def test_the_manual_prints_what_it_says(name):
    page = (ROOT / "docs" / f"{name}.md").read_text()
    said = in_new_process("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)))
    assert said.splitlines() == re.findall(r"^print\(.*\) +# (.*)", page, re.MULTILINE)
