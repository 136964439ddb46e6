"""The panels in the Physics and Material tabs."""

from typing import Any, ClassVar

import bpy

from . import objects, playback
from .operators import running_job

VERTEX_GROUPS = {
    "pin_group": "pin_strength",
    "max_distance_group": "max_distance",
    "mass_group": "mass",
    "stiffness_group": "stiffness",
}


def _properties(layout: bpy.types.UILayout, settings: Any, *keys: str) -> None:
    layout.use_property_split = True
    for key in keys:
        layout.prop(settings, key)


def _fabric(layout: bpy.types.UILayout, settings: Any) -> None:
    numbers = ("density", "stretch", "shear", "bending") if settings.fabric == "CUSTOM" else ()
    _properties(layout, settings, "fabric", *numbers)


def _bake_buttons(layout: bpy.types.UILayout) -> None:
    row = layout.row()
    if job := running_job():
        row.progress(factor=job.progress, text=f"{job.stage}: {job.progress:.0%}")
        row.operator("drapery.cancel", text="", icon="CANCEL")
    else:
        row.operator("drapery.bake")
        row.operator("drapery.clear")


class PropertiesPanel:
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "physics"


class ClothPanel(PropertiesPanel):
    bl_parent_id = "DRAPERY_PT_object"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return objects.is_cloth(context.object)


class DRAPERY_PT_object(PropertiesPanel, bpy.types.Panel):
    bl_label = "drapery"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(context.object and context.object.type in objects.SURFACE_TYPES)

    def draw(self, context: bpy.types.Context) -> None:
        layout, obj = self.layout, context.object
        layout.row().prop(obj.drapery, "role", expand=True)
        if objects.is_cloth(obj):
            _fabric(layout, obj.drapery)
        elif objects.is_collider(obj, context.view_layer):
            _properties(layout, obj.drapery, "friction", "container")
        elif obj.drapery.role != "IGNORED":
            layout.label(text="Only a mesh can be cloth" if obj.drapery.role == "CLOTH" else "It does not collide")
        if objects.is_cloth(obj) or playback.is_baked(obj) or running_job():
            _bake_buttons(layout)


class DRAPERY_PT_groups(ClothPanel, bpy.types.Panel):
    bl_label = "Vertex Groups"

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.use_property_split, obj = True, context.object
        for group, amount in VERTEX_GROUPS.items():
            self.layout.prop_search(obj.drapery, group, obj, "vertex_groups")
            if getattr(obj.drapery, group):
                self.layout.prop(obj.drapery, amount)


class DRAPERY_PT_cloth(ClothPanel, bpy.types.Panel):
    bl_label = "Cloth"
    bl_options: ClassVar = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        keys = "thickness damping pressure rest_scale self_collision layer sewing proxy".split()
        _properties(self.layout, context.object.drapery, *keys)
        self.layout.prop_search(context.object.drapery, "after", context.object, "modifiers")


class DRAPERY_PT_scene(ClothPanel, bpy.types.Panel):
    bl_label = "Scene"
    bl_options: ClassVar = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        _properties(self.layout, context.scene.drapery, "wind", "turbulence", "settle", "from_rest_pose", "adapter")


class DRAPERY_PT_material(PropertiesPanel, bpy.types.Panel):
    bl_label = "drapery"
    bl_context = "material"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(context.object and context.object.active_material and objects.is_cloth(context.object))

    def draw(self, context: bpy.types.Context) -> None:
        _fabric(self.layout, context.object.active_material.drapery)
        _properties(self.layout, context.object.active_material.drapery, "rest_scale")


CLASSES = (DRAPERY_PT_object, DRAPERY_PT_groups, DRAPERY_PT_cloth, DRAPERY_PT_scene, DRAPERY_PT_material)
