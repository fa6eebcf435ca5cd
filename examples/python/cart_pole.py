"""A pole on a cart, which a state-feedback controller balances while the world is stepped by hand.

The pole starts tilted, and is shoved once it stands. The controller can only push the cart along its rail.
"""

import argparse

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

from weft import rigid

GRAVITY = 9.81
CART_MASS = 1.0
POLE_MASS = 0.2
POLE_LENGTH = 1.0
START_TILT = np.radians(12)  # about z, so toward -x
SHOVE_TIME = 4.0
DURATION = 9.0


def make_scene() -> rigid.Scene:
    pivot = np.array([0, 0.3, 0])
    along_pole = np.array([-np.sin(START_TILT), np.cos(START_TILT), 0])
    return rigid.Scene(
        rate=120,
        bodies=[
            rigid.Body(name="ground", motion="static", shape=rigid.Plane()),
            rigid.Body(name="rail", motion="static", shape=rigid.Box(size=(4, 0.15, 0.05)), position=(0, 0.075, 0)),
            rigid.Body(
                name="cart",
                shape=rigid.Box(size=(0.4, 0.14, 0.2)),
                position=(0, 0.23, 0),
                mass=CART_MASS,
                color="#2f6be0",
            ),
            rigid.Body(
                name="pole",
                shape=rigid.Box(size=(0.04, POLE_LENGTH, 0.04)),
                position=pivot + along_pole * POLE_LENGTH / 2,
                rotation=rigid.AxisAndAngle(axis=(0, 0, 1), angle=np.degrees(START_TILT)),
                mass=POLE_MASS,
                color="#e8452c",
            ),
        ],
        joints=[
            rigid.Slider(name="slider", bodies=["rail", "cart"], axis=(1, 0, 0)),
            rigid.Hinge(name="hinge", bodies=["cart", "pole"], anchor=pivot, axis=(0, 0, 1)),
        ],
        camera=rigid.Camera(position=(0.6, 1.2, 3.2), target=(0, 0.65, 0)),
    )


def feedback_gains(poles: list[float]) -> NDArray[np.float64]:
    """Returns the gains on (x, tilt, speed, tilt rate) that give the linearised system these poles."""
    moment = POLE_MASS * POLE_LENGTH / 2
    inverse_mass = np.linalg.inv([[CART_MASS + POLE_MASS, -moment], [-moment, POLE_MASS * POLE_LENGTH**2 / 3]])
    a = np.eye(4, k=2)
    a[2:, 1] = inverse_mass[:, 1] * moment * GRAVITY
    b = np.concatenate([np.zeros(2), inverse_mass[:, 0]])
    # Ackermann's formula
    controllability = np.column_stack([np.linalg.matrix_power(a, k) @ b for k in range(4)])
    characteristic = np.linalg.multi_dot([a - pole * np.eye(4) for pole in poles])
    return np.asarray(np.linalg.solve(controllability, characteristic)[-1], np.float64)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", default="cart_pole.png", metavar="FILE.png", help="where the figure goes")
    args = parser.parse_args()

    world = rigid.World(make_scene())
    cart, pole = world.body("cart"), world.body("pole")
    slider, hinge = world.joint("slider"), world.joint("hinge")
    gains = feedback_gains([-2.5, -3, -4, -5])
    frame = world.render(size=(480, 360), samples=4)

    def state() -> NDArray[np.float64]:
        # A joint's position counts from the pose in which the scene starts.
        return np.array([slider.position, START_TILT + hinge.position, slider.rate, hinge.rate])

    times, tilts = [world.time], [np.degrees(state()[1])]
    while world.time < DURATION:
        if world.steps == round(SHOVE_TIME / world.time_step):
            pole.apply_impulse((0.15, 0, 0))
        cart.apply_force((float(-gains @ state()), 0, 0))
        world.step()
        times.append(world.time)
        tilts.append(np.degrees(state()[1]))
    print(
        f"Final tilt: {tilts[-1]:.3f}° (from {tilts[0]:.0f}°), with the cart {slider.position * 1e3:.1f} mm from home"
    )

    figure, (picture, plot) = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
    picture.imshow(frame)
    picture.set_title("At the start")
    picture.set_axis_off()
    plot.plot(times, tilts)
    plot.axvline(SHOVE_TIME, color="gray", linestyle=":", label="shove")
    plot.set(xlabel="Time (s)", ylabel="Tilt (°)")
    plot.grid(alpha=0.3)
    plot.legend()
    figure.savefig(args.out)


if __name__ == "__main__":
    main()
