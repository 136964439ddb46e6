"""Bakes the same scenes with Blender's own cloth and with the extension, and prints a table of both."""

import argparse
import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import stage
from stage import bpy  # type: ignore[attr-defined]

FRAMES = 48
# Metres between cloth and anything else, for both.
GAP = 0.004


def sheet() -> tuple[bpy.types.Object, bpy.types.Object]:
    """A metre square that starts level, swings down from two corners, and meets a ball."""
    cloth = stage.add_mesh("sheet", *stage.grid(45))
    stage.add_group(cloth, "pins", [0, 44])
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=4, radius=0.2, location=(0, -0.4, -0.6))
    return cloth, bpy.context.object


def skirt() -> tuple[bpy.types.Object, bpy.types.Object]:
    """The gallery's skirt, on a figure that sets off from a stand and runs."""
    import bmesh
    import drapery

    scene, path = drapery.Scene(fps=24), Path(stage.HOME.name) / "runner.glb"
    clips = [{"clip": "Stand", "seconds": 0.2}, {"clip": "Run", "blend": 0.5}]
    figure = scene.add_character("builtin:figure", name="figure", animation=clips)
    garment = scene.mesh(scene.add_cloth("builtin:skirt", character=figure, pin={"top": 1}, self_collision=False))
    scene.export(path, FRAMES, only=figure)
    bpy.ops.import_scene.gltf(filepath=str(path))
    body = bpy.data.objects["figure"]
    cloth = stage.add_mesh("skirt", garment.positions[:, [0, 2, 1]] * [1, -1, 1], np.asarray(garment.faces).tolist())
    welded = bmesh.new()
    welded.from_mesh(cloth.data)
    bmesh.ops.remove_doubles(welded, verts=welded.verts, dist=1e-5)
    welded.to_mesh(cloth.data)
    heights = np.array([vertex.co.z for vertex in cloth.data.vertices])
    stage.add_group(cloth, "pins", np.flatnonzero(heights > heights.max() - 0.03))
    stage.add_group(cloth, "Hips", range(len(heights)))
    cloth.modifiers.new("skin", "ARMATURE").object = body.parent
    return cloth, body


def bake_with_blender(cloth: bpy.types.Object, body: bpy.types.Object, quality: int, stiffness: float) -> None:
    """`stiffness` is a factor on its default tension and compression."""
    modifier = cloth.modifiers.new("cloth", "CLOTH")
    settings, collisions = modifier.settings, modifier.collision_settings
    settings.vertex_group_mass, settings.quality = "pins", quality
    settings.tension_stiffness *= stiffness
    settings.compression_stiffness *= stiffness
    collisions.use_self_collision, collisions.self_distance_min, collisions.distance_min = True, GAP / 2, GAP / 2
    body.modifiers.new("collision", "COLLISION")
    body.collision.thickness_outer = GAP / 2
    modifier.point_cache.frame_end = FRAMES
    with bpy.context.temp_override(object=cloth, point_cache=modifier.point_cache):
        bpy.ops.ptcache.bake(bake=True)


def bake_with_drapery(cloth: bpy.types.Object, body: bpy.types.Object) -> None:
    cloth.drapery.role, cloth.drapery.pin_group, body.drapery.role = "CLOTH", "pins", "COLLIDER"
    # Blender's cloth has no time to settle either.
    bpy.context.scene.drapery.settle = 0
    bpy.ops.drapery.bake()


SOLVERS: dict[str, Callable[[bpy.types.Object, bpy.types.Object], None]] = {
    "Blender": partial(bake_with_blender, quality=5, stiffness=1),
    "Blender, stiffened": partial(bake_with_blender, quality=20, stiffness=100),
    "drapery": bake_with_drapery,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("extension", help="the built .zip")
    parser.add_argument("pictures", type=Path, help="a folder for the last frame of each bake")
    arguments = parser.parse_args()
    stage.install(arguments.extension)
    import drapery

    rows = ["| Scene | Vertices | Cloth | Seconds | Mean strain | Largest strain | Faces through the body |"]
    rows.append("|---" * 7 + "|")
    for build in sheet, skirt:
        for name, bake in SOLVERS.items():
            stage.new_scene(FRAMES)
            (cloth, body), frames = build(), range(1, FRAMES + 1)
            started = time.perf_counter()
            bake(cloth, body)
            seconds = time.perf_counter() - started
            strains = np.array([stage.strains(cloth, stage.vertices_at(cloth, frame)) for frame in frames])
            through = np.mean([stage.crossings(cloth, body, frame) for frame in frames])
            figures = f"{seconds:.1f} | {strains.mean():.2%} | {strains.max():.0%} | {through:.1f}"
            rows.append(f"| `{build.__name__}` | {len(cloth.data.vertices):,} | {name} | {figures} |")
            stage.paint(cloth, (0.05, 0.2, 0.45))
            middle = stage.vertices_at(cloth, FRAMES).mean(axis=0)
            stage.render(arguments.pictures.resolve() / f"{build.__name__} {name}.png", middle + [2, -1.5, 0.4], middle)
    print(f"\nBlender {bpy.app.version_string} on {os.cpu_count()} cores; drapery on {drapery.adapter()}.\n")
    print("\n".join(rows))
    stage.leave(0)


if __name__ == "__main__":
    main()
