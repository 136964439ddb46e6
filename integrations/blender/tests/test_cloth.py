"""What an artist sets in Blender reaches the simulation."""

import bpy
import numpy as np
import pytest
import stage
from stage import add_group, add_mesh, grid, vertices_at

SIDE = 6
EDGE, ALL = range(SIDE), range(SIDE * SIDE)


def cloth(size=1, **settings):
    obj = add_mesh("cloth", *grid(SIDE, size))
    for key, value in {"role": "CLOTH", "self_collision": False, **settings}.items():
        setattr(obj.drapery, key, value)
    return obj


def key(owner, path, values):
    for frame, value in values.items():
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)


def bake():
    assert bpy.ops.drapery.bake() == {"FINISHED"}


def bone_under(obj):
    """One bone along +Y that has all its vertices, under a root."""
    bpy.ops.object.armature_add(enter_editmode=True)
    rig = bpy.context.object
    bone = rig.data.edit_bones.new("arm")
    bone.tail, bone.parent = (0, 1, 0), rig.data.edit_bones[0]
    bpy.ops.object.mode_set(mode="OBJECT")
    add_group(obj, "arm", range(len(obj.data.vertices)))
    obj.modifiers.new("skin", "ARMATURE").object = rig
    rig.pose.bones["arm"].rotation_mode = "XYZ"
    return rig.pose.bones["arm"]


@pytest.mark.parametrize(
    ("unit", "fps", "base", "gravity", "expected"),
    [(1, 24, 1, None, (0, 0, -9.81)), (0.01, 30, 1.001, None, (0, 0, -9.81)), (0.01, 50, 1, (0, 300, 0), (0, 3, 0))],
)
def test_it_falls_by_half_g_t_squared_in_any_unit_and_frame_rate(unit, fps, base, gravity, expected):
    scene = stage.new_scene(26)
    scene.frame_start, scene.unit_settings.scale_length = 20, unit
    scene.render.fps, scene.render.fps_base, scene.gravity = fps, base, gravity or scene.gravity
    # Edge on to either fall, and too heavy for the air to matter.
    obj = cloth(fabric="CUSTOM", density=20_000)
    obj.location, obj.rotation_euler.y, obj.scale = (300 / unit, 0, 0), np.pi / 2, (1 / unit, -1 / unit, 1)
    start = vertices_at(obj, 20)
    bake()
    fall = (vertices_at(obj, 26) - start) * unit
    np.testing.assert_allclose(fall.mean(axis=0), np.array(expected) / 2 * (6 * base / fps) ** 2, rtol=0.03, atol=1e-4)
    np.testing.assert_allclose(vertices_at(obj, 1) * unit, start * unit, atol=1e-4)
    assert np.array_equal(vertices_at(obj, 99), vertices_at(obj, 26))
    np.testing.assert_allclose(
        vertices_at(obj, 25.5), (vertices_at(obj, 25) + vertices_at(obj, 26)) / 2, atol=1e-4 / unit
    )


def test_pins_follow_its_armature_its_modifiers_and_its_own_keys():
    stage.new_scene(8).drapery.settle = 0.25
    obj = cloth(pin_group="pins")
    add_group(obj, "pins", EDGE)
    obj.modifiers.new("finer", "SUBSURF").subdivision_type = "SIMPLE"
    obj.modifiers["finer"].render_levels = 1
    bone = bone_under(obj)
    key(bone, "rotation_euler", {1: (0.3, 0, 0), 8: (0.5, 0.3, 0)})
    key(obj, "location", {1: (0, 0, 0), 8: (0.2, 0, 0.1)})
    posed = np.array([vertices_at(obj, frame) for frame in range(1, 9)])
    obj.modifiers.new("thick", "SOLIDIFY").offset = -1
    bake()
    assert [own.name for own in obj.modifiers] == ["finer", "skin", "drapery", "thick"]
    misses = np.linalg.norm([vertices_at(obj, frame + 1)[: posed.shape[1]] for frame in range(8)] - posed, axis=2)
    assert (misses.max(axis=0) < 1e-4).sum() == 2 * SIDE - 1 and misses[-1].max() > 0.3


def test_worn_cloth_has_the_rest_poses_size_and_other_cloth_waits_for_it():
    stage.new_scene(2).drapery.settle = 0.5
    worn, free = cloth(pin_group="pins"), cloth()
    add_group(worn, "pins", [0])
    free.location.x = 5
    bone = bone_under(worn)
    bone.scale, bone.rotation_euler = (0.5, 1, 1), (7, 0, 0)
    start = vertices_at(free, 1)
    bake()
    assert stage.strains(worn, vertices_at(worn, 1)).mean() < 0.02
    assert abs(vertices_at(free, 1) - start).max() < 1e-5 and (vertices_at(free, 2) - start)[:, 2].max() < -0.005
    assert (tuple(bone.scale), tuple(bone.rotation_euler)) == ((0.5, 1, 1), (7, 0, 0))


def test_keyed_pins_let_go_and_light_ones_hang():
    stage.new_scene(14)
    dropped, light = cloth(pin_group="pins"), cloth(pin_group="pins")
    add_group(dropped, "pins", ALL)
    add_group(light, "pins", ALL, 0.5)
    light.location.x, light.drapery.damping = 5, 20
    key(dropped.drapery, "pin_strength", {6: 1, 7: 0})
    bake()
    assert abs(vertices_at(dropped, 6)[:, 2]).max() < 1e-4 and vertices_at(dropped, 14)[:, 2].max() < -0.1
    assert vertices_at(light, 14)[:, 2].mean() == pytest.approx(-0.05, abs=0.01)


def test_wind_and_fabric_are_keyed():
    scene, obj = stage.new_scene(12), cloth()
    scene.use_gravity, scene.drapery.turbulence = False, 0
    key(scene.drapery, "wind", {4: (0, 0, 0), 5: (0, 0, 1)})
    bake()
    usual = vertices_at(obj, 12)[:, 2].mean()
    assert abs(vertices_at(obj, 4)[:, 2]).max() < 1e-5 and usual > 0.05
    obj.drapery.density = 15_000
    key(obj.drapery, "fabric", {1: "COTTON", 3: "CUSTOM"})
    bake()
    assert 0 < vertices_at(obj, 12)[:, 2].mean() < usual / 20


def test_every_fabric_is_one_of_the_librarys():
    import drapery
    from bl_ext.user_default.drapery.settings import PRESETS

    for preset in PRESETS:
        drapery.Scene().add_cloth(grid={}, fabric=preset)


def test_vertex_groups_are_maps():
    stage.new_scene(10)
    near = cloth(max_distance_group="reach", max_distance=8)
    add_group(near, "reach", ALL, 0.5)
    rubber = {"fabric": "CUSTOM", "stretch": 20, "pin_group": "pins", "damping": 20}
    plain, heavy, stiff = cloth(**rubber), cloth(mass_group="all", **rubber), cloth(stiffness_group="all", **rubber)
    for place, obj in enumerate([plain, heavy, stiff]):
        obj.location.x, obj.rotation_euler.x = 3 + 3 * place, -np.pi / 2
        add_group(obj, "pins", EDGE)
        add_group(obj, "all", ALL)
    bake()
    np.testing.assert_allclose(vertices_at(near, 10)[:, 2], -0.04, atol=1e-3)
    sags = [-0.5 - vertices_at(own, 10)[-SIDE:, 2].mean() for own in (plain, heavy, stiff)]
    assert sags[1] > 2 * sags[0] > 10 * sags[2] > 0


def test_a_material_is_a_region():
    stage.new_scene(12).use_gravity = False
    obj = cloth(fabric="JERSEY", damping=10)
    stage.paint(obj, (1, 0, 0))
    key(stage.paint(obj, (0, 1, 0)).drapery, "rest_scale", {1: 1, 6: 0.8})
    for face in obj.data.polygons[15:]:
        face.material_index = 1
    bake()
    rows = vertices_at(obj, 12).reshape(SIDE, SIDE, 3)
    widths = np.linalg.norm(np.diff(rows, axis=1), axis=2).sum(axis=1)
    assert widths[[0, -1]] == pytest.approx([1, 0.8], abs=0.03)


@pytest.mark.parametrize(
    ("how", "is_lifted"),
    [("armature", True), ("shape key", True), ("hidden", True), ("ignored", False), ("child", False)],
)
def test_an_animated_object_collides(how, is_lifted):
    stage.new_scene(8)
    obj, floor = cloth(), add_mesh("floor", *grid(2, 3))
    floor.location.z = -0.01
    if how == "shape key":
        floor.shape_key_add()
        raised = floor.shape_key_add()
        raised.data.foreach_set("co", (grid(2, 3)[0] + [0, 0, 0.06]).ravel())
        key(raised, "value", {1: 0, 7: 1})
    else:
        key(bone_under(floor), "location", {1: (0, 0, 0), 7: (0, 0, 0.06)})
    floor.drapery.role = {"hidden": "COLLIDER", "ignored": "IGNORED"}.get(how, "AUTO")
    floor.hide_viewport, floor.parent = how == "hidden", obj if how == "child" else None
    bake()
    heights = vertices_at(obj, 8)[:, 2]
    assert abs(heights - 0.054).max() < 2e-3 if is_lifted else heights.max() < -0.1
    assert floor.hide_viewport == (how == "hidden")


@pytest.mark.parametrize("is_sewn", [False, True])
def test_friction_holds_cloth_on_a_slope_until_it_is_keyed_away(is_sewn):
    stage.new_scene(14).drapery.settle = 0.25
    obj, slope = cloth(), add_mesh("slope", *grid(2, 6))
    if is_sewn:
        positions, faces = grid(SIDE)
        obj.data = add_mesh("seam", [*positions, positions[0] - [0.01, 0, 0]], faces, [(0, SIDE * SIDE)]).data
    obj.rotation_euler.x = slope.rotation_euler.x = 0.3
    obj.location.z, slope.drapery.role = 0.0045, "COLLIDER"
    key(slope.drapery, "friction", {6: 1, 7: 0})
    bake()
    start = vertices_at(obj, 1)
    held, slid = ((vertices_at(obj, frame) - start)[ALL] for frame in (6, 14))
    assert abs(held).max() < 2e-3 and slid[:, 1].max() < -0.08


def test_loose_edges_sew_two_panels_round_a_body(pictures):
    stage.new_scene(2).drapery.settle = 0.5
    bpy.ops.mesh.primitive_cone_add(radius1=0.3, radius2=0.1, depth=1)
    bpy.context.object.drapery.role = "COLLIDER"
    side = 13
    (flat, faces), count = grid(side), side * side
    panel = np.stack([flat[:, 0] * (0.68 - 0.44 * flat[:, 1]), 0 * flat[:, 0] - 0.3, flat[:, 1] * 0.5 + 0.1], axis=1)
    seams = [(vertex, count + vertex) for vertex in range(count) if vertex % side in (0, side - 1)]
    backs = [[count + corner for corner in face[::-1]] for face in faces]
    obj = add_mesh("skirt", np.vstack([panel, panel * [1, -1, 1]]), faces + backs, seams)
    obj.drapery.role = "CLOTH"
    bake()
    sewn = vertices_at(obj, 1)
    stage.paint(obj, (0.6, 0.1, 0.1))
    stage.render(pictures / "sewn.png", (1.6, -1, 0.6), (0, 0, 0))
    assert np.linalg.norm(np.subtract(*sewn[np.transpose(seams)]), axis=1).max() < 1e-5
    assert (np.linalg.norm(sewn[:, :2], axis=1) > 0.2 - 0.2 * sewn[:, 2] - 0.002).all() and sewn[:, 2].min() > -0.5
    assert stage.strains(obj, sewn).mean() < 0.02
