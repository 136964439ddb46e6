"""Skinned characters as arrays."""

import json
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _checks
from ._checks import FilePath, Floats
from ._mesh import Mesh
from ._native import write_file

MAX_JOINTS = 1 << 16
# glTF's numbers and names.
COMPONENT_TYPES = {"uint16": 5123, "uint32": 5125, "float32": 5126}
ELEMENT_TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


class Character:
    """A skinned body and its motion, in the form of a body model such as SMPL.

    Args:
        mesh: The body at rest, which is the pose that garments are placed on it in.
        joints: [joints, 3]: where each is at rest. Its axes are then the mesh's.
        parents: [joints]: the number of an earlier joint, or -1 for a root.
        weights: [vertices, joints]. Each row is scaled to add up to 1.
        rotations: Each joint's turn against its parent: [poses, joints, 3] of axes times angles in radians, or
            [poses, joints, 4] of quaternions as x, y, z, w. The motion plays once.
        translations: [poses, 3]: how far the roots have moved.
        fps: Poses a second.
        names: Of the joints, for colliders, pins and winds to follow. They are `joint0` and on by default.
    """

    def __init__(
        self,
        mesh: Mesh,
        joints: ArrayLike,
        parents: ArrayLike,
        weights: ArrayLike,
        *,
        rotations: ArrayLike | None = None,
        translations: ArrayLike | None = None,
        fps: float = 60,
        names: Sequence[str] | None = None,
    ) -> None:
        if not isinstance(mesh, Mesh) or mesh.tetrahedra is not None:
            raise _checks.wrong_type("mesh", mesh, "a drapery.Mesh that has faces")
        self._mesh, self._joints = mesh, _checks.floats("joints", joints, ("joints", 3))
        count = len(self._joints)
        if not 1 <= count <= MAX_JOINTS:
            raise ValueError(f"`joints` has {count} rows, but must have from 1 to {MAX_JOINTS}")
        self._parents = _checks.indices("parents", parents, count, (count,), low=-1)
        for joint in np.flatnonzero(self._parents >= np.arange(count))[:1]:
            raise ValueError(f"`parents[{joint}]` is {self._parents[joint]}, but must be an earlier joint, or -1")
        self._weights = _checks.floats("weights", weights, (len(mesh.positions), count), low=0)
        for vertex in np.flatnonzero(~self._weights.any(axis=1))[:1]:
            raise ValueError(f"`weights[{vertex}]` is all zeros, but each vertex needs a joint")
        self._names = [f"joint{joint}" for joint in range(count)] if names is None else _checks.texts("names", names)
        if len(self._names) != count or len(set(self._names)) != count:
            raise ValueError(f"`names` must have {count} different names, one for each joint")
        self._fps = _checks.number("fps", fps, 0.1, 10_000)
        self._rotations = None if rotations is None else _quaternions(rotations, count)
        poses = "poses" if self._rotations is None else len(self._rotations)
        self._translations = None if translations is None else _checks.floats("translations", translations, (poses, 3))
        for name, keys in ("rotations", self._rotations), ("translations", self._translations):
            if keys is not None and not len(keys):
                raise ValueError(f"`{name}` has no pose")

    def save(self, path: FilePath) -> None:
        """Writes it as a `.glb`, which `dress` takes. It replaces any file of that name."""
        own = _checks.path("path", path)
        if not own.lower().endswith(".glb"):
            raise ValueError(f"`path` is {own!r}, but must end in .glb")
        write_file(own, encode(self))

    def _is_animated(self) -> bool:
        return self._rotations is not None or self._translations is not None

    def __repr__(self) -> str:
        return f"<drapery.Character of {len(self._mesh.positions)} vertices and {len(self._joints)} joints>"


def _quaternions(rotations: ArrayLike, joints: int) -> Floats:
    given = _checks.floats("rotations", rotations, ("poses", joints, 3), ("poses", joints, 4)).astype(np.float64)
    lengths = np.linalg.norm(given, axis=2, keepdims=True)
    if given.shape[2] == 3:
        return np.concatenate([given * np.sinc(lengths / np.pi / 2) / 2, np.cos(lengths / 2)], axis=2, dtype=np.float32)
    for pose, joint, _ in np.argwhere(abs(lengths - 1) > 0.01)[:1]:
        raise ValueError(f"`rotations[{pose}, {joint}]` is no quaternion of length 1")
    unit: Floats = (given / lengths).astype(np.float32)
    return unit


class _Buffer:
    """A GLB's binary chunk, with the tables that describe it."""

    def __init__(self) -> None:
        self.contents = bytearray()
        self.views: list[dict[str, Any]] = []
        self.accessors: list[dict[str, Any]] = []

    def add(self, values: NDArray[Any], dtype: str = "float32") -> int:
        rows = values.reshape(len(values), -1).astype(np.dtype(dtype).newbyteorder("<"))
        self.views.append({"buffer": 0, "byteOffset": len(self.contents), "byteLength": rows.nbytes})
        self.contents += rows.tobytes()
        kind = {"componentType": COMPONENT_TYPES[dtype], "type": ELEMENT_TYPES[rows.shape[1]]}
        limits = {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
        self.accessors.append({"bufferView": len(self.accessors), "count": len(rows), **kind, **limits})
        return len(self.accessors) - 1


def _skin_attributes(weights: Floats, buffer: _Buffer) -> dict[str, int]:
    """Sets of four, the heaviest first."""
    sets = -(-int(np.count_nonzero(weights, axis=1).max()) // 4)
    padded = np.pad(weights / weights.sum(axis=1, keepdims=True), [(0, 0), (0, 3)])
    joints = np.argsort(-padded, axis=1, kind="stable")[:, : 4 * sets]
    shares, attributes = np.take_along_axis(padded, joints, axis=1), {}
    for number in range(sets):
        four = np.s_[:, 4 * number : 4 * number + 4]
        attributes[f"JOINTS_{number}"] = buffer.add(np.where(shares[four] > 0, joints[four], 0), "uint16")
        attributes[f"WEIGHTS_{number}"] = buffer.add(shares[four])
    return attributes


def _clip(character: Character, roots: list[int], buffer: _Buffer) -> dict[str, Any]:
    tracks = []
    if character._rotations is not None:
        tracks += [(joint, "rotation", keys) for joint, keys in enumerate(character._rotations.swapaxes(0, 1))]
    if character._translations is not None:
        tracks += [(root, "translation", character._translations + character._joints[root]) for root in roots]
    times = buffer.add(np.arange(len(tracks[0][2])) / character._fps)
    targets = [{"node": joint, "path": path} for joint, path, _ in tracks]
    return {
        "name": "motion",
        "samplers": [{"input": times, "output": buffer.add(keys)} for _, _, keys in tracks],
        "channels": [{"sampler": number, "target": target} for number, target in enumerate(targets)],
    }


def encode(character: Character) -> bytes:
    """As a GLB."""
    joints, parents, buffer = character._joints, character._parents, _Buffer()
    count, roots = len(joints), np.flatnonzero(parents < 0).tolist()
    offsets = joints - np.where(parents[:, None] < 0, 0, joints[parents])
    nodes: list[dict[str, Any]] = [
        {"name": name, "translation": offset} for name, offset in zip(character._names, offsets.tolist(), strict=True)
    ]
    for joint in np.flatnonzero(parents >= 0).tolist():
        nodes[parents[joint]].setdefault("children", []).append(joint)
    nodes += [{"name": "skeleton", "children": roots}, {"name": "body", "mesh": 0, "skin": 0}]
    # By columns.
    inverse_binds = np.tile(np.eye(4), (count, 1, 1))
    inverse_binds[:, 3, :3] = -joints
    attributes = {"POSITION": buffer.add(character._mesh.positions), **_skin_attributes(character._weights, buffer)}
    indices = buffer.add(character._mesh.triangles.ravel(), "uint32")
    document = {
        "asset": {"version": "2.0", "generator": "drapery"},
        "scene": 0,
        "scenes": [{"nodes": [count, count + 1]}],
        "nodes": nodes,
        "meshes": [{"primitives": [{"attributes": attributes, "indices": indices}]}],
        "skins": [{"joints": list(range(count)), "inverseBindMatrices": buffer.add(inverse_binds)}],
        **({"animations": [_clip(character, roots, buffer)]} if character._is_animated() else {}),
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{"byteLength": len(buffer.contents)}],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(buffer.contents), b"BIN")
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks) + len(buffer.contents)) + chunks + buffer.contents
