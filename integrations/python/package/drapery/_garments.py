"""Draping, sewing and dressing, with no scene to write."""

import dataclasses
import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from . import _checks, _native
from ._checks import FilePath, Progress
from ._mesh import Mesh, from_arrays
from ._native import Error
from ._scene import MeshSource, Scene, check_mesh

AXES = {"x": (1, 0, 0), "y": (0, 1, 0), "z": (0, 0, 1), "-x": (-1, 0, 0), "-y": (0, -1, 0), "-z": (0, 0, -1)}
# As in `drapery drape`: cloth comes to rest soon, and stays on the body.
SETTLING = {"damping": 4, "self_collision": True}
SETTLING_PATTERN = {"virtual_particles": False, "continuous_collision": False}
BODY = {"friction": 0.8, "container": False, "animation": False}
HOLD_IT = 'hold it with `pin={"top": 0.03}`'


def _is_pattern(garment: object) -> bool:
    if isinstance(garment, str | os.PathLike):
        return str(os.fspath(garment)).lower().endswith(".json") or garment == "builtin:tunic"
    return isinstance(garment, Mapping) and "file" not in garment


def _required_mesh(name: str, mesh: object) -> Any:
    if mesh is None:
        raise _checks.wrong_type(name, mesh, "a path or a drapery.Mesh")
    return _checks.path(name, mesh) if isinstance(mesh, str) else check_mesh(name, mesh)


def _fitting_room(
    garments: dict[str, tuple[object, dict[str, Any]]], bodies: dict[str, object], scale: float, adapter: str | None
) -> tuple[Scene, list[str]]:
    """Each is under the name of its argument. Returns the name of each garment's body too."""
    scene, scale = Scene(adapter=adapter), _checks.number("scale", scale, 1e-6, 1e3)
    for name, (garment, keys) in garments.items():
        apart: dict[str, Any] = {"collides_with": []} if len(garments) > 1 else {}
        source = _required_mesh(name, garment)
        own = {"pattern": source, **SETTLING_PATTERN} if _is_pattern(garment) else {"mesh": source, "scale": scale}
        scene.add_cloth(**{**SETTLING, **own, **apart, **keys, "name": name})
    wearers = list(garments) if len(bodies) > 1 else [None] * len(bodies)
    for (name, body), cloth in zip(bodies.items(), wearers, strict=True):
        scene.add_collider(_required_mesh(name, body), name=name, scale=scale, cloth=cloth, **BODY)
    return scene, list(bodies) * (1 if len(bodies) > 1 else len(garments))


def _settle(
    garments: dict[str, tuple[object, dict[str, Any]]],
    bodies: dict[str, object],
    scale: float,
    frames: int,
    adapter: str | None,
    progress: Progress | None,
) -> list[Mesh | None]:
    frames, progress = _checks.count("frames", frames), _checks.callback("progress", progress)
    scene, worn_by = _fitting_room(garments, bodies, scale, adapter)
    for (name, (garment, keys)), factor in zip(garments.items(), scene._native.misfits(worn_by), strict=True):
        if factor is not None and not _is_pattern(garment) and "scale" not in keys:
            raise Error(f"`{name}` is in other units than its body; scaling it by {factor:g} makes them fit")
    settled = scene._warning(scene._native.settle(worn_by, frames, progress))
    _checks.warn(
        f"`{name}` still moves after {frames} frames; if it slides off, {HOLD_IT}"
        for name, (_, is_still, fallen) in zip(garments, settled, strict=True)
        if not is_still and not fallen
    )
    return [None if fallen else from_arrays(arrays) for arrays, _, fallen in settled]


def drape(
    garment: MeshSource,
    on: MeshSource,
    *,
    scale: float = 1,
    frames: int = 240,
    adapter: str | None = None,
    progress: Progress | None = None,
    **keys: Any,
) -> Mesh:
    """Settles a garment on a body, as `drapery drape` does, and returns it in metres.

    Args:
        garment: A mesh, or a sewing pattern as a `.json` path or a dict. It must be placed round the body.
        on: The body's mesh.
        scale: Metres in one unit of both meshes. A pattern states its own.
        frames: Stop after this many sixtieths of a second, if it has not settled by then.
        progress: Called with each frame's number and `frames`. It can raise to stop.
        keys: Those of a cloth, such as `fabric`, `pin`, `translate` and `edge_length`.
    """
    [draped] = _settle({"garment": (garment, keys)}, {"on": on}, scale, frames, adapter, progress)
    if draped is None:
        raise Error(f"`garment` has left the body; {HOLD_IT}, or place it with `translate`")
    return draped


def drape_batch(
    garments: Sequence[MeshSource],
    on: MeshSource | Sequence[MeshSource],
    *,
    each: Sequence[Mapping[str, Any]] | None = None,
    scale: float = 1,
    frames: int = 240,
    adapter: str | None = None,
    progress: Progress | None = None,
    **keys: Any,
) -> list[Mesh | None]:
    """As `drape`, for many garments in the same dispatches. They do not meet each other.

    A garment that leaves its body gives `None` and a warning, so that it does not cost the batch.

    Args:
        on: One body for all, or a list with one for each.
        each: For each garment, keys of its own, which replace the common ones. A `scale` here is the garment's alone.
    """
    given = _checks.items("garments", garments, "meshes or patterns")
    own_keys = [{}] * len(given) if each is None else _checks.items("each", each, "dicts")
    is_shared = isinstance(on, Mesh | str | os.PathLike | Mapping)
    bodies = {"on": on} if is_shared else {f"on[{n}]": own for n, own in enumerate(_checks.items("on", on, "meshes"))}
    for name, count in ("each", len(own_keys)), ("on", len(given) if is_shared else len(bodies)):
        if count != len(given):
            raise ValueError(f"`{name}` has {count} item(s), but there are {len(given)} garment(s)")
    named = {}
    for number, (garment, own) in enumerate(zip(given, own_keys, strict=True)):
        if not isinstance(own, Mapping) or not all(isinstance(key, str) for key in own):
            raise _checks.wrong_type(f"each[{number}]", own, "a dict of keys")
        named[f"garments[{number}]"] = garment, {**keys, **own}
    draped = _settle(named, dict(bodies), scale, frames, adapter, progress) if named else []
    _checks.warn(f"`{name}` has left its body; {HOLD_IT}" for name, own in zip(named, draped, strict=True) if not own)
    return draped


def sew(
    pattern: FilePath | Mapping[str, Any],
    on: MeshSource | None = None,
    *,
    scale: float = 1,
    adapter: str | None = None,
    **keys: Any,
) -> Mesh:
    """Closes a pattern's seams round a body, with no gravity. `drape` does that and then lets it hang.

    The garment's UVs are the flat pattern in metres, and each panel is a group.

    Args:
        pattern: GarmentCode's JSON, as a path or a dict.
        on: The body's mesh.
        scale: Metres in one unit of the body.
        keys: Those of a cloth, such as `edge_length` and `translate`.
    """
    if not _is_pattern(pattern):
        raise _checks.wrong_type("pattern", pattern, "the path of a .json file, or a dict")
    scene, _ = _fitting_room({"pattern": (pattern, keys)}, {} if on is None else {"on": on}, scale, adapter)
    return scene.mesh("pattern")


@dataclasses.dataclass(frozen=True)
class Garment:
    """A garment's file for `dress`, with what is known of it. Each `None` is guessed.

    Attributes:
        path: A mesh or a sewing pattern. In the scene it is named after the file's stem.
        fabric: A preset's name; cotton by default.
        worn: How it is held. "as-placed" is for one that is already on the character.
        scale: Metres in one of its units. It then keeps its size, and is not graded to the body.
        up: The axis that is up in its file: "x", "y", "z", "-x", "-y" or "-z".
        front: The axis that it faces there.
        raise_by: Metres to wear it higher by.
    """

    path: FilePath
    _: dataclasses.KW_ONLY
    fabric: str | None = None
    worn: Literal["shoulders", "waist", "cape", "as-placed"] | None = None
    scale: float | None = None
    up: str | None = None
    front: str | None = None
    raise_by: float = 0


def _garment_keys(name: str, given: object) -> dict[str, object]:
    garment = given if isinstance(given, Garment) else Garment(_checks.path(name, given))
    for key, axis in ("up", garment.up), ("front", garment.front):
        if axis is not None and _checks.text(key, axis) not in AXES:
            raise ValueError(f"`{key}` is {axis!r}, but must be one of {', '.join(AXES)}")
    return {
        "path": _checks.path(name, garment.path),
        "fabric": _checks.optional_text("fabric", garment.fabric),
        "worn": _checks.optional_text("worn", garment.worn),
        "scale": None if garment.scale is None else _checks.number("scale", garment.scale, 1e-6, 1e3),
        "up": AXES.get(garment.up or ""),
        "front": AXES.get(garment.front or ""),
        "raise_by": _checks.number("raise_by", garment.raise_by, -100, 100),
    }


def dress(
    garments: FilePath | Garment | Sequence[FilePath | Garment],
    on: FilePath,
    output: FilePath,
    *,
    animation: FilePath | int | None = None,
    arms: float | None = None,
    hide: str | Sequence[str] | None = None,
    hide_covered: bool = False,
    adapter: str | None = None,
    progress: Progress | None = None,
) -> Scene:
    """Fits garments to a character, as `drapery dress` does, and returns the scene. The character is named "wearer".

    It takes files. `Mesh.save` and `Character.save` make those from arrays.

    Args:
        garments: Meshes or sewing patterns, innermost first. They may be in any units and made for any body.
        on: The character: a glTF, GLB, VRM or FBX.
        output: The `.toml` to write. Each fitted mesh goes beside it.
        animation: A clip's name or number, or a file that has one.
        arms: Degrees from its sides at which its arms are held for fitting. By default they suit the sleeves.
        hide: Nodes of the character to leave out.
        hide_covered: Leave out the skin that a tight garment always covers.
        progress: Called with the steps that are done, and of how many. It can raise to stop.
    """
    is_one = isinstance(garments, str | os.PathLike | Garment)
    given = [garments] if is_one else _checks.items("garments", garments, "paths")
    if isinstance(animation, os.PathLike):
        animation = _checks.path("animation", animation)
    elif animation is not None and not isinstance(animation, str):
        animation = str(_checks.count("animation", animation))
    keys = {
        "wearer": _checks.path("on", on),
        "garments": [_garment_keys(f"garments[{number}]", own) for number, own in enumerate(given)],
        "animation": _checks.optional_text("animation", animation),
        "arms": None if arms is None else _checks.number("arms", arms, 0, 120),
        "hide": _checks.texts("hide", hide),
        "hide_covered": _checks.flag("hide_covered", hide_covered),
    }
    adapter, progress = _checks.optional_text("adapter", adapter), _checks.callback("progress", progress)
    return Scene._around(_native.dress(keys, _checks.path("output", output), adapter, progress))
