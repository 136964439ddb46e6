"""Scenes that are built from arrays."""

import json
from pathlib import Path

import drapery
import numpy as np
import pytest
from drapery import Character, Mesh, Scene

SHEET = Mesh.grid(vertices=(6, 6))
CUBE = Mesh(
    [[x, y, z] for x in (-0.1, 0.1) for y in (-0.1, 0.1) for z in (-0.1, 0.1)],
    [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]],
)
TETRAHEDRON = Mesh(np.vstack([np.zeros(3), np.eye(3)]) / 5, tetrahedra=[[0, 1, 2, 3]])
ALONE = {"self_collision": False, "collides_with": []}

pytestmark = pytest.mark.filterwarnings("error")


def hung(mesh, **keys):
    scene = Scene()
    scene.add_cloth(mesh, **{"pin": [0, 5], **ALONE, **keys})
    return scene.bake(4)


def test_every_kind_of_object_falls_by_half_g_t_squared():
    scene = Scene(air_density=0, gravity=np.array([0, -4.0, 0]), solver={"frequency": 1200})
    names = [
        scene.add_cloth(SHEET, **ALONE),
        scene.add_solid(CUBE, **ALONE),
        scene.add_solid(TETRAHEDRON, **ALONE),
        scene.add_rope(np.linspace([0, 0, 0], [1, 0, 0], 5), **ALONE),
    ]
    assert names == scene.names == ["cloth0", "solid0", "solid1", "rope0"]
    poses = scene.bake(15)
    assert np.array_equal(poses[0, :36], SHEET.positions) and poses.shape == (16, 36 + 8 + 4 + 5, 3)
    # Semi-implicit Euler overshoots by g t h / 2, which is 0.4 mm.
    np.testing.assert_allclose(poses[15] - poses[0], np.tile([0, -4 * 0.25**2 / 2, 0], (53, 1)), atol=1e-3)


def test_any_number_type_and_layout_gives_the_same():
    positions, faces = SHEET.positions, SHEET.faces
    wide = np.zeros((72, 6))
    wide[::2, ::2] = positions
    mask = np.zeros(72, bool)
    mask[[0, 10]] = True
    expected = hung(Mesh(positions, faces))
    for own, corners, pin in [
        (wide[::2, ::2], np.asfortranarray(faces, np.uint8), mask[::2]),
        (positions[::-1].astype(">f8")[::-1], faces.astype(">i2"), np.array([0, 9, 5], np.uint64)[::2]),
        (positions.tolist(), [tuple(face) for face in faces], range(0, 6, 5)),
    ]:
        assert np.array_equal(hung(Mesh(own, corners), pin=pin), expected)


def test_a_grid_of_arrays_is_the_scene_files_grid():
    np.testing.assert_allclose(hung(SHEET), hung(None, grid={"vertices": [6, 6]}), atol=1e-5)


def test_a_mesh_is_a_copy_and_results_are_the_callers():
    positions = SHEET.positions.copy()
    scene = Scene()
    scene.add_cloth(Mesh(positions, SHEET.faces), **ALONE)
    positions[:] = np.nan
    scene.positions()[:] = 7
    assert np.array_equal(scene.positions(), SHEET.positions)
    np.testing.assert_allclose(scene.normals(), np.tile([0, 1, 0], (36, 1)), atol=1e-6)


def test_a_mesh_comes_back_from_its_file():
    positions = np.random.default_rng(1).random((6, 3)).astype(np.float32) / 50 + SHEET.positions[[0, 1, 2, 6, 7, 8]]
    faces, uvs = [[0, 3, 4, 1], [1, 4, 5], [1, 5, 2]], np.arange(20).reshape(10, 2) / 32
    Mesh(positions, faces, corner_uvs=uvs, groups={"100%": [0], "é": np.array([False, False, True])}).save("a.obj")
    mesh = Mesh.load("a.obj")
    assert np.array_equal(mesh.positions, positions) and np.array_equal(mesh.corner_uvs, uvs)
    assert [face.tolist() for face in mesh.faces] == faces
    assert mesh.triangles.tolist() == [[0, 3, 4], [0, 4, 1], *faces[1:]]
    assert {name: own.tolist() for name, own in mesh.groups.items()} == {"100%": [0], "é": [2]}
    assert len(Mesh.load("a.obj", "é").positions) == 3
    TETRAHEDRON.save("a.mesh")
    assert Mesh.load("a.mesh").tetrahedra.tolist() == [[0, 1, 2, 3]]


def test_groups_and_maps_reach_their_vertices():
    mesh, reach = Mesh(SHEET.positions, SHEET.faces, groups={"corner": [0]}), np.full(36, np.inf)
    reach[35] = 0.002
    poses = hung(mesh, pin={"group": "corner"}, max_distance=reach)
    moves = np.linalg.norm(poses[-1] - poses[0], axis=1)
    assert np.flatnonzero(moves < 1e-6).tolist() == [0, 1, 6, 7] and moves[35] == pytest.approx(0.002, abs=2e-4)


def test_caches_move_a_collider_and_a_cloths_pins():
    rise = np.linspace(0, 0.1, 21)[:, None, None] * np.array([0, 1, 0])
    scene, floor = Scene(frames=20), Mesh.grid(size=(2, 2), vertices=(2, 2))
    scene.add_cloth(SHEET, name="lying", translate=[0, 0.004, 0], **ALONE)
    scene.add_cloth(SHEET, name="held", translate=[5, 0, 0], pin=[0], cache=SHEET.positions - rise, **ALONE)
    scene.add_collider(floor, cache=floor.positions + rise)
    scene.step(20)
    np.testing.assert_allclose(scene.positions("lying")[:, 1], 0.104, atol=1e-3)
    np.testing.assert_allclose(scene.positions("held")[0], [4.5, -0.1, -0.5], atol=1e-5)


@pytest.mark.parametrize("as_quaternions", [False, True])
def test_a_character_is_skinned_as_a_body_model_is(as_quaternions):
    random, count = np.random.default_rng(2), 7
    joints, weights = random.normal(size=(count, 3)) / 5, random.random((8, count))
    turns = np.linspace(0, 1, 11)[:, None, None] * random.normal(size=(count, 3)) / 5
    moves, parents = np.linspace([0, 0, 0], [0.3, 0.1, 0], 11), [-1, 0, 1, 1, 0, 4, 5]
    angles = np.linalg.norm(turns, axis=2, keepdims=True) + 1e-30
    quaternions = np.concatenate([turns / angles * np.sin(angles / 2), np.cos(angles / 2)], axis=2)
    rotations = quaternions if as_quaternions else turns
    scene = Scene(fps=30, ground=False)
    body = scene.add_character(
        Character(CUBE, joints, parents, weights, rotations=rotations, translations=moves, fps=30)
    )
    scene.add_cloth(SHEET, translate=[0, 0.5, 0], character=body, pin=range(36), check_size=False, **ALONE)
    poses = scene.bake(14, only=[body, "cloth0"])

    frames = []
    for joint, parent in enumerate(parents):
        cross, angle, local = np.cross(np.eye(3), turns[10, joint] / angles[10, joint]), angles[10, joint], np.eye(4)
        local[:3, :3] += np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross
        local[:3, 3] = joints[joint] + (moves[10] if parent < 0 else -joints[parent])
        frames.append(local if parent < 0 else frames[parent] @ local)
    posed = [(CUBE.positions - at) @ frame[:3, :3].T + frame[:3, 3] for frame, at in zip(frames, joints, strict=True)]
    expected = np.einsum("vj,jvx->vx", weights / weights.sum(axis=1, keepdims=True), posed)
    np.testing.assert_allclose(poses[[10, 14], :8], [expected] * 2, atol=1e-4)
    assert (poses[14, 8:, 0] - poses[0, 8:, 0]).mean() > 0.1


def test_keys_are_set_between_steps_and_outlive_a_reset():
    scene = Scene(gravity=[0, 0, 0])
    scene.add_cloth(SHEET, name="a", **ALONE)
    scene.add_collider("box", name="lift", size=[2, 0.2, 2], center=[0, -0.11, 0])
    for frame in range(1, 11):
        scene.set("lift", translate=np.array([0, 0.005 * frame, 0]))
        scene.step()
    assert scene.positions()[:, 1].min() > 0.043
    scene.reset()
    scene.remove("lift")
    scene.set(gravity=[1, 0, 0], air_density=0)
    scene.set("a", gravity_scale=2, fabric="silk")
    scene.reset()
    scene.step(12)
    np.testing.assert_allclose((scene.positions() - SHEET.positions).mean(axis=0), [0.04, 0, 0], atol=1e-3)
    scene.set(air_density=1.2, gravity=[0, 0, 0])
    scene.set_wind([0, 5, 0])
    scene.step(6)
    assert scene.positions()[:, 1].mean() > 0.1


def test_an_attachment_holds_one_cloth_to_another():
    scene = Scene()
    upper = scene.add_cloth(SHEET, pin=range(36), **ALONE)
    lower = scene.add_cloth(SHEET, translate=[0, -0.01, 0], **ALONE)
    scene.add_attachment(upper, lower, np.array([[0, 0]]), length=0.02)
    scene.step(15)
    gaps = np.linalg.norm(scene.positions(upper) - scene.positions(lower), axis=1)
    assert gaps[0] < 0.025 and gaps[35] > 0.05


def test_a_saved_scene_bakes_the_same_in_the_command_wherever_it_is_moved(command):
    name = 'a "b"\n[[wind]] \\ #é'
    scene = Scene(frames=3)
    scene.add_cloth(SHEET, name=name, pin=[0], cache=np.stack([SHEET.positions] * 4), **ALONE)
    Path("first").mkdir()
    scene.save("first/s.toml")
    Path("first").rename("second")
    command("bake", "second/s.toml", "--only", name, "-o", "a.npy")
    assert np.array_equal(np.load("a.npy"), scene.bake())
    with pytest.raises(drapery.Error, match="overwrite=True"):
        scene.save("second/s.toml")
    scene.save("second/s.toml", overwrite=True)


def test_a_loaded_scene_takes_more_objects_from_another_directory(folder, monkeypatch):
    SHEET.save("a.obj")
    Path("s.toml").write_text("cloth = [{ mesh = 'a.obj', self_collision = false }]\n")
    scene = Scene.load("s.toml")
    monkeypatch.chdir(folder.parent)
    assert scene.add_cloth(SHEET, translate=[3, 0, 0]) == "cloth1"
    assert np.array_equal(scene.positions("cloth0"), SHEET.positions) and len(scene.positions()) == 72
    with pytest.raises(drapery.Error, match="a.obj"):
        scene.export(folder / "a.obj", 1)


def test_drape_is_the_commands_and_a_batch_gives_what_each_would_alone(command):
    cloth, high = Mesh.grid(size=(0.3, 0.3), vertices=(13, 13)), CUBE.with_positions(CUBE.positions + [0, 0.05, 0])
    cloth.save("cloth.obj")
    CUBE.save("cube.obj")
    command("drape", "cloth.obj", "--on", "cube.obj", "--translate", "0,0.125,0", "-o", "a.npy")
    alone = [
        drapery.drape(cloth, CUBE, translate=[0, 0.125, 0]),
        drapery.drape(cloth, high, translate=[0, 0.16, 0], fabric="denim"),
    ]
    assert np.array_equal(alone[0].positions, np.load("a.npy")[0]) and np.array_equal(alone[0].faces, cloth.faces)
    assert [own.positions[84, 1] for own in alone] == pytest.approx([0.11, 0.16], abs=0.015)

    each = [{}, {"fabric": "denim", "translate": [0, 0.16, 0]}, {"translate": [2, 0, 0]}]
    with pytest.warns(drapery.InputWarning, match=r"`garments\[2\]` has left its body"):
        batch = drapery.drape_batch([cloth] * 3, [CUBE, high, CUBE], each=each, translate=[0, 0.125, 0])
    assert batch[2] is None
    np.testing.assert_allclose([own.positions for own in batch[:2]], [own.positions for own in alone], atol=1e-6)


def test_a_pattern_is_sewn_from_a_dict():
    pattern = json.loads((Path(__file__).parents[3] / "gallery/tunic.json").read_text())
    tunic = drapery.sew(pattern, "builtin:figure", edge_length=0.06)
    assert set(tunic.groups) == set(pattern["pattern"]["panels"])
    panels = [set(np.asarray(tunic.faces)[faces].ravel()) for faces in tunic.groups.values()]
    assert len(panels[0] & set.union(*panels[1:])) > 10
    corners, uvs = tunic.positions[tunic.faces], tunic.corner_uvs.reshape(-1, 3, 2)
    strains = np.linalg.norm(corners[:, 0] - corners[:, 1], axis=1) / np.linalg.norm(uvs[:, 0] - uvs[:, 1], axis=1) - 1
    assert np.median(abs(strains)) < 0.02


def test_dress_writes_what_the_command_does(command):
    Path("theirs").mkdir()
    flags = "--animation Walk --fabric silk --worn waist --raise 0.02 --up y"
    command("dress", "builtin:coarse-skirt", "--on", "builtin:figure", "-o", "theirs/s.toml", *flags.split())
    skirt = drapery.Garment("builtin:coarse-skirt", fabric="silk", worn="waist", raise_by=0.02, up="y")
    with pytest.raises(ZeroDivisionError):
        drapery.dress(skirt, "builtin:figure", "s.toml", progress=lambda *_: 1 / 0)
    assert not Path("s.toml").exists()
    assert drapery.dress(skirt, "builtin:figure", "s.toml", animation="Walk").names == ["coarse-skirt", "wearer"]
    for name in "s.toml", "s.coarse-skirt.obj":
        assert Path(name).read_text() == Path("theirs", name).read_text()


@pytest.mark.parametrize(
    "text", ["[[cloth]]\ngrid = {}\n" * 3, "cloth = [{ grid = {} }, { grid = {} }, { grid = {} }]"]
)
def test_removing_an_object_takes_its_attachments_and_renames_no_other(text):
    Path("s.toml").write_text(text.replace("{}", "{ vertices = [2, 2] }"))
    scene = Scene.load("s.toml")
    scene.add_attachment("cloth1", "cloth0", [[0, 0]])
    scene.add_attachment("cloth1", "cloth2", [[0, 0]])
    scene.remove("cloth0")
    scene.save("t.toml")
    assert scene.names == ["cloth1", "cloth2"] and Path("t.toml").read_text().count("[[attachment]]") == 1
