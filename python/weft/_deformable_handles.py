"""One cloth, soft body or fluid of a world."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from weft._handles import Floats

if TYPE_CHECKING:
    from weft._world import World

Kind = Literal["cloth", "soft_body", "fluid"]
_KINDS: tuple[Kind, ...] = ("cloth", "soft_body", "fluid")


@dataclass(frozen=True)
class Vertices:
    """A cloth, a soft body or a fluid at one moment, in read-only arrays. One that its kind lacks has no rows."""

    __module__ = "weft.deformable"

    positions: Floats
    velocities: Floats
    triangles: NDArray[np.uint32]
    """Rows of `positions`: those of a cloth, less what has torn, or of a soft body's surface."""
    tetrahedra: NDArray[np.uint32]
    indices: NDArray[np.uint32]
    """The numbers of a fluid's particles, which count from 0 as they are made."""
    pressures: Floats
    """Of a fluid's particles, in Pa."""


class DeformableHandle:
    """A cloth, a soft body or a fluid of a world. Each read waits for the steps, and copies it from the device."""

    __module__ = "weft.deformable"
    __slots__ = ("_serial", "_world", "kind", "name")

    def __init__(self, world: "World", serial: int, kind: int, name: str) -> None:
        self._world = world
        self._serial = serial
        self.kind: Kind = _KINDS[kind]
        self.name = name

    def read(self) -> Vertices:
        arrays = self._world._usable().read_deformable(self._serial)
        for array in arrays.values():
            array.flags.writeable = False
        return Vertices(**arrays)

    @property
    def positions(self) -> Floats:
        return self.read().positions

    @property
    def velocities(self) -> Floats:
        return self.read().velocities

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DeformableHandle) and (other._world, other._serial) == (self._world, self._serial)

    def __hash__(self) -> int:
        return self._serial

    def __repr__(self) -> str:
        return f"<weft.deformable.DeformableHandle {self.name!r}, a {self.kind.replace('_', ' ')}>"
