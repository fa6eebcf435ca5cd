"""Rigid bodies: scenes, their parts, and worlds that are stepped by hand.

A scene may also hold the parts of `weft.deformable` and `weft.effects`.

There is a class for each `type` of shape, layout and joint, and one for each other table of a scene. A number is in SI
units, and text may have a unit. A bare angle is in degrees, and y is up. docs/rigid.md explains the parts.
"""

from typing import TYPE_CHECKING

from weft import _notebook, _scene
from weft._agents import CharacterHandle as CharacterHandle
from weft._agents import VehicleHandle as VehicleHandle
from weft._agents import Wheels as Wheels
from weft._device import DeviceLike
from weft._effects_parts import AxisAndAngle as AxisAndAngle
from weft._handles import BodyHandle as BodyHandle
from weft._handles import JointHandle as JointHandle
from weft._rigid_parts import *  # noqa: F403
from weft._rigid_parts import SceneKeys as _SceneKeys
from weft._world import Event as Event
from weft._world import Hits as Hits
from weft._world import Snapshot as Snapshot
from weft._world import World as World

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from weft._rigid_parts import Camera as _Camera


class Scene(_SceneKeys, _scene.Scene):
    __doc__ = "A scene of bodies, deformables and effects. It needs a `duration` to run." + str(_SceneKeys.__doc__)[8:]

    def plot(
        self, camera: "_Camera | None" = None, *, ax: "Axes | None" = None, device: DeviceLike = "host"
    ) -> "Figure":
        """Draws the scene at its start, by default through its own camera. `host` has nothing to compile first."""
        return _notebook.plotted(ax, lambda target: self._draw(target, device, camera))

    def _draw(self, figure: "Figure | Axes", device: DeviceLike = "host", camera: "_Camera | None" = None) -> None:
        _notebook.draw_picture(World(self, device)._draft(camera), figure)
