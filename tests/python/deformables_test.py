import numpy as np
import pytest

import weft
from support import ball_over_ground
from weft import deformable, rigid


def sheet(**keys):
    return deformable.Cloth(name="sheet", size=(1, 0.5), resolution=(5, 3), position=(3, 2, 0)).replace(**keys)


def all_three(**keys):
    return deformable.Scene(
        cloths=[sheet(pins=[deformable.Pin(x=2.5)], density="150 g/m2")],
        soft_bodies=[deformable.SoftBody(shape=rigid.Box(size=0.2), cell=0.1, position=(6, 2, 0))],
        fluids=[deformable.Fluid(name="water", shape=rigid.Box(size=0.2), spacing=0.05, position=(9, 2, 0))],
    ).replace(**keys)


def test_a_world_has_the_vertices_of_a_run():
    scene = all_three(duration=0.1, output={"vertices": "v.csv"})
    table = scene.run()["vertices"]
    world = deformable.World(scene)
    world.step(6)
    assert [(each.name, each.kind) for each in world.deformables] == [
        ("sheet", "cloth"),
        ("soft_body_0", "soft_body"),
        ("water", "fluid"),
    ]
    np.testing.assert_array_equal(world.vertices()["y"], table["y"])
    np.testing.assert_array_equal(world.deformable("water").velocities[:, 1], table["vy"][table["name"] == "water"])
    cloth, body, water = (each.read() for each in world.deformables)
    assert (cloth.triangles.shape, body.tetrahedra.shape, water.triangles.shape) == ((16, 3), (40, 4), (0, 3))
    assert (water.indices.tolist(), water.pressures.shape) == (list(range(64)), (64,))
    assert cloth.positions[0].tolist() == [2.5, 2, -0.25]
    assert not cloth.positions.flags.writeable


def test_a_scene_is_saved_and_loaded_with_its_arrays():
    triangle = deformable.Cloth(vertices=np.eye(3), triangles=np.array([[0, 1, 2]]))
    tap = deformable.Emitter(position=(0, 9, 0), velocity=(1, 0, 0), radius="5 cm")
    scene = all_three(duration=0.1)
    scene.cloths.append(triangle)
    scene.fluids[0].emitters.append(tap)
    scene.save("three.toml")
    loaded = weft.load("three.toml")
    assert isinstance(loaded.fluids[0].emitters[0], deformable.Emitter)
    assert isinstance(loaded.soft_bodies[0].shape, rigid.Box)
    np.testing.assert_array_equal(deformable.World(loaded).deformable("cloth_1").positions, np.eye(3))


def test_a_cloth_joins_a_world_of_bodies_and_leaves_it():
    world = rigid.World(ball_over_ground())
    before = world.snapshot()
    with pytest.raises(weft.InputError, match=r"deformables_test\.py:\d+.*tetrahedra"):
        world.add(deformable.SoftBody(shape=rigid.Sphere(radius=1), cell=1e-4))
    assert world.deformables == []
    world.add(
        rigid.Body(name="hook", motion="kinematic", position=(0, 9, 0), velocity=(0, 1, 0), shape=rigid.Box(size=1))
    )
    cloth = world.add(sheet(pins=[{"x": 2.5, "body": "hook"}]))
    with pytest.raises(weft.InputError, match="has already"):
        world.add(sheet())
    world.step(3)
    middle = world.snapshot()
    world.step(3)
    end = cloth.positions
    assert end[0, 1] == pytest.approx(2.1, abs=1e-3)

    other = rigid.World(ball_over_ground())
    other.restore(middle)
    other.step(3)
    np.testing.assert_array_equal(other.deformable("sheet").positions, end)
    other.restore(before)
    assert other.deformables == []

    world.remove("sheet")
    with pytest.raises(weft.InputError, match="stale"):
        cloth.read()
    with pytest.raises(weft.InputError, match="there is no cloth, soft body or fluid 'sheet'"):
        world.deformable("sheet")
