"""Cloth and soft bodies simulated on any GPU.

Units are metres, kilograms, seconds and degrees, and +Y is up. Keyword arguments are the keys of a scene file.

Bad input raises `Error`, `ValueError` or `TypeError`. Every call lets other threads run, and stops on Ctrl-C.
"""

import atexit

from . import _checks, _native
from ._character import Character
from ._checks import InputWarning
from ._garments import Garment, drape, drape_batch, dress, sew
from ._mesh import Mesh
from ._native import Error
from ._scene import Scene, bake

__all__ = [
    "Character",
    "Error",
    "Garment",
    "InputWarning",
    "Mesh",
    "Scene",
    "adapter",
    "bake",
    "drape",
    "drape_batch",
    "dress",
    "gallery",
    "sew",
]
__version__: str = _native.VERSION

atexit.register(_native.shut_down)


def adapter(name: str | None = None) -> str:
    """Describes the GPU that would be used: the fastest whose name or back end contains `name`."""
    return _native.adapter(_checks.optional_text("name", name))


def gallery() -> dict[str, str]:
    """The names of the built-in scenes, which `Scene.load` and `bake` take, with what each shows."""
    return dict(_native.gallery())
