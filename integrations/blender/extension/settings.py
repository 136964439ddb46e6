"""What a .blend stores: `drapery` on each object, material and scene.

Amounts are in the units that their labels give, whatever the scene's unit scale is. Files store the names of the
properties and the numbers of the choices, so neither may change.
"""

# Blender declares a property by annotating it with a call.
# mypy: disable-error-code="valid-type"

from collections.abc import Callable
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, IntProperty, StringProperty

VERSION = 1
PRESETS = "cotton silk wool canvas denim jersey rib-knit swimwear polyester leather".split()
FABRICS = [
    ("CUSTOM", "Custom", "A fabric of your own numbers", 1),
    *((name.upper().replace("-", "_"), name.replace("-", " ").title(), "", 2 + n) for n, name in enumerate(PRESETS)),
]
ROLES = [
    ("AUTO", "Auto", "Collides if it is visible, and is animated or has a Collision modifier", 0),
    ("CLOTH", "Cloth", "Is simulated", 1),
    ("COLLIDER", "Collider", "Collides, even if it is hidden or stands still", 2),
    ("IGNORED", "Ignored", "Takes no part", 3),
]
CONTAINERS = [
    ("AUTO", "Auto", "It is a room if cloth starts in it and its faces look inwards", 0),
    ("TRUE", "True", "It is a room with the cloth inside", 1),
    ("FALSE", "False", "It is a solid, which cloth is pushed out of", 2),
]
# The options of a property that cannot be keyed.
FIXED: set[str] = set()


def overridable(kind: Callable[..., Any], **options: Any) -> Any:
    """A property that a shot's file can set on a character which it links."""
    return kind(override={"LIBRARY_OVERRIDABLE"}, **options)


def _amount(name: str, description: str, default: float, low: float, high: float, **more: Any) -> Any:
    return overridable(FloatProperty, name=name, description=description, default=default, min=low, max=high, **more)


def _group(name: str, description: str) -> Any:
    return overridable(StringProperty, name=name, description=description)


class FabricNumbers:
    density: _amount("Density (g/m²)", "Mass per area", 150, 0.1, 1e7, soft_max=1000, step=100)
    stretch: _amount("Stretch (N/m)", "Stiffness along the yarns", 6000, 0, 1e9, soft_max=20_000, step=1000)
    shear: _amount("Shear (N/m)", "Stiffness against a change of the yarns' angle", 65, 0, 1e9, soft_max=2000, step=100)
    bending: _amount("Bending (µN·m)", "Bending rigidity", 14, 0, 1e9, soft_max=1000, step=100)
    rest_scale: _amount("Rest Scale", "The ratio of lengths that it grows to. Under 1 it is elastic", 1, 0.01, 100)


def _stamp(settings: Any, _: bpy.types.Context) -> None:
    settings.version = max(settings.version, VERSION)


class ObjectSettings(FabricNumbers, bpy.types.PropertyGroup):
    version: overridable(IntProperty, description="Of these settings", options={"HIDDEN"})
    role: overridable(EnumProperty, name="Role", items=ROLES, default="AUTO", options=FIXED, update=_stamp)

    fabric: overridable(EnumProperty, name="Fabric", items=FABRICS, default="COTTON")
    damping: _amount("Damping (1/s)", "The rate at which its motion dies away", 0.5, 0, 1000, soft_max=10)
    pressure: _amount("Pressure (Pa)", "Inside it, or on the back of its faces", 0, -1e6, 1e6, step=100)
    thickness: _amount("Thickness (mm)", "The gap that it keeps to colliders and other cloth", 4, 0.01, 1e5, step=10)
    self_collision: overridable(
        BoolProperty, name="Self Collision", default=True, description="Keeps it from passing through itself"
    )
    layer: overridable(
        IntProperty, name="Layer", min=0, max=1000, description="Of cloths that start tangled, the higher ends outside"
    )
    proxy: overridable(
        IntProperty,
        name="Proxy",
        min=0,
        options=FIXED,
        description="Simulate about this many vertices; with 0, the mesh's own",
    )
    after: overridable(
        StringProperty,
        name="After Modifier",
        description="Simulate the mesh that this modifier gives. By default, those that smooth or thicken come later",
    )
    sewing: overridable(
        BoolProperty, name="Sew Loose Edges", default=True, options=FIXED, description="Pulls edges with no face shut"
    )

    pin_group: _group("Pins", "These vertices follow the object's own animation. Lower weights follow more loosely")
    pin_strength: _amount("Strength", "Key this to 0 to let go", 1, 0, 1, subtype="FACTOR")
    max_distance_group: _group(
        "Max Distance", "These vertices stay near the object's own animation; at weight 0, on it"
    )
    max_distance: _amount("At Weight 1 (cm)", "How far such a vertex may stray", 20, 0, 1e6, step=100)
    mass_group: _group("Mass", "Makes these vertices heavier or lighter")
    mass: _amount("At Weight 1", "A factor on the fabric's density", 4, 0.01, 100)
    stiffness_group: _group("Stiffness", "Makes the cloth at these vertices stiffer or softer")
    stiffness: _amount("At Weight 1", "A factor on the fabric's stiffness", 10, 0.001, 1000)

    friction: _amount("Friction", "The Coulomb coefficient of cloth on it", 0.4, 0, 100, soft_max=2)
    container: overridable(EnumProperty, name="Container", items=CONTAINERS, options=FIXED)


class MaterialSettings(FabricNumbers, bpy.types.PropertyGroup):
    fabric: overridable(
        EnumProperty, name="Fabric", items=[("OBJECT", "Object's", "The fabric of the cloth", 0), *FABRICS]
    )


class SceneSettings(bpy.types.PropertyGroup):
    settle: _amount(
        "Settle (s)", "Time before the first frame, in which worn and sewn cloth comes to rest", 1, 0, 60, options=FIXED
    )
    from_rest_pose: overridable(
        BoolProperty,
        name="From Rest Pose",
        default=True,
        options=FIXED,
        description="While cloth settles, its armature moves from the rest pose to that of the first frame",
    )
    wind: overridable(
        FloatVectorProperty, name="Wind (m/s)", subtype="XYZ", min=-1000, max=1000, description="The air's velocity"
    )
    turbulence: _amount("Turbulence", "The strength of gusts, as a share of the wind's speed", 0.3, 0, 10, soft_max=1)
    adapter: overridable(
        StringProperty, name="GPU", description="Use the GPU whose name contains this text; by default, the fastest"
    )


CLASSES = (ObjectSettings, MaterialSettings, SceneSettings)
OWNERS = {bpy.types.Object: ObjectSettings, bpy.types.Material: MaterialSettings, bpy.types.Scene: SceneSettings}
