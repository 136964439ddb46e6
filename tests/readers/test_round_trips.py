"""What is baked must go back to other people's programs with its names, materials and joints."""

import numpy as np
import png
import pytest
from pxr import Usd, UsdGeom, UsdShade
from tools import SAMPLES, bake, blender, farthest, needs_samples, poses_of, validate

FPS = 30


def in_blender(path, frames):
    """Each mesh's materials, the bones, how many meshes have shape keys, and all vertices in some frames."""
    importer = {
        ".glb": "import_scene.gltf(disable_bone_shape=True, ",
        ".usda": "wm.usd_import(",
        ".obj": "wm.obj_import(",
    }[path.suffix]
    script = f"""
scene = bpy.context.scene
scene.render.fps = {FPS}
bpy.ops.{importer}filepath={str(path)!r})
meshes = [own for own in scene.objects if own.type == "MESH"]
def look(material):
    images = [own.image.size[:] for own in material.node_tree.nodes if own.type == "TEX_IMAGE"]
    color = material.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value
    return [material.name, list(images[0]) if images else [round(own, 3) for own in color[:3]]]
result = dict(meshes={{own.name: [look(material) for material in own.data.materials] for own in meshes}}, poses=[])
result["bones"] = [bone.name for rig in bpy.data.armatures for bone in rig.bones]
result["morphed"] = sum(own.data.shape_keys is not None for own in meshes)
for frame in {frames}:
    scene.frame_set(frame)
    posed = [own.evaluated_get(bpy.context.evaluated_depsgraph_get()) for own in meshes]
    points = [own.matrix_world @ vertex.co for own in posed for vertex in own.data.vertices]
    result["poses"].append([(x, z, -y) for x, y, z in points])
"""
    if path.suffix == ".glb":
        validate(path)
    return blender(path.parent, script)


def check_joint_keys(folder, scene, *more, loose=0):
    """Blender drops the first `loose` vertices, which no face has."""
    frames = [0, 11, 30]
    truth = poses_of(folder, f"fps = {FPS}\nframes = 30\n{scene}", *more)[:, loose:]
    found = in_blender(bake(folder, "a.glb", *more), frames)
    error = max(farthest(pose, truth[frame]) for pose, frame in zip(found["poses"], frames, strict=True))
    print(error)
    assert error < 1e-3 and np.abs(truth[11] - truth[0]).max() > 0.05
    return found


@needs_samples
def test_blender_plays_the_joint_keys_of_an_avatar(tmp_path):
    avatar, walk = SAMPLES / "vrm" / "Godette_vrm0.vrm", SAMPLES / "motion" / "cmu_12_01_walk.bvh"
    found = check_joint_keys(tmp_path, f"[[character]]\nfile = '{avatar}'\nanimation = '{walk}'")
    assert found["morphed"] == 0 and "Ribbon" in found["bones"] and set(found["meshes"]) == {"Face", "Body"}


DOLL = (
    "[[character]]\nfile = 'builtin:doll'\nanimation = 'Walk'\nscale = 1.5\n[[character.bones]]\nroots = ['Skirt0']\n"
)


def test_simulated_chains_become_keys_and_springs_of_the_mesh_become_shape_keys(tmp_path):
    assert check_joint_keys(tmp_path, DOLL)["morphed"] == 0
    spring = "[[character.spring]]\njoint = 'Chest'\ncenter = [0, 1.3, 0.1]\nradius = 0.2"
    assert check_joint_keys(tmp_path, DOLL + spring)["morphed"] == 1


def test_a_loop_closes_in_its_keys_too(tmp_path):
    poses = check_joint_keys(tmp_path, DOLL, "--loop")["poses"]
    assert np.abs(np.subtract(poses[0], poses[-1])).max() < 1e-4


@pytest.mark.parametrize("more", [[], ["--drawn"]])
def test_each_point_of_a_rope_is_a_joint(tmp_path, more):
    points = [[0.1 * point, 1, 0] for point in range(6)]
    found = check_joint_keys(
        tmp_path, f"[[rope]]\nname = 'a'\npoints = {points}\npin = [0]", *more, loose=6 * len(more)
    )
    assert sorted(found["bones"]) == [f"a.{point}" for point in range(6)]
    assert (len(found["poses"][0]) > 6) == bool(more)


@pytest.mark.parametrize("kind", ["glb", "usda", "obj"])
def test_each_mesh_keeps_its_name_and_its_materials(tmp_path, kind):
    corners = "".join(f"v {x} {y} {{z}}\nvt {x} {y}\n" for y in (0, 0.3) for x in (0, 0.2, 0.4))
    faces = "usemtl {}\nf 1/1 2/2 5/5 4/4\nusemtl {}\nf 2/2 3/3 6/6 5/5\n"
    (tmp_path / "sheet.obj").write_text("mtllib a.mtl\n" + corners.format(z=0) + faces.format("Red", "Plaid"))
    (tmp_path / "b.obj").write_text("mtllib a.mtl\no Trim\n" + corners.format(z=0.1) + faces.format("Red", "Red"))
    (tmp_path / "a.mtl").write_text("newmtl Red\nKd 0.8 0.1 0.2\nnewmtl Plaid\nmap_Kd plaid.png\n")
    png.from_array([[200, 0, 0, 0, 0, 200]] * 3, "RGB").save(tmp_path / "plaid.png")
    scene = "[[cloth]]\nname = 'coat'\nmesh = ['sheet.obj', 'b.obj']\npin = { top = 0 }\nacceleration = [0, 0, 9]"
    truth = poses_of(tmp_path, f"fps = {FPS}\nframes = 5\n{scene}")
    (tmp_path / "elsewhere").mkdir()
    found = in_blender(bake(tmp_path, f"elsewhere/a.{kind}"), [5])
    red, plaid = ["Red", [0.8, 0.1, 0.2]], ["Plaid", [2, 3]]
    assert found["meshes"] == ({"coat": [red, plaid]} if kind == "obj" else {"sheet": [red, plaid], "Trim": [red]})
    assert farthest(found["poses"][0], truth[5]) < 1e-5


@needs_samples
def test_a_cape_is_baked_as_it_is_drawn_with_its_texture(tmp_path):
    knight = SAMPLES / "characters" / "Knight.glb"
    cape = f"name = 'cape'\nmesh = {{ file = '{knight}', node = 'Knight_Cape' }}\ncharacter = 'a'\n"
    cape += "proxy = 600\npin = { top = 0.05 }"
    scene = (
        f"fps = {FPS}\nframes = 2\n[[character]]\nname = 'a'\nfile = '{knight}'\ncolliders = 'none'\n[[cloth]]\n{cape}"
    )
    own, drawn = poses_of(tmp_path, scene), poses_of(tmp_path, scene, "--drawn")
    assert (own.shape[1], drawn.shape[1]) == (56, 725) and (own == drawn[:, :56]).all()
    found = in_blender(bake(tmp_path, "a.glb", "--drawn"), [2])
    assert (
        found["meshes"] == {"cape": [["knight_texture", [1024, 1024]]]} and farthest(found["poses"][0], drawn[2]) < 1e-5
    )
    stage = Usd.Stage.Open(str(bake(tmp_path, "a.usda", "--drawn")))
    prim = stage.GetPrimAtPath("/Drapery/cape")
    material = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial()[0].GetPrim()
    assert len(UsdGeom.Mesh(prim).GetPointsAttr().Get(2)) == 725 and material.GetName() == "knight_texture"
    assert UsdShade.Shader(material.GetChild("Texture")).GetInput("file").Get().resolvedPath
