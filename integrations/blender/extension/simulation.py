"""Makes a drapery scene of a `Shot`, and bakes it. Nothing here touches Blender, so it can run on any thread."""

import math
from collections.abc import Callable
from typing import Any

import drapery
import numpy as np

from .shot import Array, Body, Cloth, Shot, Values

# m/s; and seconds, for seams to ease once they are shut, and for the longest to close.
CLOSING_SPEED = 1.0
EASING_TIME = 0.3
LONGEST_CLOSING = 3.0
# Not 0, which Python takes to equal False.
SEWING_FRICTION = 1e-3
# 1/s.
SETTLING_DAMPING = 8.0
# Pins are grouped by their weights, in this many steps.
PIN_STEPS = 10


def _keyed(values: list[Values], fps: float) -> Values:
    """A table with the first frame's values, and a key wherever they are changing."""
    changing = [key for key, first in values[0].items() if any(own[key] != first for own in values)]
    padded = [values[0], *values, values[-1]]
    keys = [
        {"time": frame / fps, **{key: own[key] for key in changing}}
        for frame, own in enumerate(values)
        if padded[frame] != own or padded[frame + 2] != own
    ]
    return {**values[0], "keys": keys or None}


class _Builder:
    """The simulation starts with frames in which seams close, then has the shot's lead-in, and then its frames."""

    def __init__(self, shot: Shot) -> None:
        self.shot = shot
        gaps = [np.linalg.norm(np.subtract(*own.poses[0][own.seams.T]), axis=1).max(initial=0) for own in shot.cloths]
        seconds = min(max(gaps) / CLOSING_SPEED, LONGEST_CLOSING) + EASING_TIME
        self.sewing = math.ceil(seconds * shot.fps) if shot.lead_in and max(gaps) else 0
        self.start = self.sewing + shot.lead_in
        world = self.keyed(shot.world)
        self.scene = drapery.Scene(adapter=shot.adapter, fps=shot.fps, frames=shot.frames - 1, **world)
        if any(any(own["velocity"]) for own in shot.wind):
            self.scene.add_wind(**self.keyed(shot.wind))
        for cloth in shot.cloths:
            self.add_cloth(cloth)
        for body in shot.colliders:
            mesh, placement = self.place(body, moves=True)
            self.scene.add_collider(drapery.Mesh(mesh, body.faces), **placement, **self.keyed(body.values))

    def keyed(self, values: list[Values]) -> Values:
        return _keyed(values[:1] * self.start + values, self.shot.fps)

    def place(self, body: Body, moves: bool) -> tuple[Array, Values]:
        """Its first pose about its own middle, where floats are finest; and the keys that place and move that."""
        middle, first = body.poses[0].mean(axis=0), body.poses[0]
        is_cached = moves and any(own is not first for own in body.poses)
        cache = np.stack([first] * self.sewing + body.poses) - middle if is_cached else None
        # Blender has stated the units and axes, so they need no guessing.
        known = {"check_size": False, "rotate": [0, 0, 0]}
        return first - middle, {"name": body.name, "translate": middle, "cache": cache, **known, **body.fixed}

    def add_cloth(self, cloth: Cloth) -> None:
        slots = [slot for slot in np.unique(cloth.slots).tolist() if _is_region(cloth, slot)]
        groups = {f"slot{slot}": cloth.slots == slot for slot in slots}
        pins = self.pins(cloth)
        if "pin" in cloth.weights and not pins:
            self.shot.warnings.append(f"{cloth.name} has no weight in its Pins group, so nothing holds it")
        positions, placement = self.place(cloth, moves=bool(pins) or "max_distance" in cloth.weights)
        uvs = None if cloth.corner_uvs is None else np.nan_to_num(cloth.corner_uvs, posinf=0, neginf=0)
        mesh = drapery.Mesh(positions, cloth.faces, corner_uvs=uvs, groups=groups)
        values = [self.parameters(cloth, frame) for frame in range(self.start + self.shot.frames)]
        keys = _keyed(values, self.shot.fps)
        # Each table of a key has only the numbers that change.
        for table in keys, *(keys["keys"] or []):
            table.update({key: _map(cloth, key, table[key]) for key in cloth.weights.keys() & table.keys()})
        regions = [
            {"group": group, **self.keyed([_region(own, slot) for own in cloth.values])}
            for slot, group in zip(slots, groups, strict=True)
        ]
        self.scene.add_cloth(mesh, regions=regions or None, **placement, **keys, **pins)
        if len(cloth.seams):
            threads = {"closing_speed": CLOSING_SPEED, "length": _seam_gap(cloth)}
            self.scene.add_attachment(cloth.name, cloth.name, cloth.seams, **threads)

    def parameters(self, cloth: Cloth, frame: int) -> Values:
        given = cloth.values[max(frame - self.start, 0)]
        is_early, has_seams = frame < self.start, bool(len(cloth.seams))
        is_sewing = has_seams and frame < self.sewing
        return {
            **{key: given[key] for key in ("fabric", "thickness", "pressure", "rest_scale", "self_collision")},
            **{key: amount for key, amount in given["maps"].items() if key in cloth.weights},
            "layer": given["layer"] if len(self.shot.cloths) > 1 else None,
            "damping": max(given["damping"], SETTLING_DAMPING * is_early),
            "damping_brakes_flight": is_early,
            "paused": is_early and not (cloth.is_worn or has_seams),
            "gravity_scale": 0 if is_sewing else 1,
            "friction": SEWING_FRICTION if is_sewing else False,
        }

    def pins(self, cloth: Cloth) -> Values:
        """Full weights at full strength are pinned for good. The rest hang on springs, which can be keyed."""
        steps = np.round(cloth.weights.get("pin", np.zeros(0)) * PIN_STEPS)
        strengths = [own["pin_strength"] for own in cloth.values]
        fixed = steps == (PIN_STEPS if min(strengths) == 1 else -1)
        sets = [
            {"vertices": steps == step, **self.keyed([{"strength": own * step / PIN_STEPS} for own in strengths])}
            for step in np.unique(steps[(steps > 0) & ~fixed]).tolist()
        ]
        return {**({"pin": fixed} if fixed.any() else {}), **({"pins": sets} if sets else {})}


def _is_region(cloth: Cloth, slot: int) -> bool:
    return any(own["regions"][slot : slot + 1] not in ([], [{"fabric": None, "rest_scale": 1}]) for own in cloth.values)


def _region(values: Values, slot: int) -> Values:
    own = values["regions"][slot]
    return {**own, "fabric": own["fabric"] or values["fabric"]}


def _map(cloth: Cloth, key: str, amount: float) -> Any:
    """`amount` is that of a vertex with a weight of 1."""
    return cloth.weights[key] * amount if key == "max_distance" else 1 + cloth.weights[key] * (amount - 1)


def _seam_gap(cloth: Cloth) -> float:
    """Metres. Threads that pulled tighter would fight the cloth's contact with itself."""
    return float(max(own["thickness"] * own["self_collision"] for own in cloth.values))


def _shut_seams(cloth: Cloth, poses: Array) -> None:
    """Moves the vertices that are sewn together towards their middle, by no more than that gap."""
    sewn, ends = np.unique(cloth.seams.ravel(), return_inverse=True)
    knots, ends = np.arange(len(sewn)), ends.reshape(-1, 2)
    while (knots[ends[:, 0]] != knots[ends[:, 1]]).any():
        np.minimum.at(knots, ends, knots[ends[:, ::-1]])
    sums = np.zeros_like(poses[:, sewn])
    np.add.at(sums.swapaxes(0, 1), knots, poses[:, sewn].swapaxes(0, 1))
    ways = sums[:, knots] / np.bincount(knots)[knots, None] - poses[:, sewn]
    lengths = np.linalg.norm(ways, axis=2, keepdims=True)
    poses[:, sewn] += ways * np.minimum(1, _seam_gap(cloth) / np.maximum(lengths, 1e-9))


def bake(shot: Shot, progress: Callable[[int, int], None]) -> list[Array]:
    """Each cloth's vertices in the world, in each of the shot's frames. Adds to the shot's warnings."""
    builder = _Builder(shot)
    poses = builder.scene.bake(start=builder.start, progress=progress)
    shot.warnings += builder.scene.warnings
    parts = np.split(poses, np.cumsum([len(own.poses[0]) for own in shot.cloths])[:-1], axis=1)
    for cloth, part in zip(shot.cloths, parts, strict=True):
        if len(cloth.seams):
            _shut_seams(cloth, part)
    return parts


def in_own_space(cloth: Cloth, poses: Array) -> Array:
    matrices = np.stack(cloth.matrices)
    # A matrix that flattens its object has no true inverse.
    inverses = np.linalg.pinv(matrices[:, :3, :3])
    moved = poses - matrices[:, None, :3, 3]
    own: Array = (moved @ inverses.swapaxes(1, 2)).astype(np.float32)
    return own
