"""What the scenes of a production have: keyed visibility, links, stretched time and spare parts."""

import bpy
import numpy as np
import pytest
import stage
from stage import add_group, add_mesh, grid, vertices_at
from test_cloth import EDGE, bake, bone_under, cloth, key


def carried_cloth():
    """A bone takes its pins 30 cm along x, over frames 1 to 8."""
    stage.new_scene(8).drapery.settle = 0
    obj = cloth(pin_group="pins")
    add_group(obj, "pins", EDGE)
    key(bone_under(obj), "location", {1: (0, 0, 0), 8: (0.3, 0, 0)})
    return obj


def floor_under_cloth():
    """It is animated, and stands still."""
    stage.new_scene(8)
    obj, floor = cloth(), add_mesh("floor", *grid(2, 3))
    key(floor, "location", {1: (0, 0, -0.05)})
    return obj, floor


@pytest.mark.parametrize("case", ["hidden by keys", "driven subdivision", "stretched time"])
def test_pins_keep_to_their_animation(case):
    obj = carried_cloth()
    if case == "stretched time":
        bpy.context.scene.render.frame_map_old = 50
    pins = [vertices_at(obj, frame)[EDGE] for frame in (4, 8)]
    if case == "hidden by keys":
        key(obj, "hide_viewport", {1: False, 2: True, 8: False})
    if case == "driven subdivision":
        obj.modifiers.new("smooth", "SUBSURF").driver_add("show_viewport").driver.expression = "1"
    bake()
    if obj.animation_data:
        curves = [*obj.animation_data.drivers, *getattr(obj.animation_data.action, "fcurves", [])]
        assert curves and not any(curve.mute for curve in curves)
    obj.animation_data_clear()
    obj.hide_viewport = False
    for modifier in obj.modifiers[2:]:
        obj.modifiers.remove(modifier)
    np.testing.assert_allclose([vertices_at(obj, frame)[EDGE] for frame in (4, 8)], pins, atol=1e-4)
    assert vertices_at(obj, 8)[:, 2].min() < -0.2


@pytest.mark.parametrize(
    ("case", "holds"), [("hidden later", True), ("takes weights", True), ("switched off", False), ("pops in", False)]
)
def test_what_collides_by_itself(case, holds):
    obj, floor = floor_under_cloth()
    if case == "hidden later":
        key(floor, "hide_render", {1: False, 20: True})
        bpy.context.scene.frame_set(25)
    elif case == "takes weights":
        floor.modifiers.new("weights", "DATA_TRANSFER").object = obj
    elif case == "switched off":
        floor.modifiers.new("collision", "COLLISION")
        floor.collision.use = False
    else:
        key(floor, "scale", {1: (0, 0, 0), 20: (1, 1, 1)})
    bake()
    assert (vertices_at(obj, 8)[:, 2].min() > -0.05) == holds


def test_a_closed_mesh_round_the_cloth_is_asked_about():
    stage.new_scene(8)
    obj = cloth()
    bpy.ops.mesh.primitive_cube_add(location=(0, 0, 0.9))
    room = bpy.context.object.drapery
    room.role = "COLLIDER"
    with pytest.raises(RuntimeError, match="Cube.*container"):
        bake()
    room.container = "TRUE"
    bake()
    np.testing.assert_allclose(vertices_at(obj, 8)[:, 2], -0.096, atol=2e-3)


def test_a_spare_outfit_is_left_out():
    spare, obj = floor_under_cloth()[0], cloth()
    spare.hide_render = spare.hide_viewport = True
    bake()
    assert (len(spare.modifiers), len(obj.modifiers)) == (0, 1)


def test_what_will_look_wrong_is_warned_of(capfd):
    obj = carried_cloth()
    obj.vertex_groups["pins"].remove(list(EDGE))
    obj.modifiers.new("thick", "SOLIDIFY")
    obj.modifiers.move(1, 0)
    rider = cloth()
    rider.parent, rider.location.x = obj, 5
    bake()
    said = capfd.readouterr().out
    assert all(own in said for own in ("no weight in its Pins", "thick makes two layers", "follows another cloth"))


def test_an_edited_armature_and_a_simplified_viewport_are_refused():
    obj, render = carried_cloth(), bpy.context.scene.render
    bpy.ops.object.mode_set(mode="EDIT")
    with pytest.raises(RuntimeError, match="Armature is in Edit Mode"):
        bake()
    bpy.ops.object.mode_set(mode="OBJECT")
    finer = obj.modifiers.new("finer", "SUBSURF")
    finer.subdivision_type, finer.render_levels, render.use_simplify, render.simplify_subdivision = "SIMPLE", 1, True, 0
    with pytest.raises(RuntimeError, match="under Simplify"):
        bake()


def test_a_linked_object_is_set_up_and_baked_in_the_shots_own_file(tmp_path):
    stage.new_scene(4)
    add_mesh("cape", *grid(6)).modifiers.new("thick", "SOLIDIFY")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "asset.blend"))
    scene = stage.new_scene(4)
    with bpy.data.libraries.load(str(tmp_path / "asset.blend"), link=True) as (_, linked):
        linked.objects = ["cape"]
    obj = linked.objects[0].override_create()
    scene.collection.objects.link(obj)
    obj.drapery.role, obj.drapery.fabric = "CLOTH", "SILK"
    bake()
    fallen = vertices_at(obj, 4)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    [obj] = bpy.context.scene.objects
    assert (obj.drapery.role, obj.drapery.fabric) == ("CLOTH", "SILK")
    assert np.array_equal(vertices_at(obj, 4), fallen) and fallen[:, 2].max() < -0.01
