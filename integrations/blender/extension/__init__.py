"""drapery's cloth in Blender. Unlike the rest of drapery, this folder is under the GPL, version 3 or later."""

import bpy

from . import operators, panels, settings

CLASSES = (*settings.CLASSES, *operators.CLASSES, *panels.CLASSES)


def register() -> None:
    for own in CLASSES:
        bpy.utils.register_class(own)
    for owner, group in settings.OWNERS.items():
        owner.drapery = settings.overridable(bpy.props.PointerProperty, type=group)


def unregister() -> None:
    operators.cancel_bake()
    for owner in settings.OWNERS:
        del owner.drapery
    for own in reversed(CLASSES):
        bpy.utils.unregister_class(own)
