"""Scenes: building, stepping and baking."""

from __future__ import annotations

import itertools
import math
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

from numpy.typing import ArrayLike

from . import _checks, _native
from ._character import Character
from ._checks import FilePath, Floats, Progress
from ._keys import Keys
from ._mesh import Mesh, from_arrays

# The last is a table, such as {"file": "hero.glb", "node": "Cape"}.
MeshSource: TypeAlias = Mesh | FilePath | Mapping[str, Any]
T = TypeVar("T")

SHAPES = ("sphere", "capsule", "box", "plane", "pair")


def check_mesh(name: str, mesh: object) -> object:
    if mesh is not None and not isinstance(mesh, Mesh | str | os.PathLike | Mapping):
        raise _checks.wrong_type(name, mesh, "a path, or a drapery.Mesh(positions, faces)")
    return mesh


class Scene:
    """Objects that are simulated together.

    The keyword arguments here and of each `add_` method are the keys of that table in a scene file. They take NumPy
    arrays for lists, dicts for tables, and a `Mesh` for a mesh's file; `None` leaves a key out. Unknown keys and wrong
    parameters are refused at once. Meshes are placed and cooked when the scene first runs, and may be refused then.

    Args:
        adapter: Use the GPU whose name or back end contains this text.
        keys: Those of the top level, such as `fps`, `frames`, `preroll`, `gravity` and `solver`.
    """

    def __init__(self, *, adapter: str | None = None, **keys: Any) -> None:
        own = Keys({"version": 2, **keys})
        self._adopt(_native.Scene(own.plain, own.files, _checks.optional_text("adapter", adapter)))

    def _adopt(self, native: _native.Scene) -> None:
        self._native, self._names, self._warned = native, set(native.names()), 0
        self._numbers: defaultdict[str, Iterator[int]] = defaultdict(itertools.count)

    @classmethod
    def _around(cls, native: _native.Scene) -> Scene:
        scene = cls.__new__(cls)
        scene._adopt(native)
        return scene._warning(scene)

    def _warning(self, result: T) -> T:
        """Issues the warnings that have come up since the last time, and passes on the result of the call."""
        new = self._native.warnings(self._warned)
        self._warned += len(new)
        _checks.warn(new)
        return result

    @classmethod
    def load(cls, path: FilePath, *, adapter: str | None = None) -> Scene:
        """Opens a TOML file, a scene of the `gallery` by its name, or a bare mesh, which gets a scene round it."""
        whole = _checks.path("path", path)
        named = whole if os.path.isfile(whole) else os.fspath(path)
        return cls._around(_native.Scene.load(named, _checks.optional_text("adapter", adapter)))

    def save(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Writes a `.toml` that the `drapery` command opens, with each mesh and cache of arrays beside it."""
        own = _checks.path("path", path)
        if not own.lower().endswith(".toml"):
            raise ValueError(f"`path` is {own!r}, but must end in .toml")
        self._native.save(own, _checks.flag("overwrite", overwrite))
        self._warning(None)

    def _add(self, kind: str, name: str | None, keys: dict[str, Any], **given: object) -> str:
        for key in given.keys() & keys.keys():
            raise TypeError(f"`{key}` is given twice; leave out the keyword")
        if name is None:
            name = next(own for number in self._numbers[kind] if (own := f"{kind}{number}") not in self._names)
        if not _checks.text("name", name) or name in self._names:
            raise ValueError(f"`name` is {name!r}, which is {'taken' if name else 'empty'}; give each object its own")
        table = Keys({"name": name, **given, **keys}, f"{kind} `{name}`")
        self._native.add(kind, table.plain, table.files)
        self._names.add(name)
        return name

    def add_cloth(self, mesh: MeshSource | None = None, *, name: str | None = None, **keys: Any) -> str:
        """Adds a cloth, and returns its name. A `grid` or a `pattern` can take the place of the mesh.

        Usual keys are `fabric`, `translate`, `character` and `pin`, which takes vertex numbers or a mask. `cache` takes
        [poses, vertices, 3], a pose for each frame, which the pins then follow.
        """
        if [mesh is None, keys.get("grid") is None, keys.get("pattern") is None].count(False) != 1:
            raise TypeError("a cloth needs one of `mesh`, `grid` and `pattern`")
        return self._add("cloth", name, keys, mesh=check_mesh("mesh", mesh))

    def add_solid(self, mesh: MeshSource, *, name: str | None = None, **keys: Any) -> str:
        """Adds a soft body, and returns its name. The mesh is a closed surface to fill, or has tetrahedra."""
        if mesh is None:
            raise TypeError("a solid needs a `mesh`")
        return self._add("solid", name, keys, mesh=check_mesh("mesh", mesh))

    def add_rope(self, points: ArrayLike | FilePath, *, name: str | None = None, **keys: Any) -> str:
        """Adds a rope through [points, 3], or the lines of a file, and returns its name."""
        if isinstance(points, str | os.PathLike):
            return self._add("rope", name, keys, mesh=points)
        return self._add("rope", name, keys, points=_checks.floats("points", points, ("points", 3)))

    def add_collider(self, shape: MeshSource, *, name: str | None = None, **keys: Any) -> str:
        """Adds a mesh, or a "sphere", "capsule", "box", "plane" or "pair", and returns its name.

        A mesh deforms by its `cache`: [poses, vertices, 3], with a pose for each frame.
        """
        if shape is None:
            raise TypeError("a collider needs a `shape`")
        if isinstance(shape, str) and (shape in SHAPES or not any(mark in shape for mark in ".:/")) and shape != "mesh":
            return self._add("collider", name, keys, shape=shape)
        mesh = keys.pop("mesh", None) if isinstance(shape, str) and shape == "mesh" else check_mesh("shape", shape)
        return self._add("collider", name, keys, shape="mesh", mesh=mesh)

    def add_character(self, character: Character | FilePath, *, name: str | None = None, **keys: Any) -> str:
        """Adds a `Character`, or that of a glTF, GLB, VRM or FBX, and returns its name.

        Its skin collides. A cloth wears it with `character=name`, and takes its weights from the body.
        """
        if not isinstance(character, Character | str | os.PathLike):
            raise _checks.wrong_type("character", character, "a path or a drapery.Character")
        if isinstance(character, Character) and character._is_animated():
            keys.setdefault("animation", {"clip": 0, "loop": False})
        return self._add("character", name, keys, file=character)

    def add_wind(self, velocity: ArrayLike | None = None, **keys: Any) -> None:
        """Adds a wind, in m/s. It blows everywhere, or inside an `area`."""
        own = Keys({"velocity": velocity, **keys})
        self._native.add("wind", own.plain, own.files)

    def add_attachment(self, first: str, second: str, vertices: ArrayLike | None = None, **keys: Any) -> None:
        """Sews two objects together, or one to itself, by [threads, 2] of a vertex of each; or by `within`."""
        for argument, name in ("first", first), ("second", second):
            if _checks.text(argument, name) not in self._names:
                raise ValueError(f"`{argument}` is {name!r}, but the scene has no such object")
        pairs = None if vertices is None else _checks.indices("vertices", vertices, math.inf, ("threads", 2))
        own = Keys({**keys, "cloths": [first, second], "vertices": pairs})
        self._native.add("attachment", own.plain, own.files)

    def remove(self, name: str) -> None:
        """Takes out a cloth, solid, rope, character or collider, with its attachments."""
        self._native.remove(_checks.text("name", name))
        self._names = set(self.names)

    @property
    def names(self) -> list[str]:
        """Of the cloths, solids and ropes, in the order that a bake has them; then of the characters and colliders."""
        return self._native.names()

    @property
    def fps(self) -> float:
        """Frames a second. It never changes the physics."""
        return self._native.clock()[0]

    @property
    def frames(self) -> int:
        """The length of a bake."""
        return self._native.clock()[1]

    @property
    def frame(self) -> int:
        """How many frames it has been stepped by."""
        return self._native.frame()

    @property
    def warnings(self) -> list[str]:
        """Each `InputWarning` that it has given so far."""
        return self._native.warnings(0)

    def step(self, frames: int = 1) -> None:
        """Simulates the next frames. Raises `Error` if an object breaks down; it then starts again from its pose."""
        self._native.step(_checks.count("frames", frames))
        self._warning(None)

    def reset(self) -> None:
        """Goes back to frame 0, where objects can be added and removed. What was `set` stays."""
        self._native.reset()

    def set(self, name: str | None = None, /, **keys: Any) -> None:
        """Changes keys between steps.

        An object takes its parameters, and a cloth also `fabric`, `pin` and `max_distance`. A collider takes
        `translate`, `rotate` and its frictions, and gets there in the next step. With no name, the keys are `gravity`
        and `air_density`.
        """
        self._set(_checks.optional_text("name", name), False, keys)

    def set_wind(self, velocity: ArrayLike | None = None, *, turbulence: float | None = None) -> None:
        """Changes the first wind between steps, or adds one."""
        self._set(None, True, {"velocity": velocity, "turbulence": turbulence})

    def _set(self, name: str | None, of_wind: bool, keys: dict[str, Any]) -> None:
        has_maps = name is not None and bool(keys.keys() & {"pin", "max_distance"})
        for key, value in Keys(keys, vertices=len(self.positions(name)) if has_maps else math.inf).plain.items():
            self._native.set(name, of_wind, key, value)
        self._warning(None)

    def positions(self, name: str | None = None) -> Floats:
        """An object's vertices now: [vertices, 3] in the world, in its mesh's own order.

        With no name, those of every cloth, solid and rope follow one another.
        """
        return self._warning(self._native.vertices(_checks.optional_text("name", name), False))

    def normals(self, name: str | None = None) -> Floats:
        """As `positions`, for the unit normals."""
        return self._warning(self._native.vertices(_checks.optional_text("name", name), True))

    def mesh(self, name: str) -> Mesh:
        """An object as it is now, with its faces, UVs and groups."""
        return self._warning(from_arrays(self._native.mesh(_checks.text("name", name))))

    def bake(
        self,
        frames: int | None = None,
        *,
        only: str | Sequence[str] | None = None,
        start: int = 0,
        loop: bool = False,
        progress: Progress | None = None,
    ) -> Floats:
        """Simulates from the start, whatever has been stepped, and returns [frames + 1, vertices, 3].

        Args:
            frames: In place of the scene's own count.
            only: The objects to take, in order. By default, every cloth, solid and rope.
            start: The frame of the first pose.
            loop: Make the last pose lead into the first.
            progress: Called with each frame's number and the last one's. It can raise to stop the bake.
        """
        poses = self._bake(None, frames, only, start, progress, loop=loop, drawn=False, half=False)
        assert poses is not None
        return poses

    def export(
        self,
        path: FilePath,
        frames: int | None = None,
        *,
        only: str | Sequence[str] | None = None,
        start: int = 0,
        loop: bool = False,
        drawn: bool = False,
        half: bool = False,
        progress: Progress | None = None,
    ) -> None:
        """As `bake`, to a .npy, .pc2, .mdd, .obj, .glb, .usda, .exr or .png. A failure leaves no file.

        Args:
            drawn: Write the meshes that pictures show: subdivided cloth, and the tubes of ropes.
            half: Write .exr textures as 16-bit floats.
        """
        self._bake(_checks.path("path", path), frames, only, start, progress, loop=loop, drawn=drawn, half=half)

    def _bake(
        self,
        output: str | None,
        frames: int | None,
        only: object,
        start: int,
        progress: Progress | None,
        **flags: bool,
    ) -> Floats | None:
        keys = {
            "only": _checks.texts("only", only),
            "frames": None if frames is None else _checks.count("frames", frames),
            "start": _checks.count("start", start),
            **{name: _checks.flag(name, value) for name, value in flags.items()},
        }
        if only is not None and not keys["only"]:
            raise ValueError("`only` is empty; name an object, or leave it out")
        return self._warning(self._native.bake(keys, output, _checks.callback("progress", progress)))

    def __repr__(self) -> str:
        return f"<drapery.Scene of {len(self._names)} object(s)>"


def bake(
    scene: Scene | FilePath,
    frames: int | None = None,
    *,
    only: str | Sequence[str] | None = None,
    start: int = 0,
    loop: bool = False,
    adapter: str | None = None,
    progress: Progress | None = None,
) -> Floats:
    """Returns the array that `drapery bake` writes as `.npy`: float32 of [frames + 1, vertices, 3].

    `scene` is a `Scene`, or whatever `Scene.load` takes. `Scene.bake` explains the rest.
    """
    if not isinstance(scene, Scene):
        _checks.path("scene", scene)
        scene = Scene.load(scene, adapter=adapter)
    elif adapter is not None:
        raise ValueError("`adapter` is for a path; a `Scene` has its own")
    return scene.bake(frames, only=only, start=start, loop=loop, progress=progress)
