"""What other people's programs write must play as its original does."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from tools import DRAPERY, SAMPLES, blender, farthest, needs_samples, poses_of, run

TOOLS = Path(os.environ["NODE_PATH"]) / ".bin"
FPS = 30
FRAMES = 20
# Each with a clip that lasts for all the frames.
CHARACTERS = {
    "CesiumMan.glb": "0",
    "Knight.glb": "'Walking_A'",
    "AnimationLibrary_Godot_Standard.gltf": "'Walk_Loop'",
}
ONE_TAKE = {"bake_anim_use_all_actions": False, "bake_anim_use_nla_strips": False, "bake_anim_simplify_factor": 0}

# Blender writes FBX only as binary, but can parse that into the nodes that the text form has too.
AS_TEXT = r"""
from io_scene_fbx import parse_fbx
def word(value):
    if isinstance(value, bytes):
        return '"' + "::".join(value.decode(errors="replace").split("\0\1")[::-1]) + '"'
    return repr(int(value) if isinstance(value, bool) else value)
def lines(node):
    name = node.id.decode()
    if node.props and hasattr(node.props[0], "typecode"):
        return [f"{name}: *{len(node.props[0])} {{", "a: " + ",".join(map(repr, node.props[0])), "}"]
    inner = [line for own in node.elems if own.id != b"Content" for line in lines(own)]
    head = f"{name}: " + ", ".join(map(word, node.props))
    return [head + " {", *inner, "}"] if inner or not node.props else [head]
def as_text(source, target):
    nodes = [own for own in parse_fbx.parse(source)[0].elems if own.id != b"FileId"]
    text = "\n".join(["; FBX 7.4.0 project file", *(line for node in nodes for line in lines(node)), ""])
    open(target, "w", encoding="utf-8-sig", newline="\r\n").write(text)
"""


def play(folder, file, animation):
    scene = f"fps = {FPS}\nframes = {FRAMES}\n[[character]]\nfile = '{file}'\nanimation = {animation}\n"
    return poses_of(folder, scene + "colliders = 'none'")


def worst(ours, theirs):
    return max(farthest(ours[frame], theirs[frame]) for frame in (0, 7, 13, FRAMES))


@pytest.fixture(scope="module", params=CHARACTERS)
def character(request, tmp_path_factory):
    folder, clip = tmp_path_factory.mktemp("character"), CHARACTERS[request.param]
    source = SAMPLES / "characters" / request.param
    truth = play(folder, source, clip)
    assert np.abs(truth[7] - truth[0]).max() > 0.05
    return folder, source, clip, truth


@needs_samples
def test_fbx_plays_as_its_original(character):
    folder, source, clip, truth = character
    script = f"""
scene = bpy.context.scene
scene.render.fps, scene.frame_start, scene.frame_end = {FPS}, 0, {FRAMES + 5}
bpy.ops.import_scene.gltf(filepath={str(source)!r}, disable_bone_shape=True)
rig = next(own for own in scene.objects if own.type == "ARMATURE")
rig.animation_data.action = action = bpy.data.actions[{clip}]
rig.animation_data.action_slot = action.slots[0]
one = {ONE_TAKE}
bpy.ops.export_scene.fbx(filepath="usual.fbx", path_mode="COPY", embed_textures=True, **one)
bpy.ops.export_scene.fbx(filepath="z-up.fbx", axis_up="Z", axis_forward="Y", apply_scale_options="FBX_SCALE_ALL", **one)
bpy.ops.export_scene.fbx(filepath="still.fbx", bake_anim=False)
bpy.ops.export_scene.fbx(filepath="clip.fbx", object_types={{"ARMATURE"}}, **one)
{AS_TEXT}
as_text("usual.fbx", "text.fbx")
"""
    blender(folder, script)
    facts = [json.loads(run(folder, DRAPERY, "inspect", own, "--json")) for own in (source, "usual.fbx")]
    assert np.allclose(*[own["low"] + own["high"] for own in facts], atol=1e-3)
    cases = [("usual.fbx", 0), ("z-up.fbx", 0), ("text.fbx", 0), ("still.fbx", "'clip.fbx'"), (source, "'clip.fbx'")]
    cases.append(("still.fbx", f"{{ file = '{source}', clip = {clip} }}"))
    errors = [worst(play(folder, file, animation), truth) for file, animation in cases]
    print(errors)
    assert max(errors) < 1e-3


@needs_samples
def test_compressed_gltf_plays_as_its_original(character):
    folder, source, clip, truth = character
    # gltfpack resamples clips unless told not to, and rounds their turns to 12 bits.
    exact = ["-af", "0", "-ar", "16", "-kn"]
    run(folder, TOOLS / "gltfpack", "-i", source, "-o", "ext.glb", "-cc", *exact)
    run(folder, TOOLS / "gltfpack", "-i", source, "-o", "khr.glb", "-cz", *exact)
    run(folder, TOOLS / "gltf-transform", "draco", source, "draco.glb")
    # Skin weights of 8 bits alone would move a vertex by over a millimetre.
    run(folder, TOOLS / "gltf-transform", "meshopt", source, "meshopt.glb", "--quantize-weight", "16")
    names = {"ext": b"EXT_meshopt", "khr": b"KHR_meshopt", "draco": b"KHR_draco", "meshopt": b"EXT_meshopt"}
    assert all(name in (folder / f"{stem}.glb").read_bytes() for stem, name in names.items())
    errors = [worst(play(folder, f"{stem}.glb", clip), truth) for stem in names]
    print(errors)
    assert max(errors) < 1e-3


def test_one_sheet_bakes_alike_in_every_format(tmp_path):
    script = f"""
bpy.ops.mesh.primitive_grid_add(x_subdivisions=7, y_subdivisions=5, size=0.6, location=(0.1, 0.2, 1))
bpy.context.object.rotation_euler.x = 0.5
bpy.context.object.modifiers.new("triangles", "TRIANGULATE")
up = dict(forward_axis="NEGATIVE_Z", up_axis="Y")
bpy.ops.wm.obj_export(filepath="a.obj", **up)
for name, is_text in (("a", False), ("text", True)):
    bpy.ops.wm.ply_export(filepath=name + ".ply", ascii_format=is_text, **up)
    bpy.ops.wm.stl_export(filepath=name + ".stl", ascii_format=is_text, **up)
bpy.ops.export_scene.fbx(filepath="a.fbx")
bpy.ops.export_scene.gltf(filepath="a.glb", export_apply=True)
{AS_TEXT}
as_text("a.fbx", "text.fbx")
"""
    blender(tmp_path, script)
    cloth = "frames = 20\n[[cloth]]\nmesh = '{}'\npin = {{ top = 0.01 }}"
    truth = poses_of(tmp_path, cloth.format("a.obj"))
    assert truth.shape[1] == 48 and np.abs(truth[-1] - truth[0]).max() > 0.2
    for name in ["a.ply", "text.ply", "a.stl", "text.stl", "a.fbx", "text.fbx", "a.glb"]:
        poses = poses_of(tmp_path, cloth.format(name))
        print(name, worst(poses, truth))
        assert worst(poses, truth) < 1e-3, name


def test_shape_keys_play_from_fbx_and_gltf(tmp_path):
    script = f"""
scene = bpy.context.scene
scene.render.fps, scene.frame_start, scene.frame_end = {FPS}, 0, {FRAMES + 5}
bpy.ops.mesh.primitive_cube_add(size=1, location=(0, 0, 1), rotation=(0, 0.3, 0))
cube = bpy.context.object
cube.shape_key_add(name="Basis")
tall, wide = (cube.shape_key_add(name=name, from_mix=False) for name in ("Tall", "Wide"))
for vertex in range(8):
    tall.data[vertex].co.z *= 2
    wide.data[vertex].co.x += 0.1 * vertex
wide.value = 0.25
for frame, tall.value in ((0, 0), ({FRAMES + 5}, 1)):
    tall.keyframe_insert("value", frame=frame)
bpy.ops.export_scene.fbx(filepath="a.fbx", **{ONE_TAKE})
bpy.ops.export_scene.gltf(filepath="a.glb")
result = []
for frame in range({FRAMES + 1}):
    scene.frame_set(frame)
    posed = cube.evaluated_get(bpy.context.evaluated_depsgraph_get())
    points = [cube.matrix_world @ own.co for own in posed.data.vertices]
    result.append([(x, z, -y) for x, y, z in points])
"""
    truth = blender(tmp_path, script)
    run(tmp_path, TOOLS / "gltfpack", "-i", "a.glb", "-o", "packed.glb", "-cc", "-af", "0")
    run(tmp_path, TOOLS / "gltf-transform", "draco", "a.glb", "draco.glb")
    for name in ["a.fbx", "a.glb", "packed.glb", "draco.glb"]:
        assert "Tall, Wide" in run(tmp_path, DRAPERY, "inspect", name)
        assert worst(play(tmp_path, name, 0), truth) < 3e-3, name


def test_numpy_arrays_of_any_float_and_order_are_caches(tmp_path):
    (tmp_path / "a.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 0 1\nv 1 0 1\nf 1 3 4 2\n")
    truth = np.array([[0, 0, 0], [1, 0, 0], [0, 0, 1], [1, 0, 1]]) + np.random.default_rng(1).random((3, 4, 3)) / 10
    scene = "frames = 2\n[[cloth]]\ngrid = { vertices = [2, 2] }\ntranslate = [0, 2, 0]\n"
    scene += "[[collider]]\nname = 'a'\nshape = 'mesh'\nmesh = 'a.obj'\ncache = 'a.npy'"
    for array in [truth, truth.astype(">f4"), np.asfortranarray(truth)]:
        np.save(tmp_path / "a.npy", array)
        assert np.abs(poses_of(tmp_path, scene, "--only", "a") - truth).max() < 1e-5
