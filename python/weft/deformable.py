"""Cloths, soft bodies and fluids. Their scene is that of `weft.rigid`, which also has the classes of their shapes.

A number is in SI units, and text may have a unit. docs/deformable.md explains the parts.
"""

from weft._deformable_handles import DeformableHandle as DeformableHandle
from weft._deformable_handles import Vertices as Vertices
from weft._deformable_parts import *  # noqa: F403
from weft.rigid import Camera as Camera
from weft.rigid import Output as Output
from weft.rigid import Picture as Picture
from weft.rigid import Scene as Scene
from weft.rigid import World as World
