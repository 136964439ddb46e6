"""Which objects take part, and where in its modifiers a cloth is simulated."""

from collections.abc import Iterator

import bpy

from . import playback
from .settings import VERSION

SURFACE_TYPES = {"MESH", "CURVE", "SURFACE", "FONT", "META"}
MOVING_MODIFIERS = set(
    "ARMATURE HOOK LATTICE MESH_DEFORM SURFACE_DEFORM MESH_CACHE MESH_SEQUENCE_CACHE WAVE CLOTH SOFT_BODY".split()
)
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
    """As a button does. It would be read where the cloth is before the bake, and be in its way."""
    links = [link for own in _lineage(obj) for link in (*own.modifiers, *own.constraints)]
    targets = [getattr(link, key, None) for link in links for key in ("target", "object")]
    return any(isinstance(own, bpy.types.Object) and is_cloth(own) for own in (*_lineage(obj), *targets))


def is_collider(obj: bpy.types.Object, view_layer: bpy.types.ViewLayer) -> bool:
    if obj.type not in SURFACE_TYPES or obj.drapery.role != "AUTO":
        return bool(obj.type in SURFACE_TYPES and obj.drapery.role == "COLLIDER")
    if _rides_on_cloth(obj):
        return False
    is_shown = obj.visible_get(view_layer=view_layer) and not obj.hide_render
    return any(own.type == "COLLISION" for own in obj.modifiers) or bool(is_shown and _is_animated(obj))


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


def check_cloth(cloth: bpy.types.Object) -> None:
    if not cloth.is_editable:
        raise Refusal(f"{cloth.name} is linked from another file; make it local, or give it a library override")
    if cloth.drapery.version > VERSION:
        raise Refusal(f"{cloth.name} was set up with a later drapery; install that")
    for own in cloth.modifiers:
        if own.type in {"CLOTH", "SOFT_BODY"} and (own.show_viewport or own.show_render):
            raise Refusal(f"{cloth.name} would be simulated twice; remove its modifier {own.name}, or switch it off")
    # A render must have the vertices that were baked.
    for own in earlier_modifiers(cloth):
        subdivides = own.type in {"SUBSURF", "MULTIRES"} and own.show_viewport
        if own.show_viewport != own.show_render or (subdivides and own.levels != own.render_levels):
            raise Refusal(f"{cloth.name}: {own.name} differs between the viewport and renders; set both alike")
