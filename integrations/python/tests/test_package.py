"""The wheel as a user gets it."""

import re
import subprocess
import sys
from pathlib import Path

import drapery
import numpy as np
import pytest

ROOT = Path(__file__).parents[3]
SCENE = """
fps = 24
preroll = 0.1
[[cloth]]
name = "a"
grid = { vertices = [8, 8] }
pin = [0, 7]
[[rope]]
name = "b"
points = [[0, 0.1, 0], [0.5, 0.1, 0], [1, 0.1, 0]]
pin = [0]
[[wind]]
velocity = [3, 0, 1]
turbulence = 0.5
"""


def test_it_is_installed_outside_the_checkout_with_its_types():
    package = Path(drapery.__file__).parent
    assert ROOT not in package.parents
    assert (package / "py.typed").exists() and (package / "_native.pyi").exists()
    assert ".abi3." in drapery._native.__file__ or sys.platform == "win32"


def test_every_public_name_has_a_docstring():
    things = [getattr(drapery, name) for name in drapery.__all__]
    classes = drapery.Scene, drapery.Mesh, drapery.Character
    things += [getattr(own, name) for own in classes for name in vars(own) if not name.startswith("_")]
    assert [thing for thing in things if not thing.__doc__] == []


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("page", ["docs/python.md", "integrations/python/README.md"])
def test_the_manuals_examples_run(page):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    names = {}
    exec("\n".join(examples), names)  # noqa: S102
    assert np.isfinite(names["poses"]).all() and (names["poses"][0] != names["poses"][-1]).any()


@pytest.mark.parametrize(
    ("flags", "keys"),
    [("", {}), ("--only b --only a --start 2", {"only": ["b", "a"], "start": 2}), ("--loop", {"loop": True})],
)
def test_a_bake_is_the_commands_bit_for_bit(command, flags, keys):
    Path("s.toml").write_text(SCENE)
    command("bake", "s.toml", "--frames", 6, "-o", "a.npy", *flags.split())
    theirs, ours = np.load("a.npy"), drapery.bake("s.toml", frames=6, **keys)
    assert (ours.dtype, ours.shape, ours.tobytes()) == (theirs.dtype, (7, 67, 3), theirs.tobytes())


def test_steps_and_exports_give_the_same_poses_as_a_bake():
    Path("s.toml").write_text(SCENE)
    scene = drapery.Scene.load(Path("s.toml"))
    scene.export("a.npy", 3)
    stepped = [scene.positions()]
    for _ in range(3):
        scene.step()
        stepped.append(np.concatenate([scene.positions("a"), scene.positions("b")]))
    assert scene.frame == 3 and np.array_equal(stepped, np.load("a.npy")) and np.array_equal(stepped, scene.bake(3))
    scene.reset()
    assert np.array_equal(scene.positions(), stepped[0])


def test_a_bare_mesh_comes_back_in_its_own_units(command):
    drapery.Mesh.grid(size=(100, 100), vertices=(6, 6)).save("a.obj")
    command("bake", "a.obj", "--frames", 2, "-o", "a.npy")
    scene = drapery.Scene.load("a.obj")
    scene.step(2)
    assert np.array_equal(scene.bake(2), np.load("a.npy")) and np.array_equal(scene.positions(), np.load("a.npy")[2])


def test_the_wheel_carries_the_command(command):
    own = Path(sys.executable).with_name("drapery")
    Path("s.toml").write_text(SCENE)
    command("bake", "s.toml", "--frames", 2, "-o", "a.npy", program=own)
    assert np.array_equal(np.load("a.npy"), drapery.bake("s.toml", 2))
    assert command("--version", program=own) == f"drapery {drapery.__version__}\n" == command("--version")
    assert command("-m", "drapery", "list", program=sys.executable).split()[0] == next(iter(drapery.gallery()))
    statuses = [
        subprocess.run([own, *more], capture_output=True, check=False).returncode
        for more in (["inspect", "x"], ["--x"])
    ]
    assert statuses == [1, 2]
