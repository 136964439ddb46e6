"""Other people's readers must get our vertices back."""

import json
import os
import struct
import subprocess

import numpy as np
import OpenEXR
import png
import pytest
from pxr import Usd, UsdGeom
from tools import DRAPERY, bake, blender, poses_of, validate

FRAMES = 20
CHECKED = [0, 9, FRAMES]
TOLERANCE = 1e-5
NAME = 'a "b"/c\\d\nv 1 2 3 # é'


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A tube whose vertices are not in face order, with a UV seam, beside a grid."""
    folder = tmp_path_factory.mktemp("caches")
    order = np.random.default_rng(1).permutation(24)
    points = [(0.2 * np.cos(k % 6), -0.2 * (k // 6), 0.2 * np.sin(k % 6) + 0.1 * (k // 6)) for k in range(24)]
    lines = ["v {} {} {}".format(*points[k]) for k in np.argsort(order)]
    lines += [f"vt {k % 7 / 6} {k // 7 / 3}" for k in range(28)]
    for row, column in np.ndindex(3, 6):
        corners = [(row, column), (row + 1, column), (row + 1, column + 1), (row, column + 1)]
        lines.append("f " + " ".join(f"{order[6 * r + c % 6] + 1}/{7 * r + c + 1}" for r, c in corners))
    (folder / "tube.obj").write_text("\n".join(lines))
    cloths = f"[[cloth]]\nname = {json.dumps(NAME)}\nmesh = 'tube.obj'\npin = {{ top = 0 }}\n"
    cloths += "[[cloth]]\nname = '2'\ngrid = { vertices = [3, 3] }\npin = [0]\n"
    (folder / "s.toml").write_text(f"fps = 24\nframes = {FRAMES}\n{cloths}", encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def truth(folder):
    poses = np.load(bake(folder, "a.npy"))
    assert poses.shape == (FRAMES + 1, 33, 3) and poses.dtype == np.float32
    assert np.abs(poses[9] - poses[0]).max() > 0.05
    return poses


def obj_vertices(path):
    return np.array([line.split()[1:] for line in path.read_text().splitlines() if line.startswith("v ")], float)


def test_numpy_starts_at_the_input(folder, truth):
    assert np.abs(truth[0, :24] - obj_vertices(folder / "tube.obj")).max() < 1e-7


@pytest.mark.parametrize("kind", ["PC2", "MDD"])
def test_blender_plays_point_caches_on_the_original_obj(folder, truth, kind):
    cache = bake(folder, f"a.{kind.lower()}", "--only", NAME)
    script = f"""
bpy.ops.wm.obj_import(filepath={str(folder / "tube.obj")!r})
tube = bpy.context.selected_objects[0]
cache = tube.modifiers.new("cache", "MESH_CACHE")
cache.cache_format, cache.filepath = {kind!r}, {str(cache)!r}
result = []
for frame in {CHECKED}:
    bpy.context.scene.frame_set(frame)
    result.append([v.co[:] for v in tube.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices])
"""
    assert np.abs(blender(folder, script) - truth[CHECKED, :24]).max() < TOLERANCE


def test_an_obj_sequence_has_every_frame_and_keeps_names_on_one_line(folder, truth):
    bake(folder, "frame_###.obj")
    for frame in CHECKED:
        assert np.abs(obj_vertices(folder / f"frame_{frame:03}.obj") - truth[frame]).max() < TOLERANCE
    mark, name = (folder / "frame_000.obj").read_text().splitlines()[:2]
    assert mark == '# drapery sequence: "frame_000.obj"'
    assert name == 'o a "b"/c_d_v 1 2 3 _ é'


def test_usd(folder, truth):
    stage = Usd.Stage.Open(str(bake(folder, "a.usda")))
    meshes = [UsdGeom.Mesh(prim) for prim in stage.Traverse() if prim.IsA(UsdGeom.Mesh)]
    assert [mesh.GetPrim().GetMetadata("displayName") for mesh in meshes] == [NAME, "2"]
    assert (stage.GetTimeCodesPerSecond(), UsdGeom.GetStageMetersPerUnit(stage)) == (24, 1)
    assert len(UsdGeom.PrimvarsAPI(meshes[0]).GetPrimvar("st").ComputeFlattened()) == 72
    for frame in CHECKED:
        points = np.concatenate([mesh.GetPointsAttr().Get(frame) for mesh in meshes])
        assert np.abs(points - truth[frame]).max() < TOLERANCE
        normals = np.array(meshes[0].GetNormalsAttr().Get(frame))
        assert meshes[0].GetNormalsInterpolation() == "vertex"
        assert len(normals) == len(meshes[0].GetPointsAttr().Get(frame))
        areas = np.zeros_like(normals)
        ends = np.cumsum(meshes[0].GetFaceVertexCountsAttr().Get())
        for face in np.split(np.array(meshes[0].GetFaceVertexIndicesAttr().Get()), ends[:-1]):
            areas[face] += np.cross(points[face], np.roll(points[face], -1, axis=0)).sum(axis=0)
        cosines = (normals * areas).sum(axis=1) / np.linalg.norm(areas, axis=1)
        assert cosines.min() > 0.8 and cosines.mean() > 0.98


def test_usd_velocities_are_the_differences_of_the_positions(folder, truth):
    stage = Usd.Stage.Open(str(bake(folder, "a.usda")))
    meshes = [UsdGeom.Mesh(prim) for prim in stage.Traverse() if prim.IsA(UsdGeom.Mesh)]
    found = [np.concatenate([mesh.GetVelocitiesAttr().Get(frame) for mesh in meshes]) for frame in range(FRAMES + 1)]
    assert np.abs(found - np.gradient(truth, 1 / 24, axis=0)).max() < 1e-4 and np.abs(found).max() > 1


def test_a_teleport_is_not_blurred(tmp_path):
    keys = "keys = [{ time = 0 }, { time = 0.09, translate = [50, 0, 0], teleport = true }]"
    poses = poses_of(tmp_path, f"frames = 12\n[[cloth]]\ngrid = {{ vertices = [3, 3] }}\npin = [0]\n{keys}")
    stage = Usd.Stage.Open(str(bake(tmp_path, "a.usda")))
    velocities = UsdGeom.Mesh(stage.GetPrimAtPath("/Drapery/cloth0")).GetVelocitiesAttr()
    assert poses[-1, 0, 0] > 49 and np.abs([velocities.Get(frame) for frame in range(13)]).max() < 3


def open_glb(path):
    """Validates a GLB, and returns its JSON and a reader of its float accessors."""
    validate(path)
    data = path.read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    document = json.loads(data[20 : 20 + length])

    def view(index, shape, kind="<f4", offset=0):
        entry = document["bufferViews"][index]
        strides = (entry.get("byteStride", 4 * shape[1]), 4)
        return np.ndarray(shape, kind, data, 28 + length + entry["byteOffset"] + offset, strides)

    def read(index):
        entry = document["accessors"][index]
        shape = (entry["count"], {"SCALAR": 1, "VEC2": 2, "VEC3": 3}[entry["type"]])
        if sparse := entry.get("sparse"):
            values, changed = np.zeros(shape), (sparse["count"], 1)
            places = view(sparse["indices"]["bufferView"], changed, "<u4").ravel()
            values[places] = view(sparse["values"]["bufferView"], changed)
            return values
        return view(entry["bufferView"], shape, offset=entry.get("byteOffset", 0))

    assert [node["name"] for node in document["nodes"]] == [NAME, "2"]
    return document, read


def test_glb(folder, truth):
    document, read = open_glb(bake(folder, "a.glb"))
    sampler = document["animations"][0]["samplers"][0]
    assert np.allclose(read(sampler["input"]).ravel(), np.arange(FRAMES + 1) / 24)
    weights = read(sampler["output"]).reshape(FRAMES + 1, FRAMES)
    for mesh, expected in zip(document["meshes"], (truth[:, :24], truth[:, 24:]), strict=True):
        primitive = mesh["primitives"][0]
        targets = np.array([read(target["POSITION"]) for target in primitive["targets"]])
        poses = read(primitive["attributes"]["POSITION"]) + np.tensordot(weights, targets, 1)
        assert np.abs(poses[:, : expected.shape[1]] - expected).max() < TOLERANCE
    open_glb(bake(folder, "still.glb", "--frames", "0"))


def texels(path, low=(-1,) * 3, high=(1,) * 3):
    if path.suffix == ".exr":
        return OpenEXR.File(str(path)).channels()["RGB"].pixels
    width, _, rows, _ = png.Reader(filename=path).read()
    return low + np.subtract(high, low) * np.reshape(list(rows), (-1, width, 3)) / 65535


@pytest.mark.parametrize(
    "output,kind,tolerance", [("vat.exr", "f4", 1e-5), ("vat.exr --half", "f2", 1e-3), ("vat.png", "f8", 3e-5)]
)
def test_vertex_animation_textures(folder, truth, output, kind, tolerance):
    # The second replaces the side files of the first.
    for _ in range(2):
        bake(folder, *output.split())
    about = json.loads((folder / "vat.vat.json").read_text())
    document, read = open_glb(folder / about["mesh"])
    positions = texels(folder / about["positions"], *about.get("bounds", {}).values())
    normals = texels(folder / about["normals"])
    assert positions.dtype == kind
    for mesh, expected in zip(document["meshes"], (truth[:, :24], truth[:, 24:]), strict=True):
        lookup = read(mesh["primitives"][0]["attributes"]["TEXCOORD_1"])[: expected.shape[1]]
        x, y = (lookup * positions.shape[1::-1]).astype(int).T
        for frame in CHECKED:
            assert np.abs(positions[y + frame * about["rows_per_frame"], x] - expected[frame]).max() < tolerance
            assert np.allclose(
                np.linalg.norm(normals[y + frame * about["rows_per_frame"], x], axis=1), 1, atol=2 * tolerance + 1e-4
            )


@pytest.mark.parametrize("kind", ["npy", "usda", "glb"])
def test_memory_does_not_grow_with_the_frames(tmp_path, kind):
    cheapest = "frequency = 60\nmodel = 'links'\nself_collision = false"
    (tmp_path / "s.toml").write_text(f"[[cloth]]\ngrid = {{ vertices = [24, 24] }}\npin = [0]\n{cheapest}")

    def peak(frames):
        arguments = [DRAPERY, "bake", "s.toml", "-o", f"a.{kind}", "--frames", str(frames)]
        _, status, usage = os.wait4(subprocess.Popen(arguments, cwd=tmp_path).pid, 0)
        assert status == 0
        return usage.ru_maxrss

    # The first run fills the driver's shader cache, and compiling takes memory of its own.
    peak(1)
    assert peak(10_000) < 1.2 * peak(1000)
