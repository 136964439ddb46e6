"""Which objects take part, and where in its modifiers a cloth is simulated."""

from collections.abc import Iterator

import bpy

from . import playback
from .settings import VERSION

SURFACE_TYPES = {"MESH", "CURVE", "SURFACE", "FONT", "META"}
MOVING_MODIFIERS = set(
    "ARMATURE HOOK LATTICE MESH_DEFORM SURFACE_DEFORM MESH_CACHE MESH_SEQUENCE_CACHE WAVE CLOTH SOFT_BODY".split()
)
BINDING_MODIFIERS = {"SURFACE_DEFORM", "MESH_DEFORM", "SHRINKWRAP", "HOOK"}
# At the end of a stack, these are meant for the cloth as it has been simulated.
FINISHING_MODIFIERS = set(
    "SOLIDIFY BEVEL WIREFRAME WELD EDGE_SPLIT WEIGHTED_NORMAL NORMAL_EDIT COLLISION PARTICLE_SYSTEM".split()
)


class Refusal(Exception):
    """What the user must change before a bake."""


def is_cloth(obj: bpy.types.Object) -> bool:
    return bool(obj.type == "MESH" and obj.drapery.role == "CLOTH")


def _lineage(obj: bpy.types.Object) -> Iterator[bpy.types.Object]:
    while obj:
        yield obj
        obj = obj.parent


def _is_keyed(owner: bpy.types.ID | None) -> bool:
    animation = owner and owner.animation_data
    return bool(animation and (animation.action or animation.drivers or animation.nla_tracks))


def _is_animated(obj: bpy.types.Object) -> bool:
    def moves(own: bpy.types.Object) -> bool:
        return bool(_is_keyed(own) or own.constraints or own.rigid_body or own.type == "ARMATURE")

    return (
        any(map(moves, _lineage(obj)))
        or _is_keyed(getattr(obj.data, "shape_keys", None))
        or any(own.type in MOVING_MODIFIERS and own.show_viewport for own in obj.modifiers)
    )


def _rides_on_cloth(obj: bpy.types.Object) -> bool:
    """As a button does. It is read where that cloth is before the bake."""
    carriers = list(_lineage(obj.parent))
    for own in _lineage(obj):
        bindings = [each for each in own.modifiers if each.type in BINDING_MODIFIERS and each.show_viewport]
        links = [*bindings, *(each for each in own.constraints if each.enabled)]
        carriers += [getattr(link, key, None) for link in links for key in ("target", "object")]
    return any(isinstance(own, bpy.types.Object) and own != obj and is_cloth(own) for own in carriers)


def is_put_away(obj: bpy.types.Object, view_layer: bpy.types.ViewLayer) -> bool:
    """As a spare outfit is."""
    return bool(obj.hide_render and not obj.visible_get(view_layer=view_layer) and not _is_keyed(obj))


def is_collider(obj: bpy.types.Object, view_layer: bpy.types.ViewLayer) -> bool:
    if obj.type not in SURFACE_TYPES or obj.drapery.role != "AUTO":
        return bool(obj.type in SURFACE_TYPES and obj.drapery.role == "COLLIDER")
    if any(own.type == "COLLISION" for own in obj.modifiers):
        return bool(obj.collision.use)
    is_shown = obj.visible_get(view_layer=view_layer) and not obj.hide_render
    return bool(is_shown and _is_animated(obj) and not _rides_on_cloth(obj))


def _is_finishing(modifier: bpy.types.Modifier) -> bool:
    smooths = modifier.type == "SUBSURF" and modifier.subdivision_type != "SIMPLE"
    is_off = not modifier.show_viewport and not modifier.show_render
    return bool(smooths or is_off or modifier.type in FINISHING_MODIFIERS or modifier.use_pin_to_last)


def earlier_modifiers(cloth: bpy.types.Object) -> list[bpy.types.Modifier]:
    """Those that give the mesh to simulate."""
    stack = [own for own in cloth.modifiers if not playback.is_bake(own)]
    if cloth.drapery.after:
        names = [own.name for own in stack]
        if cloth.drapery.after not in names:
            raise Refusal(f"{cloth.name} has no modifier {cloth.drapery.after}; choose another as After Modifier")
        return stack[: names.index(cloth.drapery.after) + 1]
    while stack and _is_finishing(stack[-1]):
        stack.pop()
    return stack


def armatures_of(cloth: bpy.types.Object) -> list[bpy.types.Object]:
    """Those that deform it, or one of whose bones carries it."""
    skins = [own.object for own in earlier_modifiers(cloth) if own.type == "ARMATURE" and own.show_viewport]
    parents = [own.parent for own in _lineage(cloth) if own.parent_type in {"BONE", "ARMATURE"}]
    return [own for own in (*skins, *parents) if own and own.type == "ARMATURE"]


def is_worn(cloth: bpy.types.Object) -> bool:
    is_bound = any(own.type in {"SURFACE_DEFORM", "MESH_DEFORM"} for own in earlier_modifiers(cloth))
    return is_bound or bool(armatures_of(cloth))


def _levels(modifier: bpy.types.Modifier, render: bpy.types.RenderSettings) -> set[int]:
    """Of subdivision, in the viewport and in renders."""
    if modifier.type not in {"SUBSURF", "MULTIRES"} or not modifier.show_viewport:
        return set()
    if not render.use_simplify:
        return {modifier.levels, modifier.render_levels}
    limits = render.simplify_subdivision, render.simplify_subdivision_render
    return set(map(min, (modifier.levels, modifier.render_levels), limits))


def check_cloth(cloth: bpy.types.Object, scene: bpy.types.Scene) -> list[str]:
    """Returns warnings."""
    if not cloth.is_editable:
        raise Refusal(f"{cloth.name} is linked from another file; make it local, or give it a library override")
    if cloth.drapery.version > VERSION:
        raise Refusal(f"{cloth.name} was set up with a later drapery; install that")
    for own in cloth.modifiers:
        if own.type in {"CLOTH", "SOFT_BODY"} and (own.show_viewport or own.show_render):
            raise Refusal(f"{cloth.name} would be simulated twice; remove its modifier {own.name}, or switch it off")
    # A render must have the vertices that were baked.
    earlier = earlier_modifiers(cloth)
    for own in earlier:
        if own.show_viewport != own.show_render or len(_levels(own, scene.render)) > 1:
            where = ", there and under Simplify" if scene.render.use_simplify else ""
            raise Refusal(f"{cloth.name}: {own.name} differs between the viewport and renders; set both alike{where}")
    thickeners = [own.name for own in earlier if own.type == "SOLIDIFY" and own.show_viewport]
    warnings = [
        f"{cloth.name}: {name} makes two layers of cloth; move it to the end of the stack" for name in thickeners
    ]
    if _rides_on_cloth(cloth):
        warnings.append(f"{cloth.name} follows another cloth as that is before the bake; join the two into one object")
    return warnings
