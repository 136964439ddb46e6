"""The GIL, Ctrl-C, forks and exits."""

import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import drapery
import numpy as np
import pytest

START = """
import drapery, os, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
scene = drapery.Scene()
scene.add_cloth(grid={"vertices": [6, 6]}, pin=[0], sleep_speed=False, self_collision=False)
scene.step()
"""
# Seconds. Each call would take hours if it were not stopped.
PATIENCE = 120


def small_scene():
    scene = drapery.Scene()
    scene.add_cloth(grid={"vertices": [6, 6]}, pin=[0], self_collision=False)
    scene.step()
    return scene


def python(script):
    return subprocess.run(
        [sys.executable, "-c", START + script], capture_output=True, text=True, timeout=PATIENCE, check=False
    )


@pytest.mark.parametrize("call", ["scene.step(10**7)", "scene.export('a.npy', 10**6)"])
def test_another_thread_runs_and_its_ctrl_c_stops_the_call(call):
    done = python(f"threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()\n{call}")
    assert done.returncode == -signal.SIGINT and done.stderr.endswith("KeyboardInterrupt\n")
    assert not list(Path().iterdir())


def test_ctrl_c_stops_a_pre_roll_and_a_scene_goes_on_after_it():
    done = python("""
long = drapery.Scene(preroll=60, solver={"frequency": 76800, "iterations": 20})
long.add_cloth(grid={"vertices": [6, 6]}, pin=[0], sleep_speed=False, self_collision=False)
for call in long.positions, lambda: scene.step(10**7):
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
    try:
        call()
    except KeyboardInterrupt:
        print(long.frame)
before = scene.frame
scene.step()
print(before > 1, scene.frame - before)
""")
    assert (done.returncode, done.stdout.split()) == (0, ["0", "0", "True", "1"]), done.stderr


def test_python_exits_cleanly_while_a_thread_bakes():
    done = python("""
started = threading.Event()
threading.Thread(target=lambda: scene.export("a.npy", 10**6, progress=lambda *_: started.set()), daemon=True).start()
started.wait()
""")
    assert done.returncode == 0 and not list(Path().iterdir()), done.stderr


def test_a_fork_is_told_to_spawn():
    done = python("""
if os.fork():
    raise SystemExit(os.waitstatus_to_exitcode(os.wait()[1]))
try:
    scene.step()
except drapery.Error as error:
    print(error, flush=True)
del scene
os._exit(0)
""")
    assert done.returncode == 0 and 'get_context("spawn")' in done.stdout, done.stderr


def test_ctrl_c_stops_the_wheels_command():
    Path("s.toml").write_text("[[cloth]]\ngrid = { vertices = [6, 6] }\npin = [0]\nself_collision = false\n")
    arguments = [sys.executable, "-m", "drapery", "bake", "s.toml", "--frames", "1000000", "-o", "a.npy"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as bake:
        assert "particles" in bake.stderr.readline()
        bake.send_signal(signal.SIGINT)
        assert bake.wait(PATIENCE) == 1 and "interrupted" in bake.stderr.read()
    assert [path.name for path in Path().iterdir()] == ["s.toml"]


def test_progress_runs_on_the_callers_thread_may_use_the_scene_and_may_stop_it():
    scene, seen = small_scene(), []
    scene.bake(3, progress=lambda *counts: seen.append((*counts, threading.get_ident(), len(scene.positions()))))
    assert seen == [(frame, 3, threading.get_ident(), 36) for frame in range(4)]
    with pytest.raises(ZeroDivisionError):
        scene.export("a.npy", 3, progress=lambda frame, last: 1 / (last - frame))
    assert not Path("a.npy").exists()


def test_threads_share_a_scene():
    scene = small_scene()
    expected = scene.bake(9)
    with ThreadPoolExecutor(4) as pool:
        bakes = [pool.submit(scene.bake, 9) for _ in range(2)]
        list(pool.map(scene.step, [1] * 8))
    assert all(np.array_equal(bake.result(), expected) for bake in bakes)
    assert np.array_equal(scene.positions(), expected[9])
