"""One body, or one joint, of a world."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from weft._errors import InputError

if TYPE_CHECKING:
    from weft._world import World

Floats = NDArray[np.float32]

# The columns of what `LiveWorld.read` gives.
POSITION, ROTATION, VELOCITY, ANGULAR_VELOCITY, MASS, IS_ASLEEP = (
    slice(0, 3),
    slice(3, 7),
    slice(7, 10),
    slice(10, 13),
    13,
    14,
)


def rows_of(values: ArrayLike, columns: int, name: str, count: int | None = None) -> Floats:
    """Returns finite floats in rows. With a `count`, one row stands for all."""
    try:
        with np.errstate(over="ignore"):
            given = np.asarray(values)
            array = given.astype(np.float32, casting="same_kind")
    except (TypeError, ValueError):
        raise InputError(f"{name} must be real numbers in SI units") from None
    if (
        array.ndim not in (1, 2)
        or array.shape[-1] != columns
        or (count is not None and array.shape[:-1] not in ((), (count,)))
    ):
        raise InputError(
            f"{name} has the shape {array.shape}, and must have ({columns},) or ({count or 'n'}, {columns})"
        )
    rows = array.reshape(-1, columns)
    if not np.isfinite(rows).all():
        raise InputError(f"{name} is not finite in row {np.argwhere(~np.isfinite(rows))[0][0]}")
    return np.ascontiguousarray(rows if count is None else np.broadcast_to(rows, (count, columns)))


class BodyHandle:
    """A body of a world. Its arrays are read-only copies: assign a whole one to change it."""

    __module__ = "weft.rigid"
    __slots__ = ("_handles", "_world", "name")

    def __init__(self, world: "World", handle: int, name: str) -> None:
        self._world = world
        self._handles = np.array([handle], np.uint64)
        self.name = name

    def _own(self) -> NDArray[np.uint64]:
        if int(self._handles[0]) not in self._world._rows:
            raise InputError(f"the body {self.name!r} is no longer in its world")
        return self._handles

    @property
    def index(self) -> int:
        """Its row in the world's arrays. That changes when an earlier body is removed."""
        return self._world._rows[int(self._own()[0])]

    def _read(self, part: slice | int) -> Any:
        return self._world._read(self._own())[0, part]

    @property
    def position(self) -> Floats:
        return self._read(POSITION)  # type: ignore[no-any-return]

    @position.setter
    def position(self, value: ArrayLike) -> None:
        self._world._write(self._own(), POSITION, value, "position")

    @property
    def rotation(self) -> Floats:
        """A unit quaternion, as x, y, z and w."""
        return self._read(ROTATION)  # type: ignore[no-any-return]

    @rotation.setter
    def rotation(self, value: ArrayLike) -> None:
        self._world._write(self._own(), ROTATION, value, "rotation")

    @property
    def velocity(self) -> Floats:
        """That of its centre of mass."""
        return self._read(VELOCITY)  # type: ignore[no-any-return]

    @velocity.setter
    def velocity(self, value: ArrayLike) -> None:
        self._world._write(self._own(), VELOCITY, value, "velocity")

    @property
    def angular_velocity(self) -> Floats:
        """In radians a second, about the world's axes."""
        return self._read(ANGULAR_VELOCITY)  # type: ignore[no-any-return]

    @angular_velocity.setter
    def angular_velocity(self, value: ArrayLike) -> None:
        self._world._write(self._own(), ANGULAR_VELOCITY, value, "angular_velocity")

    @property
    def mass(self) -> float:
        return float(self._read(MASS))

    @property
    def is_asleep(self) -> bool:
        return bool(self._read(IS_ASLEEP))

    def apply_force(self, force: ArrayLike, point: ArrayLike | None = None) -> None:
        """It acts through the next step only, at a point in the world or else at the centre of mass."""
        self._world._push("forces", self._own(), force, point)

    def apply_torque(self, torque: ArrayLike) -> None:
        """It acts through the next step only."""
        self._world._push("torques", self._own(), torque, None)

    def apply_impulse(self, impulse: ArrayLike, point: ArrayLike | None = None) -> None:
        self._world._push("impulses", self._own(), impulse, point)

    def move_to(self, position: ArrayLike, rotation: ArrayLike | None = None) -> None:
        """Gives a kinematic body the velocities that take it there in the next step. Call this before each step."""
        turn = self.rotation if rotation is None else rotation
        pose = np.hstack([rows_of(position, 3, "position", 1), rows_of(turn, 4, "rotation", 1)])
        self._world._usable().move_to(self._own(), pose)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, BodyHandle) and (other._world, other._handles[0]) == (self._world, self._handles[0])

    def __hash__(self) -> int:
        return int(self._handles[0])

    def __repr__(self) -> str:
        return f"<weft.rigid.BodyHandle {self.name!r}>"


class JointHandle:
    """A joint of a world. Its values are in metres or in radians, and are those of its first free axis."""

    __module__ = "weft.rigid"
    __slots__ = ("_index", "_world", "name")

    def __init__(self, world: "World", index: int, name: str) -> None:
        self._world = world
        self._index = index
        self.name = name

    def _state(self) -> tuple[float, float, float, Floats, Floats, bool]:
        return self._world._usable().joint_state(self._index)

    @property
    def position(self) -> float:
        """It counts from the bodies' poses at the scene's start. That of a distance joint is its length."""
        return self._state()[0]

    @property
    def rate(self) -> float:
        return self._state()[1]

    @property
    def drive_force(self) -> float:
        return self._state()[2]

    @property
    def force(self) -> Floats:
        """This and `torque` are what it did to its last body at the end of the last step."""
        return self._state()[3]

    @property
    def torque(self) -> Floats:
        return self._state()[4]

    @property
    def is_broken(self) -> bool:
        return self._state()[5]

    def drive(
        self,
        *,
        target: float | None = None,
        velocity: float | None = None,
        max_force: float | None = None,
        index: int = 0,
    ) -> None:
        """Gives its motor a `velocity`, or its servo or spring a `target`. What is left out has the scene's value.

        `index` chooses among several drives. A motor or a servo comes before a spring.
        """
        try:
            values = [None if value is None else float(value) for value in (target, velocity, max_force)]
            self._world._usable().set_drive(self._index, index, *values)
        except (TypeError, ValueError) as error:
            raise error if isinstance(error, InputError) else InputError("a drive takes numbers in SI units") from None

    def __repr__(self) -> str:
        return f"<weft.rigid.JointHandle {self.name!r}>"
