"""Keeps a bake in the .blend and plays it, with Blender's own data alone.

The poses are the vertices of one hidden mesh, frame after frame. A Geometry Nodes modifier looks them up, so the bake
plays where the extension is not installed.
"""

from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from .shot import Shot

# On the node group: the version of this layout.
MARK = "drapery_bake"


def is_bake(modifier: bpy.types.Modifier) -> bool:
    return bool(modifier.type == "NODES" and modifier.node_group and MARK in modifier.node_group)


def is_baked(obj: bpy.types.Object) -> bool:
    return any(map(is_bake, obj.modifiers))


def clear(obj: bpy.types.Object) -> None:
    """A duplicate of the object keeps what it shares."""
    for modifier in [own for own in obj.modifiers if is_bake(own)]:
        tree = modifier.node_group
        stores = [node.inputs["Object"].default_value for node in tree.nodes if node.type == "OBJECT_INFO"]
        owned = [tree, *(part for store in stores if store for part in (store, store.data))]
        obj.modifiers.remove(modifier)
        for own in owned:
            if own and not own.users:
                bpy.data.batch_remove([own])


def store(obj: bpy.types.Object, poses: NDArray[np.float32], shot: Shot, place: int) -> None:
    """`poses` are in the object's space. `place` is the number of modifiers that come before."""
    clear(obj)
    # A leading dot hides a name from Blender's menus.
    name = f".drapery {obj.name}"
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(poses.shape[0] * poses.shape[1])
    mesh.attributes["position"].data.foreach_set("vector", poses.ravel())
    modifier = obj.modifiers.new("drapery", "NODES")
    modifier.node_group = _player(name, bpy.data.objects.new(name, mesh), shot, poses.shape[1])
    modifier.show_in_editmode = modifier.show_group_selector = False
    obj.modifiers.move(obj.modifiers.find(modifier.name), min(place, len(obj.modifiers) - 1))


def _player(name: str, poses: bpy.types.Object, shot: Shot, vertices: int) -> bpy.types.NodeTree:
    tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
    tree[MARK], tree.is_modifier = 1, True
    for side in "INPUT", "OUTPUT":
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")

    def node(kind: str, *inputs: Any, output: str | None = None, **settings: Any) -> bpy.types.NodeSocket:
        """Each input is a socket or a value, for the sockets that these settings leave the node with."""
        own = tree.nodes.new(kind)
        own.location = 180 * len(tree.nodes), 0
        for key, value in settings.items():
            setattr(own, key, value)
        for socket, value in zip((each for each in own.inputs if each.enabled), inputs, strict=False):
            if isinstance(value, bpy.types.NodeSocket):
                tree.links.new(value, socket)
            else:
                socket.default_value = value
        return own.outputs[output] if output else next((each for each in own.outputs if each.enabled), None)

    geometry, stored = node("NodeGroupInput"), node("GeometryNodeObjectInfo", poses, output="Geometry")
    frame = node("GeometryNodeInputSceneTime", output="Frame")
    frame = node("ShaderNodeMath", frame, shot.stretch, -shot.first_frame, operation="MULTIPLY_ADD")
    frame = node("ShaderNodeClamp", frame, 0, shot.frames - 1)

    def pose(rounding: str) -> bpy.types.NodeSocket:
        whole = node("FunctionNodeFloatToInt", frame, rounding_mode=rounding)
        index = node(
            "FunctionNodeIntegerMath", whole, vertices, node("GeometryNodeInputIndex"), operation="MULTIPLY_ADD"
        )
        return node(
            "GeometryNodeSampleIndex", stored, node("GeometryNodeInputPosition"), index, data_type="FLOAT_VECTOR"
        )

    share = node("ShaderNodeMath", frame, operation="FRACT")
    position = node("ShaderNodeMix", share, pose("FLOOR"), pose("CEILING"), data_type="VECTOR")
    count = node("GeometryNodeAttributeDomainSize", geometry)
    is_stale = node("FunctionNodeCompare", count, vertices, data_type="INT", operation="NOT_EQUAL")
    is_stale = node("GeometryNodeWarning", is_stale, "The mesh has other vertices than were baked; bake again")
    fits = node("FunctionNodeBooleanMath", is_stale, operation="NOT")
    node("NodeGroupOutput", node("GeometryNodeSetPosition", geometry, fits, position))
    return tree
