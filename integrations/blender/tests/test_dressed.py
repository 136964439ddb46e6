"""An artist's whole round, on other people's files."""

import json
import os
import subprocess
import sys
from pathlib import Path

import bpy
import numpy as np
import pytest
import stage
from bl_ext.user_default.drapery import simulation

SAMPLES = Path(os.environ.get("DRAPERY_SAMPLES", ""))
FRAMES = 32 if "DRAPERY_FULL" in os.environ else 10
# In a Blender that has no extension.
REOPEN = """
import json, sys, stage, bpy
assert not hasattr(bpy.types.Object, "drapery")
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
skirt, frames = bpy.data.objects["skirt"], range(1, bpy.context.scene.frame_end + 1)
with open(sys.argv[2], "w") as file:
    json.dump([stage.vertices_at(skirt, frame).tolist() for frame in frames], file)
stage.leave(0)
"""


def walker():
    bpy.ops.import_scene.gltf(filepath=str(SAMPLES / "characters/AnimationLibrary_Godot_Standard.gltf"))
    body = bpy.data.objects["Mannequin"]
    animation = body.parent.animation_data
    animation.action = bpy.data.actions["Walk_Loop"]
    animation.action_slot = animation.action.slots[0]
    return body, body.parent


def skirt_on(body, rig):
    """Placed and given its weights with Blender's own tools, in the rest pose."""
    rig.data.pose_position = "REST"
    bpy.ops.wm.obj_import(filepath=str(SAMPLES / "garments/mh_long_skirt.obj"))
    skirt = bpy.context.object
    skirt.name, skirt.scale, skirt.location = "skirt", (0.115, 0.1, 0.115), (0, 0.04, 0.89)
    weights = skirt.modifiers.new("weights", "DATA_TRANSFER")
    weights.object, weights.use_vert_data, weights.data_types_verts = body, True, {"VGROUP_WEIGHTS"}
    bpy.ops.object.datalayout_transfer(modifier="weights")
    bpy.ops.object.modifier_apply(modifier="weights")
    skirt.modifiers.new("skin", "ARMATURE").object = rig
    rig.data.pose_position = "POSE"
    bpy.ops.object.shade_smooth()
    stage.paint(skirt, (0.05, 0.2, 0.45))
    return skirt


@pytest.mark.skipif("DRAPERY_SAMPLES" not in os.environ, reason="set DRAPERY_SAMPLES")
def test_a_walker_is_dressed_baked_saved_reopened_and_rendered(tmp_path, pictures, monkeypatch):
    scene, frames = stage.new_scene(FRAMES), range(1, FRAMES + 1)
    body, rig = walker()
    skirt = skirt_on(body, rig)
    waist = np.argsort([vertex.co.y for vertex in skirt.data.vertices])[-36:]
    skinned = np.array([stage.vertices_at(skirt, frame) for frame in frames])
    through_skinned = sum(stage.crossings(skirt, body, frame) for frame in frames)

    baked, bake = [], simulation.bake
    monkeypatch.setattr(simulation, "bake", lambda *arguments: baked.extend(bake(*arguments)) or baked)
    skirt.drapery.role, skirt.drapery.pin_group = "CLOTH", stage.add_group(skirt, "waist", waist)
    assert bpy.ops.drapery.bake() == {"FINISHED"}
    expected = baked[0][:, :, [0, 2, 1]] * [1, -1, 1]
    assert abs(expected - skinned)[:, waist].max() < 1e-4 and abs(expected - skinned).max() > 0.05
    assert max(stage.strains(skirt, pose).mean() for pose in expected) < 0.03
    through = sum(stage.crossings(skirt, body, frame) for frame in frames)
    assert through < through_skinned / 8

    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    moved = (tmp_path / "a.blend").rename(tmp_path / "moved.blend")
    subprocess.run(
        [sys.executable, "-c", REOPEN, moved, tmp_path / "a.json"], cwd=Path(stage.__file__).parent, check=True
    )
    assert abs(json.loads((tmp_path / "a.json").read_text()) - expected).max() < 1e-4

    bpy.ops.wm.open_mainfile(filepath=str(moved))
    scene, skirt = bpy.context.scene, bpy.data.objects["skirt"]
    assert max(abs(stage.vertices_at(skirt, frame) - expected[frame - 1]).max() for frame in frames) < 1e-4
    stage.add_mesh("floor", *stage.grid(2, 50))
    scene.frame_set(FRAMES)
    stage.render(pictures / "blender.png", (2.3, -2.3, 1.3), (0, 0, 0.9), (420, 520), samples=FRAMES * 2)
    red, green, blue = np.reshape(bpy.data.images.load(scene.render.filepath).pixels, (-1, 4)).T[:3]
    assert 0.03 < ((blue > red + 0.2) & (green > red + 0.1)).mean() < 0.3
