"""Runs drapery and other people's programs. `scripts/test` installs those and sets the variables."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

DRAPERY = os.environ["DRAPERY"]
ROOT = Path(__file__).parents[2]
SAMPLES = Path(os.environ.get("DRAPERY_SAMPLES", ""))
needs_samples = pytest.mark.skipif("DRAPERY_SAMPLES" not in os.environ, reason="set DRAPERY_SAMPLES")


def run(folder, *arguments):
    done = subprocess.run(arguments, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def bake(folder, output, *more):
    run(folder, DRAPERY, "bake", "s.toml", "-o", output, *more)
    return folder / output


def poses_of(folder, scene, *more):
    (folder / "s.toml").write_text(scene, encoding="utf-8")
    return np.load(bake(folder, "poses.npy", *more))


def validate(path):
    run(path.parent, "node", ROOT / "scripts" / "validate-gltf.mjs", path)


def blender(folder, script):
    """Returns what the script leaves in `result`."""
    start = "import bpy, json, os\nbpy.ops.wm.read_factory_settings(use_empty=True)\nresult = None\n"
    # Its module may crash as Python shuts down.
    end = "\njson.dump(result, file := open('blender.json', 'w'))\nfile.close()\nos._exit(0)"
    run(folder, os.environ["DRAPERY_BLENDER"], "-c", start + script + end)
    return json.loads((folder / "blender.json").read_text())


def farthest(ours, theirs):
    """From a point of either set to the nearest of the other. Exporters reorder, split and weld vertices."""

    def reach(points, others):
        squares = (others**2).sum(axis=1)
        parts = np.array_split(points, 1 + len(points) // 1000)
        return max(((own**2).sum(axis=1) + (squares - 2 * own @ others.T).min(axis=1)).max() for own in parts)

    ours, theirs = np.asarray(ours, float), np.asarray(theirs, float)
    return max(0, reach(ours, theirs), reach(theirs, ours)) ** 0.5
