"""Turns keyword arguments into the plain values of a scene file, and arrays into files for it to name."""

import hashlib
import io
import json
import math
import numbers
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _character, _checks, _mesh
from ._character import Character
from ._mesh import Mesh

MAX_DEPTH = 16
FILE_KEYS = {"mesh", "surface", "proxy", "pattern", "file", "cache", "neural", "texture"}
MAP_KEYS = {"max_distance", "backstop", "mass", "stiffness", "bending_stiffness", "collides"}


class Keys:
    """The keys of one table. `plain` has them as TOML could, and `files` what they name that is not on disk."""

    def __init__(self, keys: Mapping[str, object], owner: str = "the scene", vertices: float = math.inf) -> None:
        self.files: list[tuple[str, str, bytes]] = []
        self._owner, mesh = owner, keys.get("mesh")
        # A solid's pins and maps are those of its `surface`.
        self._vertices = len(mesh.positions) if isinstance(mesh, Mesh) and keys.get("surface") is None else vertices
        self.plain = self._table("", keys, 0)

    def _table(self, prefix: str, table: Mapping[Any, object], depth: int) -> dict[str, Any]:
        plain = {}
        for key, value in table.items():
            if not isinstance(key, str):
                raise TypeError(f"the keys of `{prefix[:-1] or 'keys'}` must be text, but one is {key!r}")
            if value is not None:
                plain[_checks.text(prefix + "keys", key)] = self._entry(prefix + key, key, value, depth)
        return plain

    def _entry(self, name: str, key: str, value: object, depth: int) -> object:
        """What a key's value means depends on the key."""
        is_array = _is_array(value)
        if key in FILE_KEYS and isinstance(value, str):
            return _checks.text(name, _checks.path(name, value))
        if key == "cache" and not isinstance(value, os.PathLike):
            return self._file(name, ".npy", self._cache(name, value))
        if key == "pattern" and isinstance(value, Mapping):
            return self._file(name, ".json", json.dumps(self._plain(name, value, 0, is_json=True)).encode())
        if key == "mesh" and is_array:
            raise _checks.wrong_type(name, value, "a path, or a drapery.Mesh(positions, faces)")
        if is_array and (name == "pin" or (key == "vertices" and name.startswith("pin"))):
            return _checks.selection(name, value, self._vertices).tolist()
        if is_array and name in MAP_KEYS and not math.isinf(self._vertices):
            return _checks.array(name, value, "fiu", (int(self._vertices),)).tolist()
        return self._plain(name, value, depth)

    def _plain(self, name: str, value: object, depth: int, is_json: bool = False) -> object:
        if depth > MAX_DEPTH:
            raise ValueError(f"`{name}` is nested over {MAX_DEPTH} deep")
        if isinstance(value, str):
            return _checks.text(name, value)
        if isinstance(value, bool | np.bool_) or (is_json and value is None):
            return value if value is None else bool(value)
        if isinstance(value, numbers.Integral):
            if abs(int(value)) >> 53:
                raise ValueError(f"`{name}` is too large a whole number")
            return int(value)
        if isinstance(value, numbers.Real):
            return float(value)
        if isinstance(value, os.PathLike):
            return _checks.text(name, _checks.path(name, value))
        if isinstance(value, Mesh):
            return self._file(name, *_mesh.encode(value))
        if isinstance(value, Character):
            return self._file(name, ".glb", _character.encode(value))
        if isinstance(value, Mapping) and is_json:
            return {str(key): self._plain(f"{name}.{key}", own, depth + 1, True) for key, own in value.items()}
        if isinstance(value, Mapping):
            return self._table(name + ".", value, depth + 1)
        if isinstance(value, list | tuple):
            return [self._plain(f"{name}[{place}]", own, depth + 1, is_json) for place, own in enumerate(value)]
        if isinstance(value, range) or hasattr(value, "__array__"):
            given = _checks.array(name, value, "fiubU")
            return (given.astype(np.float64) if given.dtype.kind in "fu" else given).tolist()
        raise _checks.wrong_type(name, value, "a number, text, a path, a list, a dict or an array")

    def _cache(self, name: str, poses: object) -> bytes:
        own = _checks.floats(
            name, poses, ("poses", "vertices" if math.isinf(self._vertices) else int(self._vertices), 3)
        )
        if not own.size:
            raise ValueError(f"`{name}` has no pose")
        np.save(file := io.BytesIO(), own)
        return file.getvalue()

    def _file(self, name: str, extension: str, contents: bytes) -> str:
        """Named for its contents, so that equal meshes are read once, and saving replaces no other file."""
        file = f"drapery-{hashlib.sha256(contents).hexdigest()[:24]}{extension}"
        self.files.append((file, f"`{name}` of {self._owner}", contents))
        return file


def _is_array(value: object) -> bool:
    """Also for a flat list of numbers."""
    if isinstance(value, list | tuple | set | frozenset):
        return all(isinstance(own, numbers.Number | np.bool_) for own in value)
    return isinstance(value, range) or (hasattr(value, "__array__") and getattr(value, "ndim", 1) > 0)
