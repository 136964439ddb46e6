"""Installs the built extension in a Blender of no user's, and sets up scenes for the tests and the benchmark."""

import os
import sys
import tempfile
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

# Blender reads this as it starts, so that must wait.
HOME = tempfile.TemporaryDirectory()
os.environ["BLENDER_USER_RESOURCES"] = HOME.name

import bpy  # noqa: E402
from mathutils import Vector  # noqa: E402
from mathutils.bvhtree import BVHTree  # noqa: E402


def install(extension: str) -> None:
    bpy.ops.extensions.package_install_files(filepath=extension, repo="user_default", enable_on_install=True)


def leave(status: int) -> NoReturn:
    """Blender's module may crash as Python shuts down."""
    HOME.cleanup()
    sys.stdout.flush()
    os._exit(status)


def new_scene(frames: int) -> bpy.types.Scene:
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.frame_end = frames
    return bpy.context.scene


def add_mesh(name: str, positions: ArrayLike, faces: Any, edges: Any = ()) -> bpy.types.Object:
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(np.asarray(positions).tolist(), edges, faces, shade_flat=False)
    obj = bpy.data.objects.new(name, mesh)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def grid(side: int, size: float = 1) -> tuple[NDArray[Any], list[list[int]]]:
    """Level, with x running fastest."""
    steps = np.linspace(-size / 2, size / 2, side)
    firsts = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    return np.array([[x, y, 0] for y in steps for x in steps]), (firsts + np.array([0, 1, side + 1, side])).tolist()


def add_group(obj: bpy.types.Object, name: str, vertices: ArrayLike, weight: float = 1) -> str:
    group = obj.vertex_groups.get(name) or obj.vertex_groups.new(name=name)
    group.add(np.asarray(vertices).tolist(), weight, "REPLACE")
    return name


def vertices_at(obj: bpy.types.Object, frame: float) -> NDArray[Any]:
    """As Blender evaluates them, in its world."""
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    own, matrix = np.empty(3 * len(evaluated.data.vertices), np.float32), np.array(evaluated.matrix_world)
    evaluated.data.vertices.foreach_get("co", own)
    placed: NDArray[Any] = own.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]
    return placed


def strains(obj: bpy.types.Object, positions: NDArray[Any]) -> NDArray[Any]:
    """Of each edge that has a face, against the mesh in the world."""
    ends = np.array([edge.vertices for edge in obj.data.edges if not edge.is_loose]).T
    rest = np.array([obj.matrix_world @ vertex.co for vertex in obj.data.vertices])
    now, before = (np.linalg.norm(own[ends[0]] - own[ends[1]], axis=1) for own in (positions, rest))
    ratios: NDArray[Any] = abs(now / before - 1)
    return ratios


def crossings(cloth: bpy.types.Object, body: bpy.types.Object, frame: int) -> int:
    """How many of the cloth's faces pass through the body's."""
    first, second = (
        BVHTree.FromPolygons(vertices_at(own, frame).tolist(), [face.vertices for face in own.data.polygons])
        for own in (cloth, body)
    )
    return len({face for face, _ in first.overlap(second)})


def paint(obj: bpy.types.Object, color: tuple[float, float, float]) -> bpy.types.Material:
    material = bpy.data.materials.new(obj.name)
    material.diffuse_color, material.roughness = (*color, 1), 0.9
    obj.data.materials.append(material)
    return material


def render(
    path: Path, eye: ArrayLike, target: ArrayLike, size: tuple[int, int] = (420, 420), samples: int = 12
) -> None:
    """With Cycles, which needs no display."""
    scene = bpy.context.scene
    if not scene.camera:
        scene.camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
        sun = bpy.data.objects.new("sun", bpy.data.lights.new("sun", "SUN"))
        sun.data.energy, sun.data.angle, sun.rotation_euler = 3, 0.3, (0.9, 0, 0.6)
        scene.collection.objects.link(scene.camera)
        scene.collection.objects.link(sun)
        scene.world = bpy.data.worlds.new("world")
        scene.world.color = 0.45, 0.48, 0.52
    scene.camera.location = eye
    scene.camera.rotation_euler = (Vector(target) - Vector(eye)).to_track_quat("-Z", "Y").to_euler()
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", samples, False
    scene.render.resolution_x, scene.render.resolution_y, scene.render.filepath = *size, str(path)
    scene.view_settings.view_transform = "Standard"
    bpy.ops.render.render(write_still=True)
