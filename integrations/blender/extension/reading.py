"""Reads objects and their settings as Blender has evaluated them, in drapery's units and axes."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import bpy
import numpy as np

from . import objects
from .objects import Refusal
from .shot import Array, Body, Cloth, Values

# From Blender's axes, in which +Z is up.
Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
EARTH = (0, 0, -9.81)
CONTAINERS = {"AUTO": None, "TRUE": True, "FALSE": False}
MAPS = ("max_distance", "mass", "stiffness")


def metres_per_unit(scene: bpy.types.Scene) -> float:
    return 1.0 if scene.unit_settings.system == "NONE" else float(scene.unit_settings.scale_length)


def matrix_of(evaluated: bpy.types.Object, scene: bpy.types.Scene) -> Array:
    matrix: Array = Y_UP @ np.array(evaluated.matrix_world)
    matrix[:3] *= metres_per_unit(scene)
    return matrix


def _column(collection: bpy.types.bpy_prop_collection, key: str, dtype: type, width: int = 1) -> Array:
    values: Array = np.empty(len(collection) * width, dtype)
    collection.foreach_get(key, values)
    return values.reshape(-1, width) if width > 1 else values


@contextmanager
def _mesh_of(evaluated: bpy.types.Object, **options: Any) -> Iterator[bpy.types.Mesh | None]:
    try:
        yield evaluated.to_mesh(**options)
    finally:
        evaluated.to_mesh_clear()


def pose(evaluated: bpy.types.Object, scene: bpy.types.Scene, corners: int) -> Array | None:
    """Its vertices in the world; or `None` if its faces no longer have that many corners."""
    with _mesh_of(evaluated) as mesh:
        if mesh is None or len(mesh.loops) != corners:
            return None
        matrix, own = matrix_of(evaluated, scene), _column(mesh.attributes["position"].data, "vector", np.float32, 3)
    placed: Array = (own @ matrix[:3, :3].T + matrix[:3, 3]).astype(np.float32)
    return placed


def _loops(evaluated: bpy.types.Object, mesh: bpy.types.Mesh) -> list[range]:
    """Of each face. A mirrored object's run backwards, so that its faces keep their fronts."""
    starts = [*_column(mesh.polygons, "loop_start", np.int32).tolist(), len(mesh.loops)]
    step = -1 if evaluated.matrix_world.is_negative else 1
    return [range(start, end)[::step] for start, end in pairwise(starts)]


def _faces(mesh: bpy.types.Mesh, loops: list[range]) -> list[list[int]]:
    corners = _column(mesh.loops, "vertex_index", np.int32).tolist()
    return [[corners[loop] for loop in own] for own in loops]


def collider(obj: bpy.types.Object, depsgraph: bpy.types.Depsgraph) -> Body | None:
    """`None` if it has no area."""
    evaluated = obj.evaluated_get(depsgraph)
    with _mesh_of(evaluated) as mesh:
        is_flattened = np.linalg.matrix_rank(np.array(evaluated.matrix_world)[:3, :3]) < 2
        if not mesh or is_flattened or not _column(mesh.polygons, "area", np.float32).any():
            return None
        faces = _faces(mesh, _loops(evaluated, mesh))
    return Body(obj.name_full, obj.session_uid, faces, {"container": CONTAINERS[obj.drapery.container]})


def _weights(obj: bpy.types.Object, mesh: bpy.types.Mesh, name: str) -> Array:
    if name not in obj.vertex_groups:
        raise Refusal(f"{obj.name} has no vertex group {name}; choose another, or clear the field")
    index = obj.vertex_groups[name].index
    return np.array([next((own.weight for own in at.groups if own.group == index), 0.0) for at in mesh.vertices])


def cloth(obj: bpy.types.Object, depsgraph: bpy.types.Depsgraph, earlier_modifiers: int) -> Cloth:
    evaluated, settings = obj.evaluated_get(depsgraph), obj.drapery
    groups = {key: getattr(settings, f"{key}_group") for key in ("pin", *MAPS)}
    with _mesh_of(evaluated, preserve_all_data_layers=True, depsgraph=depsgraph) as mesh:
        if not mesh or not mesh.polygons:
            raise Refusal(f"{obj.name} has no faces, so it cannot be cloth; fill it, or change its role")
        loops, uvs = _loops(evaluated, mesh), mesh.uv_layers.active
        is_seam = _column(mesh.edges, "is_loose", bool) & settings.sewing
        return Cloth(
            obj.name_full,
            obj.session_uid,
            _faces(mesh, loops),
            {"proxy": settings.proxy or None},
            corner_uvs=_column(uvs.uv, "vector", np.float32, 2)[np.concatenate(loops)] if uvs else None,
            slots=_column(mesh.polygons, "material_index", np.int32),
            seams=_column(mesh.edges, "vertices", np.int32, 2)[is_seam],
            weights={key: _weights(obj, mesh, name) for key, name in groups.items() if name},
            earlier_modifiers=earlier_modifiers,
            is_worn=objects.is_worn(obj),
        )


def _fabric(settings: Any) -> str | Values:
    if settings.fabric != "CUSTOM":
        return str(settings.fabric.lower().replace("_", "-"))
    stiffness = {"stretch": settings.stretch, "shear": settings.shear, "bending": settings.bending * 1e-6}
    return {"density": settings.density * 1e-3, **stiffness}


def cloth_values(obj: bpy.types.Object) -> Values:
    """Blender writes keyed and driven values back to the original objects."""
    settings = obj.drapery

    def region(material: bpy.types.Material | None) -> Values:
        own = material.drapery if material else None
        fabric = _fabric(own) if own and own.fabric != "OBJECT" else None
        return {"fabric": fabric, "rest_scale": own.rest_scale if own else 1.0}

    return {
        **{key: getattr(settings, key) for key in ("damping", "pressure", "rest_scale", "self_collision", "layer")},
        "fabric": _fabric(settings),
        "thickness": settings.thickness * 1e-3,
        "pin_strength": settings.pin_strength,
        "maps": {"max_distance": settings.max_distance * 1e-2, "mass": settings.mass, "stiffness": settings.stiffness},
        "regions": [region(slot.material) for slot in obj.material_slots],
    }


def wind_values(scene: bpy.types.Scene) -> Values:
    return {"velocity": (Y_UP[:3, :3] @ scene.drapery.wind).tolist(), "turbulence": scene.drapery.turbulence}


def gravity(scene: bpy.types.Scene) -> Array:
    """In Blender's units and axes."""
    return np.array(scene.gravity if scene.use_gravity else (0, 0, 0), float)


def world_values(gravities: list[Array], scene: bpy.types.Scene) -> list[Values]:
    """Blender leaves its gravity at 9.81 units when the unit scale changes. If it ever has that, it means Earth's."""
    unit = 1.0 if any(np.allclose(own, EARTH) for own in gravities) else metres_per_unit(scene)
    return [{"gravity": (Y_UP[:3, :3] @ own * unit).tolist()} for own in gravities]
