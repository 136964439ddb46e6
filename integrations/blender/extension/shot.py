"""What was read from Blender, as plain data that another thread can use. It is in metres, with +Y up."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
# Keys of drapery's scene file, with their values in one frame.
Values: TypeAlias = dict[str, Any]


@dataclass
class Body:
    """A collider, or what a cloth has in common with one."""

    name: str
    # Blender's `session_uid`, which outlives an undo or a new name.
    uid: int
    faces: list[list[int]]
    fixed: Values
    # One for each frame of the lead-in, and then for each of the scene.
    poses: list[Array] = field(default_factory=list)
    # One for each frame of the scene.
    values: list[Values] = field(default_factory=list)


@dataclass
class Cloth(Body):
    corner_uvs: Array | None = None
    # For each face, its material slot.
    slots: Array = field(default_factory=lambda: np.zeros(0, int))
    seams: Array = field(default_factory=lambda: np.zeros((0, 2), int))
    # Those of its vertex groups, by the key that each is for.
    weights: dict[str, Array] = field(default_factory=dict)
    # How many come before the simulation.
    earlier_modifiers: int = 0
    is_worn: bool = False
    # For each frame of the scene: from the object's space to the world.
    matrices: list[Array] = field(default_factory=list)


@dataclass
class Shot:
    fps: float
    first_frame: int
    frames: int
    # Of Blender's Time Stretching: the timeline's frames to one of the animation's.
    stretch: float
    adapter: str | None
    # Frames before the first, in which cloth settles.
    lead_in: int = 0
    cloths: list[Cloth] = field(default_factory=list)
    colliders: list[Body] = field(default_factory=list)
    # For each frame of the scene.
    world: list[Values] = field(default_factory=list)
    wind: list[Values] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
