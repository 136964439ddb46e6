"""Progress, cancelling, clearing and refusals."""

import os
import re
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import bl_pkg
import bpy
import numpy as np
import pytest
import stage
from bl_ext.user_default.drapery import operators, panels
from stage import vertices_at
from test_cloth import EDGE, bake, cloth, key

TIMER, ESC, CLICK = (SimpleNamespace(type=kind, value="PRESS") for kind in ("TIMER", "ESC", "LEFTMOUSE"))


def contents():
    objects = [(own.name, [(each.name, each.show_viewport) for each in own.modifiers]) for own in bpy.data.objects]
    meshes = [(own.name, own.attributes.keys(), [at.co[:] for at in own.vertices]) for own in bpy.data.meshes]
    return objects, meshes, bpy.data.node_groups.keys(), bpy.context.scene.frame_current


def invoked():
    """The operator as a click starts it. With no window Blender has no events, so a mock stands for its own part."""
    methods = {name: own for name, own in vars(operators.Bake).items() if callable(own)}
    operator = type("Bake", (), {**methods, "report": MagicMock()})()
    context = MagicMock(scene=bpy.context.scene, view_layer=bpy.context.view_layer)
    assert operator.invoke(context, CLICK) == {"RUNNING_MODAL"}
    return operator, context


def test_blender_finds_the_package_valid():
    checker = Path(bl_pkg.__file__).with_name("cli") / "blender_ext.py"
    subprocess.run([sys.executable, checker, "validate", os.environ["DRAPERY_EXTENSION"]], check=True)
    assert Path(stage.HOME.name) in Path(sys.modules["drapery"].__file__).parents


def test_a_second_bake_replaces_the_first_and_clear_leaves_nothing():
    scene, obj = stage.new_scene(4), cloth()
    obj.modifiers.new("smooth", "SUBSURF")
    rest, before = vertices_at(obj, 3), contents()
    bake()
    once = contents()
    bake()
    assert contents() == once and scene.frame_current == 3 and abs(vertices_at(obj, 3) - rest).max() > 0.01
    bpy.ops.drapery.clear()
    assert contents() == before and np.array_equal(vertices_at(obj, 3), rest)


def test_a_duplicate_keeps_the_bake_and_an_edited_mesh_does_not_play_it():
    stage.new_scene(4)
    obj = cloth()
    bake()
    twin, fallen = obj.copy(), vertices_at(obj, 4)
    twin.drapery.role = "IGNORED"
    bpy.context.scene.collection.objects.link(twin)
    bpy.context.scene.use_gravity = False
    bake()
    assert np.array_equal(vertices_at(twin, 4), fallen)
    obj.data.vertices.add(1)
    obj.data.update()
    assert abs(vertices_at(twin, 4)[:, 2]).max() == 0 and "bake again" in twin.modifiers[0].node_warnings[0].message


def test_in_the_interface_it_shows_progress_and_lets_the_user_work(monkeypatch):
    scene, obj = stage.new_scene(30), cloth(pin_group="pins")
    stage.add_group(obj, "pins", EDGE)
    key(obj, "location", {1: (0, 0, 0), 30: (1, 0, 0)})
    bake()
    expected = vertices_at(obj, 30)
    bpy.ops.drapery.clear()
    monkeypatch.setattr(operators, "TURN", 0)
    (operator, context), shown = invoked(), {}
    while (outcome := operator.modal(context, TIMER)) == {"PASS_THROUGH"}:
        assert operator.modal(context, CLICK) == {"PASS_THROUGH"} and not bpy.ops.drapery.bake.poll()
        job = operators.running_job()
        shown.setdefault(job.stage, []).append(job.progress)
        scene.frame_set(17)
        obj.name = "renamed"
    assert outcome == {"FINISHED"} and np.array_equal(vertices_at(obj, 30), expected)
    for progress in shown["Reading the animation"], shown["Simulating"]:
        assert progress == sorted(progress) and len(set(progress)) > 2
    context.window_manager.event_timer_remove.assert_called_once()
    context.workspace.status_text_set.assert_called_with(None)


@pytest.mark.parametrize(("stage_name", "how"), [("Reading the animation", "esc"), ("Simulating", "button")])
def test_cancelling_keeps_the_earlier_bake(stage_name, how):
    scene = stage.new_scene(3)
    cloth()
    bake()
    scene.frame_end, scene.render.fps, before, threads = 3000, 1, contents(), set(threading.enumerate())
    operator, context = invoked()
    while operator.modal(context, TIMER) and operators.running_job().stage != stage_name:
        pass
    if how == "button":
        bpy.ops.drapery.cancel()
    assert operator.modal(context, ESC if how == "esc" else TIMER) == {"CANCELLED"}
    for thread in set(threading.enumerate()) - threads:
        thread.join(60)
        assert not thread.is_alive()
    assert contents() == before and bpy.ops.drapery.bake.poll()


def test_deleting_the_cloth_ends_its_bake_with_a_message():
    stage.new_scene(3)
    obj = cloth()
    operator, context = invoked()
    operator.modal(context, TIMER)
    bpy.data.objects.remove(obj)
    while (outcome := operator.modal(context, TIMER)) == {"PASS_THROUGH"}:
        pass
    assert outcome == {"CANCELLED"}
    operator.report.assert_called_once_with({"ERROR"}, "cloth was deleted during the bake; bake again")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda obj: setattr(obj.drapery, "role", "AUTO"), "No object is cloth"),
        (lambda obj: setattr(obj.drapery, "pin_group", "collar"), "cloth has no vertex group collar"),
        (lambda obj: setattr(obj.drapery, "after", "gone"), "cloth has no modifier gone"),
        (lambda obj: setattr(obj.drapery, "version", 2), "a later drapery"),
        (lambda obj: obj.data.clear_geometry(), "cloth has no faces"),
        (lambda obj: obj.modifiers.new("old", "CLOTH"), "would be simulated twice"),
        (lambda obj: setattr(obj.modifiers.new("s", "SUBSURF"), "subdivision_type", "SIMPLE"), "s differs between"),
        (lambda obj: setattr(obj.modifiers.new("b", "BUILD"), "frame_start", -50), "other vertices in frame"),
        (lambda obj: setattr(bpy.context.scene.drapery, "adapter", "no such"), "no GPU adapter matches"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(spoil, message):
    stage.new_scene(8)
    spoil(cloth())
    before = contents()
    with pytest.raises(RuntimeError, match=message) as caught:
        bpy.ops.drapery.bake()
    assert contents() == before and "Traceback" not in str(caught.value) and bpy.ops.drapery.bake.poll()


def test_the_panels_show_every_setting():
    scene, obj = stage.new_scene(2), cloth(fabric="CUSTOM")
    stage.paint(obj, (1, 1, 1)).drapery.fabric = "CUSTOM"
    for group in panels.VERTEX_GROUPS:
        setattr(obj.drapery, group, "some")
    layout, context = MagicMock(), SimpleNamespace(object=obj, scene=scene, view_layer=bpy.context.view_layer)
    for obj.drapery.role in "CLOTH", "COLLIDER":
        for panel in filter(lambda own: own.poll(context), panels.CLASSES):
            panel.draw(SimpleNamespace(layout=layout), context)
    shown = {(type(call.args[0]), call.args[1]) for call in layout.mock_calls if "prop" in call[0]}
    groups = [type(owner.drapery) for owner in (obj, obj.active_material, scene)]
    settings = {(own, name) for own in groups for name in own.bl_rna.properties.keys()}  # noqa: SIM118
    assert shown == {own for own in settings if own[1] not in ("rna_type", "name", "version")}
    buttons = {call.args[0] for call in layout.mock_calls if call[0].endswith("operator")}
    assert buttons == {"drapery.bake", "drapery.clear"}


def test_the_manuals_script_runs():
    stage.new_scene(1)
    [script] = re.findall(
        r"```python\n(.*?)```", (Path(__file__).parents[3] / "docs/blender.md").read_text(), re.DOTALL
    )
    exec(script, {})  # noqa: S102
    moves = np.linalg.norm(vertices_at(bpy.context.object, 10) - vertices_at(bpy.context.object, 1), axis=1)
    assert moves[:13].max() < 1e-5 and moves[13:].min() > 1e-4


def test_a_file_of_version_1_keeps_its_settings_and_its_bake():
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).with_name("version-1.blend")))
    obj, floor = bpy.data.objects["cloth"], bpy.data.objects["floor"]
    settings, region = obj.drapery, obj.material_slots[1].material.drapery
    assert (settings.version, settings.role, settings.fabric, settings.pin_group) == (1, "CLOTH", "DENIM", "pins")
    assert (region.fabric, region.density, floor.drapery.role, floor.drapery.friction) == ("CUSTOM", 300, "COLLIDER", 1)
    stored = vertices_at(obj, 6)
    assert stored[:, 2].min() == pytest.approx(-0.096, abs=2e-3)
    bake()
    assert len(obj.modifiers) == 1 and abs(vertices_at(obj, 6) - stored).max() < 0.02
