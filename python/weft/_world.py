"""Bodies and effects by hand."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from weft import _core, _notebook
from weft._agents import CharacterHandle, Gear, VehicleHandle, drive_vehicles
from weft._deformable_handles import DeformableHandle
from weft._deformable_parts import Cloth, Fluid, SoftBody
from weft._device import DeviceLike, as_device, whole_number
from weft._errors import InputError, UnknownNameError, choices
from weft._handles import (
    ANGULAR_VELOCITY,
    IS_ASLEEP,
    MASS,
    POSITION,
    ROTATION,
    VELOCITY,
    BodyHandle,
    Floats,
    JointHandle,
    rows_of,
)
from weft._parts import Part, plain
from weft._results import Table, result_of
from weft._rigid_parts import Body, Camera, Character, Picture, Shape, Vehicle
from weft._threads import interruptibly

if TYPE_CHECKING:
    from weft.rigid import Scene

_UNTURNED = (0, 0, 0, 1)


def _no_rows() -> NDArray[np.int64]:
    return np.zeros(0, np.int64)


@dataclass(frozen=True)
class Hits:
    """The first hit of each ray or sweep."""

    bodies: NDArray[np.int64]
    """The row of the body in the world's arrays, or -1 if no body was hit."""
    points: Floats
    normals: Floats
    fractions: Floats
    """Of the path. It is 1 for a miss."""
    deformables: NDArray[np.int64] = field(default_factory=_no_rows)
    """The place in `World.deformables` of the cloth, the soft body or the fluid that was hit, or -1."""
    triangles: NDArray[np.int64] = field(default_factory=_no_rows)
    """The triangle of a mesh, a height field, a cloth or a soft body's skin, or -1."""
    particles: NDArray[np.int64] = field(default_factory=_no_rows)
    """The number of a fluid's particle, or -1."""


@dataclass(frozen=True)
class Event:
    """A row of `output.events`. A body that has been removed since is `None`."""

    kind: str
    time: float
    a: str | None
    b: str | None
    joint: str | None
    point: tuple[float, float, float]
    normal: tuple[float, float, float]
    speed: float
    impulse: float


class Snapshot:
    """All of a world's bodies, joints, deformables and particles between two steps. It can be pickled."""

    __module__ = "weft.rigid"

    def __init__(self, data: bytes) -> None:
        self._raw = _core.Snapshot.from_bytes(bytes(data))

    @classmethod
    def _of(cls, raw: _core.Snapshot) -> "Snapshot":
        snapshot = cls.__new__(cls)
        snapshot._raw = raw
        return snapshot

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Snapshot":
        return cls._of(_core.Snapshot.load(path))

    def save(self, path: str | os.PathLike[str]) -> None:
        self._raw.save(path)

    def __bytes__(self) -> bytes:
        return self._raw.to_bytes()

    def __reduce__(self) -> tuple[object, ...]:
        return Snapshot, (bytes(self),)


class World:
    """A scene of bodies and effects on a device, which you step yourself. The scene needs no duration.

    The arrays have a row for each body, static ones included, in the order of `names`. They are read-only copies:
    assign a whole one to change it. The same calls give the same bits on every run on one device.
    """

    __module__ = "weft.rigid"

    def __init__(self, scene: "Scene", device: DeviceLike = None) -> None:
        if not isinstance(scene, Part):
            raise InputError(f"a World takes a rigid.Scene, and not {scene!r}")
        self.device = as_device(device)
        keys = plain(scene)
        self._live = interruptibly(lambda: _core.LiveWorld(self.device._raw, keys))
        rate, self._joint_names, self._effects = self._live.contents()
        self.time_step: float = 1 / rate
        self._chassis_names = self._live.vehicle_names()
        self._list_bodies()

    def _usable(self) -> _core.LiveWorld:
        self.device._raw.require_usable()
        return self._live

    def _list_bodies(self) -> None:
        self._handles, self._names = self._live.bodies()
        self._rows: dict[int, int] = {handle: row for row, handle in enumerate(self._handles.tolist())}
        self._rows_by_name = {name: row for row, name in enumerate(self._names)}
        self._characters, self._vehicles = (np.array(each, np.uint64) for each in self._live.agents(self._handles))

    @property
    def steps(self) -> int:
        return self._usable().steps()

    @property
    def time(self) -> float:
        return self.steps * self.time_step

    def step(self, count: int = 1) -> None:
        """A GPU takes the steps in the background. After Ctrl-C, `steps` says how far it has come."""
        left = whole_number(count, "count")
        while left > 0:
            left -= self._usable().take_steps(left)

    def wait(self) -> None:
        """Waits for the steps. Reading anything does so too."""
        self._usable().wait()

    @property
    def names(self) -> list[str]:
        return list(self._names)

    def body(self, name: str | int) -> BodyHandle:
        """Returns the body of that name, or of that row. A layout's copies are `NAME_0` and so on."""
        if isinstance(name, str) and name not in self._rows_by_name:
            raise UnknownNameError(f"there is no body {name!r}. {choices(name, self._names[:1000])}")
        row = (
            self._rows_by_name[name]
            if isinstance(name, str)
            else whole_number(name, "a body's row", most=len(self._names) - 1)
        )
        return BodyHandle(self, int(self._handles[row]), self._names[row])

    def joint(self, name: str | int) -> JointHandle:
        """Returns the joint of that name, or of that number in the scene. The joints of a chain go by their numbers."""
        if isinstance(name, str) and name not in self._joint_names:
            raise UnknownNameError(f"there is no joint {name!r}. {choices(name, dict.fromkeys(self._joint_names))}")
        if isinstance(name, str) and self._joint_names.count(name) > 1:
            raise InputError(
                f"the joints of a chain share the name {name!r}: give a number, from {self._joint_names.index(name)}"
            )
        most = len(self._joint_names) - 1
        index = (
            self._joint_names.index(name)
            if isinstance(name, str)
            else whole_number(name, "a joint's number", most=most)
        )
        return JointHandle(self, index, self._joint_names[index])

    @property
    def deformables(self) -> list[DeformableHandle]:
        """The cloths, soft bodies and fluids, in the order in which they were added."""
        return [DeformableHandle(self, *each) for each in self._usable().deformables()]

    def deformable(self, name: str) -> DeformableHandle:
        """Returns the cloth, the soft body or the fluid of that name."""
        by_name = {each.name: each for each in self.deformables}
        if name not in by_name:
            raise UnknownNameError(f"there is no cloth, soft body or fluid {name!r}. {choices(name, by_name)}")
        return by_name[name]

    def _names_of(self, handles: NDArray[np.uint64]) -> list[str]:
        return [self._names[self._rows[handle]] for handle in handles.tolist()]

    def _find_agent(self, kind: str, handles: NDArray[np.uint64], name: str | int) -> tuple[int, str]:
        if not isinstance(name, str):
            handle = int(handles[whole_number(name, f"a {kind}'s number", most=len(handles) - 1)])
            return handle, self._names[self._rows[handle]]
        row = self._rows_by_name.get(name)
        if row is None or self._handles[row] not in handles:
            raise UnknownNameError(f"there is no {kind} {name!r}. {choices(name, self._names_of(handles[:1000]))}")
        return int(self._handles[row]), name

    @property
    def character_names(self) -> list[str]:
        return self._names_of(self._characters)

    @property
    def vehicle_names(self) -> list[str]:
        """Those of their bodies."""
        return self._names_of(self._vehicles)

    def character(self, name: str | int) -> CharacterHandle:
        """Returns the character of that name, or at that place in `character_names`."""
        return CharacterHandle(self, *self._find_agent("character", self._characters, name))

    def vehicle(self, name: str | int) -> VehicleHandle:
        """Returns the vehicle of that name, or with a body of that name, or at that place in `vehicle_names`."""
        body = self._chassis_names.get(name, name) if isinstance(name, str) else name
        return VehicleHandle(self, *self._find_agent("vehicle", self._vehicles, body))

    def walk(self, velocities: ArrayLike) -> None:
        """Sets the velocities that the characters want: one for all, or a row for each of `character_names`."""
        self._usable().walk(self._characters, rows_of(velocities, 3, "velocities", len(self._characters)))

    def drive(
        self, *, throttle: ArrayLike = 0, brake: ArrayLike = 0, steer: ArrayLike = 0, gear: Gear = "automatic"
    ) -> None:
        """It is `VehicleHandle.drive` for all vehicles, with one value for all or one for each of `vehicle_names`."""
        drive_vehicles(self, self._vehicles, throttle, brake, steer, gear)

    def _add_vehicle(self, vehicle: Vehicle) -> VehicleHandle:
        chassis = self.body(vehicle.body)
        self._usable().add_vehicle(plain(vehicle), self._handle_of(chassis))
        self._chassis_names[vehicle.name or chassis.name] = chassis.name
        self._list_bodies()
        return VehicleHandle(self, self._handle_of(chassis), chassis.name)

    @overload
    def add(self, body: Character) -> CharacterHandle: ...
    @overload
    def add(self, body: Vehicle) -> VehicleHandle: ...
    @overload
    def add(self, body: Body) -> BodyHandle: ...
    @overload
    def add(self, body: Cloth | SoftBody | Fluid) -> DeformableHandle: ...
    def add(self, body: Body | Character | Vehicle | Cloth | SoftBody | Fluid) -> BodyHandle | DeformableHandle:
        """Adds a body, and returns it, or the first copy of its layout. It may take the row of one that was removed.

        It also adds a character, a cloth, a soft body or a fluid, or puts a body of the world on wheels.
        """
        if isinstance(body, Cloth | SoftBody | Fluid):
            kind = 0 if isinstance(body, Cloth) else 1 if isinstance(body, SoftBody) else 2
            return DeformableHandle(self, *self._usable().add_deformable(kind, plain(body)))
        if isinstance(body, Vehicle):
            return self._add_vehicle(body)
        is_character = isinstance(body, Character)
        added = (self._usable().add_character if is_character else self._usable().add)(plain(body))
        taken = [name for _, name in added if name in self._rows_by_name]
        if taken:
            for handle, _ in added:
                self._live.remove(handle)
            raise InputError(f"the world has a body named {taken[0]!r} already")
        self._list_bodies()
        return (CharacterHandle if is_character else BodyHandle)(self, *added[0])

    def remove(self, body: BodyHandle | DeformableHandle | str | int) -> None:
        """Its joints go too, and what rested on it wakes. A name is that of a body, if any body has it."""
        if isinstance(body, str) and body not in self._rows_by_name:
            body = next((each for each in self.deformables if each.name == body), body)
        if isinstance(body, DeformableHandle):
            if body._world is not self:
                raise InputError(f"{body.name!r} is of another world")
            return self._usable().remove_deformable(body._serial)
        self._usable().remove(self._handle_of(body))
        self._list_bodies()

    def _handle_of(self, body: BodyHandle | str | int) -> int:
        found = body if isinstance(body, BodyHandle) else self.body(body)
        if found._world is not self:
            raise InputError(f"the body {found.name!r} is of another world")
        return int(found._own()[0])

    def _read(self, handles: NDArray[np.uint64]) -> Floats:
        state = self._usable().read(handles)
        state.flags.writeable = False
        return state

    def _write(self, handles: NDArray[np.uint64], part: slice, values: ArrayLike, name: str) -> None:
        """Only the rows that differ are written, so the other bodies sleep on."""
        rows = rows_of(values, part.stop - part.start, name, len(handles))
        state = self._read(handles).copy()
        changed = (rows != state[:, part]).any(axis=1)
        state[:, part] = rows
        is_pose = part in (POSITION, ROTATION)
        write = self._live.set_poses if is_pose else self._live.set_velocities
        write(handles[changed], np.ascontiguousarray(state[changed, :7] if is_pose else state[changed, 7:13]))

    def _push(self, kind: str, handles: NDArray[np.uint64], vectors: ArrayLike, points: ArrayLike | None) -> None:
        rows = rows_of(vectors, 3, kind[:-1], len(handles))
        pushed = rows.any(axis=1)
        if points is not None:
            kind, rows = f"{kind}_at", np.hstack([rows, rows_of(points, 3, "point", len(handles))])
        getattr(self._usable(), f"apply_{kind}")(handles[pushed], rows[pushed])

    @property
    def positions(self) -> Floats:
        return self._read(self._handles)[:, POSITION]

    @positions.setter
    def positions(self, values: ArrayLike) -> None:
        self._write(self._handles, POSITION, values, "positions")

    @property
    def rotations(self) -> Floats:
        """Unit quaternions, as x, y, z and w."""
        return self._read(self._handles)[:, ROTATION]

    @rotations.setter
    def rotations(self, values: ArrayLike) -> None:
        self._write(self._handles, ROTATION, values, "rotations")

    @property
    def velocities(self) -> Floats:
        """Those of the centres of mass."""
        return self._read(self._handles)[:, VELOCITY]

    @velocities.setter
    def velocities(self, values: ArrayLike) -> None:
        self._write(self._handles, VELOCITY, values, "velocities")

    @property
    def angular_velocities(self) -> Floats:
        return self._read(self._handles)[:, ANGULAR_VELOCITY]

    @angular_velocities.setter
    def angular_velocities(self, values: ArrayLike) -> None:
        self._write(self._handles, ANGULAR_VELOCITY, values, "angular_velocities")

    @property
    def masses(self) -> Floats:
        """A body that is not dynamic has an infinite mass."""
        return self._read(self._handles)[:, MASS]

    @property
    def asleep(self) -> NDArray[np.bool_]:
        return self._read(self._handles)[:, IS_ASLEEP].astype(bool)

    def apply_forces(self, forces: ArrayLike, points: ArrayLike | None = None) -> None:
        """They act through the next step only, and only on dynamic bodies. `points` are in the world."""
        self._push("forces", self._handles, forces, points)

    def apply_torques(self, torques: ArrayLike) -> None:
        self._push("torques", self._handles, torques, None)

    def apply_impulses(self, impulses: ArrayLike, points: ArrayLike | None = None) -> None:
        self._push("impulses", self._handles, impulses, points)

    def _filter(
        self, groups: str | Iterable[str] | None, ignore: Iterable[BodyHandle | str | int]
    ) -> tuple[list[str] | None, list[int]]:
        names = [groups] if isinstance(groups, str) else None if groups is None else [str(name) for name in groups]
        return names, [self._handle_of(body) for body in ([ignore] if isinstance(ignore, str | BodyHandle) else ignore)]

    def _deformable_rows(self) -> dict[int, int]:
        return {serial: row for row, (serial, _, _) in enumerate(self._usable().deformables())}

    def _hits(self, found: tuple[NDArray[np.uint64], Floats, NDArray[np.uint32]]) -> Hits:
        bodies = np.array([self._rows.get(handle, -1) for handle in found[0].tolist()], np.int64)
        rows = self._deformable_rows()
        deformables = np.array([rows.get(serial, -1) for serial in found[2][:, 0].tolist()], np.int64)
        triangles, particles = found[2][:, 1:].astype(np.int32).astype(np.int64).T
        return Hits(bodies, found[1][:, :3], found[1][:, 3:6], found[1][:, 6], deformables, triangles, particles)

    @staticmethod
    def _side_by_side(**parts: tuple[ArrayLike, int]) -> Floats:
        """A part of one row stands for all."""
        rows = {name: rows_of(values, columns, name) for name, (values, columns) in parts.items()}
        count = next((len(each) for each in rows.values() if len(each) != 1), 1)
        return np.hstack(
            [rows_of(each[0] if len(each) == 1 else each, each.shape[1], name, count) for name, each in rows.items()]
        )

    def cast(
        self,
        origins: ArrayLike,
        paths: ArrayLike,
        *,
        groups: str | Iterable[str] | None = None,
        ignore: Iterable[BodyHandle | str | int] = (),
    ) -> Hits:
        """Casts a ray from each origin to that plus its path. Only the named `groups` stop it, by default all."""
        rays = self._side_by_side(origins=(origins, 3), paths=(paths, 3))
        return self._hits(self._usable().cast(rays, *self._filter(groups, ignore)))

    def sweep(
        self,
        shape: Shape,
        positions: ArrayLike,
        paths: ArrayLike,
        rotations: ArrayLike = _UNTURNED,
        *,
        groups: str | Iterable[str] | None = None,
        ignore: Iterable[BodyHandle | str | int] = (),
    ) -> Hits:
        """Moves a convex shape along each path, until it hits."""
        rows = self._side_by_side(positions=(positions, 3), rotations=(rotations, 4), paths=(paths, 3))
        return self._hits(self._usable().sweep(plain(shape), rows, *self._filter(groups, ignore)))

    def overlap(
        self,
        shape: Shape,
        positions: ArrayLike,
        rotations: ArrayLike = _UNTURNED,
        *,
        groups: str | Iterable[str] | None = None,
        ignore: Iterable[BodyHandle | str | int] = (),
    ) -> list[list[int]]:
        """Returns the rows of the bodies that a convex shape overlaps, for each of its positions."""
        rows = self._side_by_side(positions=(positions, 3), rotations=(rotations, 4), paths=((0, 0, 0), 3))
        found = self._usable().overlap(plain(shape), rows, *self._filter(groups, ignore))
        return [[self._rows[handle] for handle in handles] for handles in found]

    def overlap_deformables(
        self,
        shape: Shape,
        positions: ArrayLike,
        rotations: ArrayLike = _UNTURNED,
        *,
        groups: str | Iterable[str] | None = None,
    ) -> list[list[int]]:
        """Returns the places in `deformables` of those that a convex shape overlaps, for each of its positions."""
        rows = self._side_by_side(positions=(positions, 3), rotations=(rotations, 4), paths=((0, 0, 0), 3))
        found = self._usable().overlap_deformables(plain(shape), rows, self._filter(groups, ())[0])
        places = self._deformable_rows()
        return [[places[serial] for serial in serials] for serials in found]

    def take_events(self) -> list[Event]:
        """Returns the events since the last call. Contacts count only for bodies with `report_contacts`."""

        def name_of(handle: int) -> str | None:
            return self._names[self._rows[handle]] if handle in self._rows else None

        return [
            Event(kind, (step + 1) * self.time_step, name_of(a), name_of(b), _item(self._joint_names, joint), *rest)
            for kind, step, a, b, joint, *rest in self._usable().take_events()
        ]

    def joints(self) -> Table:
        """Returns a row for each free axis of each joint, as `output.joints` has them."""
        table: Table = result_of("joints", self._usable().joints())
        return table

    def particles(self, effect: str | None = None) -> Table:
        """Returns the living particles of all effects or of one, as `output.particles` has them."""
        if effect is not None and effect not in self._effects:
            raise UnknownNameError(f"there is no effect {effect!r}. {choices(effect, self._effects)}")
        table: Table = result_of("particles", self._usable().particles())
        if effect is None:
            return table
        return Table(effect, {name: column[table["effect"] == effect] for name, column in table.items()}, table.units)

    def vertices(self) -> Table:
        """Returns the vertices of all cloths, soft bodies and fluids, as `output.vertices` has them."""
        table: Table = result_of("vertices", self._usable().vertices())
        return table

    def snapshot(self) -> Snapshot:
        return Snapshot._of(self._usable().snapshot())

    def restore(self, snapshot: Snapshot) -> None:
        """Later steps give the bits that they gave after the snapshot."""
        if not isinstance(snapshot, Snapshot):
            raise InputError(f"restore takes a Snapshot, and not {type(snapshot).__name__}")
        self._usable().restore(snapshot._raw)
        self._list_bodies()

    def render(self, camera: Camera | Mapping[str, Any] | None = None, **picture: Any) -> NDArray[np.uint8]:
        """Returns a picture, as `a[row, column, 3]` from the top, in bytes of sRGB.

        Args:
            camera: By default it is the scene's. With none, the first picture frames the scene, and later ones keep
                that view.
            picture: The keys of a `Picture` that replace the scene's, such as `size=(320, 180)` and `samples=1`.
        """
        tables, live = plain({"camera": camera, "picture": Picture(**picture) if picture else None}), self._usable()
        stop = _core.StopFlag()
        try:
            return interruptibly(lambda: live.draw(tables, stop))
        finally:
            stop.set()

    def _draft(self, camera: Camera | None = None) -> NDArray[np.uint8]:
        return self.render(camera, size=(720, 405), samples=2)

    def _repr_html_(self) -> str | None:
        return _notebook.figure_html(lambda figure: _notebook.draw_picture(self._draft(), figure))

    def __repr__(self) -> str:
        return f"<weft.rigid.World of {len(self._names)} bodies on {self.device.name}, at step {self._live.steps()}>"


def _item(names: Sequence[str], index: int) -> str | None:
    return names[index] if index < len(names) else None
