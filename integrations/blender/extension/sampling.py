"""Steps through a scene's frames and records a `Shot`, a little at a time.

Between two calls the user may do anything, so only numbers are kept, and nothing but the current frame is left changed.
"""

import time
from contextlib import ExitStack
from typing import Any

import bpy
from mathutils import Matrix

from . import objects, playback, reading
from .objects import Refusal
from .shot import Array, Body, Shot

# Of the lead-in. For the rest of it, cloth settles on the first pose.
MOVING_SHARE = 0.6
POSE_CHANNELS = ("location", "rotation_quaternion", "rotation_euler", "rotation_axis_angle", "scale")


def find(collection: bpy.types.bpy_prop_collection, uid: int, name: str) -> Any:
    for own in collection:
        if own.session_uid == uid:
            return own
    raise Refusal(f"{name} was deleted during the bake; bake again")


def _override(changes: ExitStack, owner: Any, key: str, value: object) -> None:
    if getattr(owner, key) != value:
        changes.callback(setattr, owner, key, getattr(owner, key))
        setattr(owner, key, value)


def _curves(obj: bpy.types.Object) -> list[bpy.types.FCurve]:
    """Its drivers, and the curves of every action that it plays."""
    if not (animation := obj.animation_data):
        return []
    actions = [animation.action, *(strip.action for track in animation.nla_tracks for strip in track.strips)]
    strips = [strip for action in actions if action for layer in action.layers for strip in layer.strips]
    return [*animation.drivers, *(curve for strip in strips for bag in strip.channelbags for curve in bag.fcurves)]


def _expose(changes: ExitStack, obj: bpy.types.Object, earlier_modifiers: int | None) -> None:
    """Has Blender evaluate it in every frame, and a cloth only as far as the simulation."""
    earlier = [own for own in obj.modifiers if not playback.is_bake(own)][:earlier_modifiers]
    later = [own for own in obj.modifiers if earlier_modifiers is not None and own not in earlier]
    paths = {"hide_viewport", *(own.path_from_id("show_viewport") for own in later)}
    for curve in _curves(obj):
        if curve.data_path in paths:
            _override(changes, curve, "mute", True)
    _override(changes, obj, "hide_viewport", False)
    for modifier in later:
        _override(changes, modifier, "show_viewport", False)


def _pose_partly(changes: ExitStack, armature: bpy.types.Object, share: float) -> None:
    """Roots keep their pose, so that the body does not travel to its place."""
    for bone in armature.pose.bones:
        if bone.parent:
            for key in POSE_CHANNELS:
                changes.callback(setattr, bone, key, tuple(getattr(bone, key)))
            bone.matrix_basis = Matrix().lerp(bone.matrix_basis, share)


class Sampler:
    def __init__(self, scene: bpy.types.Scene, view_layer: bpy.types.ViewLayer) -> None:
        render, frames = scene.render, scene.frame_end - scene.frame_start + 1
        stretch = render.frame_map_new / render.frame_map_old
        self.shot = Shot(
            render.fps / render.fps_base, scene.frame_start, frames, stretch, scene.drapery.adapter or None
        )
        # Of the objects that take part, and of the cloths among them.
        self._names: dict[int, str] = {}
        self._earlier_modifiers: dict[int, int] = {}
        self._scene, self._view_layer = (scene.session_uid, scene.name), view_layer.name
        self._users_frame: tuple[int, float] | None = scene.frame_current, scene.frame_subframe
        self._gravities: list[Array] = []
        self._corners: dict[int, int] = {}
        self._samples = 0

    @property
    def progress(self) -> float:
        return self._samples / (self.shot.lead_in + self.shot.frames)

    def advance(self, seconds: float) -> bool:
        """Takes at least one sample, and returns whether there are more."""
        scene, deadline = find(bpy.data.scenes, *self._scene), time.monotonic() + seconds
        if self._view_layer not in scene.view_layers:
            raise Refusal(f"The view layer {self._view_layer} went during the bake; bake again")
        view_layer = scene.view_layers[self._view_layer]
        if not self._samples:
            # What is visible can be keyed.
            scene.frame_set(self.shot.first_frame)
            self._choose_objects(scene, view_layer)
        found = {uid: find(bpy.data.objects, uid, name) for uid, name in self._names.items()}
        # An armature poses nothing while it is edited.
        for obj in (*found.values(), *(own for own in view_layer.objects if own and own.type == "ARMATURE")):
            if obj.mode == "EDIT":
                raise Refusal(f"{obj.name} is in Edit Mode; leave that, and bake again")
        with ExitStack() as changes:
            for uid, obj in found.items():
                _expose(changes, obj, self._earlier_modifiers.get(uid))
            if not self._samples:
                scene.frame_set(self.shot.first_frame)
                self._read_meshes(scene, view_layer.depsgraph, found)
            while self.progress < 1:
                self._sample(scene, view_layer, found)
                if time.monotonic() > deadline:
                    break
        if self.progress == 1:
            self.shot.world = reading.world_values(self._gravities, scene)
        return self.progress < 1

    def close(self) -> None:
        """Goes back to the frame that the user was on."""
        for scene in bpy.data.scenes:
            if scene.session_uid == self._scene[0] and self._users_frame:
                scene.frame_set(self._users_frame[0], subframe=self._users_frame[1])
        self._users_frame = None

    def _choose_objects(self, scene: bpy.types.Scene, view_layer: bpy.types.ViewLayer) -> None:
        cloths = [
            own for own in view_layer.objects if objects.is_cloth(own) and not objects.is_put_away(own, view_layer)
        ]
        if not cloths:
            raise Refusal("No object is cloth; set a visible mesh's role to Cloth in its Physics tab")
        for cloth in cloths:
            self.shot.warnings += objects.check_cloth(cloth, scene)
            self._earlier_modifiers[cloth.session_uid] = len(objects.earlier_modifiers(cloth))
        colliders = [own for own in view_layer.objects if objects.is_collider(own, view_layer)]
        self._names = {own.session_uid: own.name for own in (*cloths, *colliders)}

    def _read_meshes(self, scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph, found: dict[int, Any]) -> None:
        shot = self.shot
        for uid, obj in found.items():
            if not obj.evaluated_get(depsgraph).is_evaluated:
                raise Refusal(f"{obj.name} is in a collection that is disabled in viewports; enable that")
            if uid in self._earlier_modifiers:
                shot.cloths.append(reading.cloth(obj, depsgraph, self._earlier_modifiers[uid]))
            elif body := reading.collider(obj, depsgraph):
                shot.colliders.append(body)
            else:
                shot.warnings.append(f"{obj.name} has no surface of its own in the first frame, so it does not collide")
        self._corners = {own.uid: sum(map(len, own.faces)) for own in (*shot.cloths, *shot.colliders)}
        if any(cloth.is_worn or len(cloth.seams) for cloth in shot.cloths):
            shot.lead_in = round(scene.drapery.settle * shot.fps)

    def _sample(self, scene: bpy.types.Scene, view_layer: bpy.types.ViewLayer, found: dict[int, Any]) -> None:
        shot = self.shot
        frame = shot.first_frame + max(self._samples - shot.lead_in, 0)
        scene.frame_set(frame)
        with ExitStack() as changes:
            if self._samples < MOVING_SHARE * shot.lead_in and scene.drapery.from_rest_pose:
                share = self._samples / (MOVING_SHARE * shot.lead_in)
                for armature in {own for cloth in shot.cloths for own in objects.armatures_of(found[cloth.uid])}:
                    _pose_partly(changes, armature, share * share * (3 - 2 * share))
                view_layer.update()
            for body in (*shot.cloths, *shot.colliders):
                self._add_pose(body, found[body.uid].evaluated_get(view_layer.depsgraph), scene, frame)
        if self._samples >= shot.lead_in:
            for cloth in shot.cloths:
                cloth.values.append(reading.cloth_values(found[cloth.uid]))
                cloth.matrices.append(reading.matrix_of(found[cloth.uid].evaluated_get(view_layer.depsgraph), scene))
            for body in shot.colliders:
                body.values.append({"friction": found[body.uid].drapery.friction})
            self._gravities.append(reading.gravity(scene))
            shot.wind.append(reading.wind_values(scene))
        self._samples += 1

    def _add_pose(self, body: Body, evaluated: bpy.types.Object, scene: bpy.types.Scene, frame: int) -> None:
        pose, last = reading.pose(evaluated, scene, self._corners[body.uid]), body.poses[-1:]
        if pose is not None and all(len(pose) == len(own) for own in last):
            # What stands still is stored once.
            body.poses.append(last[0] if last and (pose == last[0]).all() else pose)
        elif evaluated.drapery.role == "AUTO":
            self.shot.colliders = [own for own in self.shot.colliders if own is not body]
            self.shot.warnings.append(f"{body.name} has other vertices in frame {frame}, so it does not collide")
        else:
            fix = "apply or switch off the modifier that changes them, or change its role"
            raise Refusal(f"{body.name} has other vertices in frame {frame} than in the first; {fix}")
