"""Meshes as arrays."""

from __future__ import annotations

import itertools
import re
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _checks, _native
from ._checks import FilePath, Floats, Indices

MAX_VERTICES = 1 << 23
# An OBJ parts names at spaces, and has other uses for the rest.
NOT_IN_A_GROUP_NAME = re.compile(r"[\s#\\\0]")


class Mesh:
    """A surface, or a solid's tetrahedra. It keeps its own copy of each array, and cannot be changed.

    Args:
        positions: [vertices, 3], in metres.
        faces: [faces, corners] of vertex numbers from 0; or a list of faces that differ in their numbers of corners.
        uvs: [vertices, 2]. The warp of a fabric runs along u.
        corner_uvs: In place of `uvs`, for a mesh that has UV seams: [corners, 2], face after face.
        groups: Faces by name, as numbers or as a mask. `pin`, `regions` and maps take a `group`.
        tetrahedra: In place of `faces`: [tetrahedra, 4].
    """

    def __init__(
        self,
        positions: ArrayLike,
        faces: ArrayLike | Sequence[Sequence[int]] | None = None,
        *,
        uvs: ArrayLike | None = None,
        corner_uvs: ArrayLike | None = None,
        groups: Mapping[str, ArrayLike] | None = None,
        tetrahedra: ArrayLike | None = None,
    ) -> None:
        given = _checks.array("positions", positions, "fiu", ("vertices", 3))
        count = len(given)
        if not 3 <= count <= MAX_VERTICES:
            raise ValueError(f"`positions` has {count} vertices, but must have from 3 to {MAX_VERTICES}")
        self._positions = _checks.floats("positions", given)
        self._tetrahedra = None
        self._sizes = self._corners = np.zeros(0, np.int64)
        if tetrahedra is None:
            self._sizes, self._corners = _read_faces(faces, count)
        elif any(own is not None for own in (faces, uvs, corner_uvs, groups)):
            raise ValueError("`tetrahedra` takes no `faces`, UVs or `groups`; give a solid those as its `surface`")
        else:
            self._tetrahedra = _checks.indices("tetrahedra", tetrahedra, count, ("tetrahedra", 4))
            if not len(self._tetrahedra):
                raise ValueError("`tetrahedra` is empty")
        if uvs is not None and corner_uvs is not None:
            raise ValueError("give `uvs` or `corner_uvs`, and not both")
        if uvs is not None:
            corner_uvs = _checks.floats("uvs", uvs, (count, 2))[self._corners]
        shapes = (len(self._corners), 2), (len(self._sizes), int(self._sizes.max(initial=0)), 2)
        self._uvs = (
            None
            if corner_uvs is None
            else _checks.floats("corner_uvs", corner_uvs, *shapes[: 1 + self._is_even()]).reshape(-1, 2)
        )
        self._groups = _read_groups(groups, len(self._sizes))

    @staticmethod
    def load(path: FilePath, group: str | Sequence[str] | None = None) -> Mesh:
        """Reads an OBJ, glTF, GLB, VRM, FBX, PLY or STL, or a tetrahedral mesh; or some of its groups or nodes.

        The vertices are the file's own, in its order. Faces of over four corners are split. In the names of groups,
        `_` stands for a space, `#` or a backslash.
        """
        arrays, warnings = _native.read_mesh(_checks.path("path", path), _checks.texts("group", group))
        _checks.warn(warnings)
        if not len(arrays["sizes"]):
            raise _native.Error(f"{path}: has only lines or points; give its path to `Scene.add_rope`")
        return from_arrays(arrays)

    @staticmethod
    def grid(size: ArrayLike = (1, 1), vertices: ArrayLike = (45, 45)) -> Mesh:
        """Quads that are centred in XZ and face +Y, with x running fastest. `size` is in metres."""
        width, depth = _checks.floats("size", size, (2,), low=1e-4).tolist()
        columns, rows = _checks.indices("vertices", vertices, MAX_VERTICES, (2,), low=2).tolist()
        if columns * rows > MAX_VERTICES:
            raise ValueError(f"`vertices` makes {columns * rows} in all, but the limit is {MAX_VERTICES}")
        u, v = (own.ravel() for own in np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows)))
        firsts = np.arange(columns * rows).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
        positions = np.stack([(u - 0.5) * width, 0 * u, (v - 0.5) * depth], axis=1)
        return Mesh(positions, firsts + np.array([0, columns, columns + 1, 1]), uvs=np.stack([u, 1 - v], axis=1))

    @property
    def positions(self) -> Floats:
        """[vertices, 3]."""
        return self._positions

    @property
    def faces(self) -> Indices | list[Indices]:
        """[faces, corners]; or a list, if they differ in their numbers of corners."""
        if self._is_even():
            return self._corners.reshape(len(self._sizes), int(self._sizes.max(initial=3)))
        return np.split(self._corners, np.cumsum(self._sizes)[:-1])

    @property
    def triangles(self) -> Indices:
        """[triangles, 3]: each face as a fan from its first corner."""
        fans = self._sizes - 2
        firsts = np.repeat(np.cumsum(self._sizes) - self._sizes, fans)
        seconds = firsts + 1 + np.arange(len(firsts)) - np.repeat(np.cumsum(fans) - fans, fans)
        places: Indices = np.stack([firsts, seconds, seconds + 1], axis=1)
        return self._corners[places]

    @property
    def corner_uvs(self) -> Floats | None:
        """[corners, 2], face after face."""
        return self._uvs

    @property
    def groups(self) -> Mapping[str, Indices]:
        """The numbers of the faces in each."""
        return MappingProxyType(self._groups)

    @property
    def tetrahedra(self) -> Indices | None:
        """[tetrahedra, 4]."""
        return self._tetrahedra

    def with_positions(self, positions: ArrayLike) -> Mesh:
        """The same mesh in another pose."""
        moved = object.__new__(Mesh)
        vars(moved).update(vars(self), _positions=_checks.floats("positions", positions, self._positions.shape))
        return moved

    def save(self, path: FilePath) -> None:
        """Writes a surface as `.obj`, or tetrahedra as MEDIT's `.mesh`. It replaces any file of that name."""
        own, (extension, contents) = _checks.path("path", path), encode(self)
        if not own.lower().endswith(extension):
            raise ValueError(f"`path` is {own!r}, but for this mesh must end in {extension}")
        _native.write_file(own, contents)

    def _is_even(self) -> bool:
        return bool((self._sizes == self._sizes[:1]).all())

    def __repr__(self) -> str:
        parts = f"{len(self._sizes)} faces" if self._tetrahedra is None else f"{len(self._tetrahedra)} tetrahedra"
        return f"<drapery.Mesh of {len(self._positions)} vertices and {parts}>"


def _read_faces(faces: object, vertices: int) -> tuple[Indices, Indices]:
    """Each face's number of corners, and those corners."""
    if faces is None:
        raise TypeError("a mesh needs `faces` or `tetrahedra`")
    if (
        isinstance(faces, list | tuple)
        and faces
        and all(isinstance(own, list | tuple) or np.ndim(own) == 1 for own in faces)
    ):
        sizes = np.array([len(face) for face in faces])
        corners = _checks.array("faces", list(itertools.chain.from_iterable(faces)), "iu", ("corners",))
        strays = np.flatnonzero((corners < 0) | (corners >= vertices))
        if len(strays):
            face = int(np.searchsorted(np.cumsum(sizes), strays[0], side="right"))
            _checks.indices(f"faces[{face}]", faces[face], vertices)
    else:
        corners = _checks.indices("faces", faces, vertices, ("faces", "corners"))
        sizes = np.full(len(corners), corners.shape[1])
    if not len(sizes) or sizes.min() < 3:
        raise ValueError("`faces` must have at least one face, and each must have three corners or more")
    return sizes, _checks.indices("faces", corners.ravel(), vertices)


def _read_groups(groups: object, faces: int) -> dict[str, Indices]:
    if groups is None:
        return {}
    if not isinstance(groups, Mapping):
        raise _checks.wrong_type("groups", groups, "a dict of faces by name")
    for name in groups:
        if not _checks.text("groups", name) or NOT_IN_A_GROUP_NAME.search(name):
            raise ValueError(f"`groups` has {name!r}, but a name must not be empty or hold a space, `#` or backslash")
    return {name: _checks.selection(f"groups[{name!r}]", own, faces) for name, own in groups.items()}


def from_arrays(arrays: _native.MeshArrays) -> Mesh:
    if len(arrays["tetrahedra"]):
        return Mesh(arrays["positions"], tetrahedra=arrays["tetrahedra"].reshape(-1, 4))
    sizes, corners = arrays["sizes"], arrays["corners"]
    if not len(sizes):
        raise _native.Error("a rope has no faces to make a mesh of; use `Scene.positions`")
    is_even = (sizes == sizes[0]).all()
    groups: dict[str, NDArray[np.bool_]] = {}
    for name, is_inside in arrays["groups"]:
        name = NOT_IN_A_GROUP_NAME.sub("_", name) or "_"
        groups[name] = is_inside | groups.get(name, False)
    # The library's v runs down a picture.
    uvs = arrays["uvs"].reshape(-1, 2) * np.array([1, -1]) + np.array([0, 1])
    faces = (
        corners.reshape(len(sizes), -1)
        if is_even
        else [own.tolist() for own in np.split(corners, np.cumsum(sizes)[:-1])]
    )
    return Mesh(arrays["positions"], faces, corner_uvs=uvs if len(uvs) else None, groups=groups)


def _lines(line: str, rows: NDArray[Any]) -> str:
    return line * len(rows) % tuple(rows.ravel().tolist())


def encode(mesh: Mesh) -> tuple[str, bytes]:
    """An extension, and a file of that kind. Nine digits give back the same 32-bit float."""
    if mesh._tetrahedra is not None:
        points, cells = _lines("%.9g %.9g %.9g 0\n", mesh._positions), _lines("%d %d %d %d 0\n", mesh._tetrahedra + 1)
        body = f"Vertices\n{len(mesh._positions)}\n{points}Tetrahedra\n{len(mesh._tetrahedra)}\n{cells}"
        return ".mesh", f"MeshVersionFormatted 2\nDimension 3\n{body}End\n".encode()
    text, corner, numbers = _lines("v %.9g %.9g %.9g\n", mesh._positions), " %d", mesh._corners
    if mesh._uvs is not None:
        uvs, uv_of = np.unique(mesh._uvs, axis=0, return_inverse=True)
        text += _lines("vt %.9g %.9g\n", uvs)
        corner, numbers = " %d/%d", np.stack([numbers, uv_of.ravel()], axis=1)
    faces = [f"f{corner * size}\n" for size in mesh._sizes.tolist()]
    if mesh._groups:
        names: list[list[str]] = [[] for _ in faces]
        for name, members in mesh._groups.items():
            for face in np.unique(members).tolist():
                names[face].append(name.replace("%", "%%"))
        for face, (before, own) in enumerate(itertools.pairwise([[], *names])):
            if own != before:
                faces[face] = " ".join(["g", *own]) + "\n" + faces[face]
    return ".obj", (text + "".join(faces) % tuple((numbers + 1).ravel().tolist())).encode()
