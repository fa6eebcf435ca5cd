"""Particle effects. Their scene is that of `weft.rigid`, so it may have bodies too.

There is a class for each `type` of emitter and update, and one for each other table of an effect. Most keys also take
an expression as text. docs/effects.md explains the parts.
"""

from weft._effects_parts import *  # noqa: F403
from weft.rigid import Camera as Camera
from weft.rigid import Output as Output
from weft.rigid import Picture as Picture
from weft.rigid import Scene as Scene
from weft.rigid import World as World
