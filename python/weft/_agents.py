"""One character, or one vehicle, of a world."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from weft._device import whole_number
from weft._errors import InputError
from weft._handles import BodyHandle, Floats, rows_of

if TYPE_CHECKING:
    from weft._world import World

Gear = int | Literal["automatic", "neutral", "reverse"]

_NAMED_GEARS = {"automatic": None, "neutral": 0, "reverse": -1}
_MOST_GEARS = 16
_MOST_STEER = np.float32(np.radians(80))


def _column(values: ArrayLike, name: str, count: int, least: float, most: float) -> Floats:
    """Returns one number for each of `count` rows. A single one stands for all."""
    column = rows_of(np.expand_dims(np.asarray(values, object), -1).tolist(), 1, name, count)
    outside = column[(column < least) | (column > most)]
    if outside.size:
        raise InputError(f"{name} is {outside[0]:g}, and must be from {least:.4g} to {most:.4g}")
    return column


def drive_vehicles(
    world: "World", handles: NDArray[np.uint64], throttle: ArrayLike, brake: ArrayLike, steer: ArrayLike, gear: Gear
) -> None:
    count = len(handles)
    columns = [
        _column(throttle, "throttle", count, -1, 1),
        _column(brake, "brake", count, 0, 1),
        _column(steer, "steer, in radians,", count, -float(_MOST_STEER), float(_MOST_STEER)),
    ]
    if isinstance(gear, str) and gear not in _NAMED_GEARS:
        raise InputError(f"gear is {gear!r}, and must be a number, 'automatic', 'neutral' or 'reverse'")
    number = _NAMED_GEARS[gear] if isinstance(gear, str) else whole_number(gear, "gear", -1, _MOST_GEARS)
    world._usable().drive(handles, np.hstack(columns), number)


class CharacterHandle(BodyHandle):
    """A character of a world. It is a body too, whose position is that of its feet."""

    __module__ = "weft.rigid"
    __slots__ = ()

    def walk(self, velocity: ArrayLike) -> None:
        """Sets the velocity that it wants over the ground, which holds until it is set again."""
        self._world._usable().walk(self._own(), rows_of(velocity, 3, "velocity", 1))

    def jump(self, speed: float) -> None:
        """It leaves the ground at this speed in the next step, if it stands then."""
        self._world._usable().jump(int(self._own()[0]), _column(speed, "speed", 1, 0, np.inf).item())

    def _state(self) -> tuple[bool, bool, int, Floats]:
        return self._world._usable().character_state(int(self._own()[0]))

    @property
    def is_grounded(self) -> bool:
        """Whether it stood on ground that is not too steep when the last step began, and has not jumped."""
        return self._state()[0]

    @property
    def is_sliding(self) -> bool:
        """Whether it is not grounded, and touches a slope that is too steep."""
        return self._state()[1]

    @property
    def ground(self) -> BodyHandle | None:
        row = self._world._rows.get(self._state()[2])
        return None if row is None else self._world.body(row)

    @property
    def ground_normal(self) -> Floats:
        return self._state()[3]

    def __repr__(self) -> str:
        return f"<weft.rigid.CharacterHandle {self.name!r}>"


@dataclass(frozen=True)
class Wheels:
    """The wheels of a vehicle after the last step, with a row for each."""

    positions: Floats
    """Those of their centres."""
    forces: Floats
    """The ground's whole force on each."""
    loads: Floats
    """The part of that along the ground's normal. It is 0 in the air."""
    compressions: Floats
    spins: Floats
    """In radians a second. They are positive when the wheels roll forward."""
    steers: Floats
    slips: Floats
    """The velocity of each tread over the ground: forward, and to the left."""


class VehicleHandle(BodyHandle):
    """A vehicle of a world. It is a body too, which is its chassis."""

    __module__ = "weft.rigid"
    __slots__ = ()

    def drive(self, *, throttle: float = 0, brake: float = 0, steer: float = 0, gear: Gear = "automatic") -> None:
        """Sets all its controls, which hold until they are set again.

        Args:
            throttle: From -1 to 1. Below 0 the automatic gearbox reverses.
            brake: From 0 to 1.
            steer: In radians. Above 0 it turns left.
            gear: The forward gears count from 1.
        """
        drive_vehicles(self._world, self._own(), throttle, brake, steer, gear)

    def _state(self) -> tuple[float, float, int]:
        return self._world._usable().vehicle_state(int(self._own()[0]))

    @property
    def speed(self) -> float:
        """It is along the vehicle's forward axis."""
        return self._state()[0]

    @property
    def engine_speed(self) -> float:
        """In radians a second."""
        return self._state()[1]

    @property
    def gear(self) -> int:
        """It is -1 in reverse, and 0 in neutral."""
        return self._state()[2]

    @property
    def wheels(self) -> Wheels:
        rows = self._world._usable().wheel_states(int(self._own()[0]))
        return Wheels(rows[:, :3], rows[:, 3:6], rows[:, 6], rows[:, 7], rows[:, 8], rows[:, 9], rows[:, 10:])

    def remove_wheels(self) -> None:
        """Leaves the chassis as a plain body."""
        self._world._usable().remove_vehicle(int(self._own()[0]))
        self._world._list_bodies()

    def __repr__(self) -> str:
        return f"<weft.rigid.VehicleHandle {self.name!r}>"
