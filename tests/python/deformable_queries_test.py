import pytest

from weft import deformable, rigid


def test_queries_name_the_cloth_or_the_fluid_that_they_meet() -> None:
    scene = rigid.Scene(
        bodies=[rigid.Body(shape=rigid.Sphere(radius=0.2))],
        cloths=[deformable.Cloth(name="sheet", size=(1, 1), resolution=(2, 2), position=(0, 2, 0))],
        fluids=[
            deformable.Fluid(
                name="drop", shape=rigid.Box(size=(0.1,) * 3), position=(0, 1, 0), spacing=0.1, groups="wet"
            )
        ],
    )
    world = rigid.World(scene, device="host")
    hits = world.cast([(0.1, 3, 0.2), (0, 1.5, 0), (0, 0.5, 0), (9, 9, 9)], (0, -4, 0))
    assert [world.deformables[row].name for row in hits.deformables[:2]] == ["sheet", "drop"]
    assert hits.deformables[2:].tolist() == [-1, -1]
    assert hits.bodies.tolist() == [-1, -1, 0, -1]
    assert hits.particles.tolist() == [-1, 0, -1, -1]
    assert hits.triangles[0] in (0, 1)
    assert hits.points[0] == pytest.approx((0.1, 2, 0.2))
    assert world.cast((0, 1.5, 0), (0, -4, 0), groups="default").bodies.tolist() == [0]
    assert world.sweep(rigid.Sphere(radius=0.5), (0, 3, 0), (0, -1, 0)).fractions == pytest.approx([0.5], abs=1e-3)
    assert world.overlap_deformables(rigid.Sphere(radius=0.6), [(0, 1.5, 0), (0, 0, 0)]) == [[0, 1], []]
    world.remove("sheet")
    assert world.cast((0, 3, 0), (0, -4, 0)).deformables.tolist() == [0]
