"""Bad input raises an ordinary exception that names its argument."""

import re
from pathlib import Path

import drapery
import numpy as np
import pytest
from drapery import Character, Error, Mesh, Scene

SHEET = Mesh.grid(vertices=(3, 3))
P, F = SHEET.positions, SHEET.faces
RIG = {"mesh": SHEET, "joints": [[0, 0, 0], [0, 1, 0]], "parents": [-1, 0], "weights": np.ones((9, 2))}


def cloth(mesh=SHEET, **keys):
    scene = Scene()
    scene.add_cloth(mesh, **{"name": "a", "self_collision": False, **keys})
    return scene


def stepped():
    scene = cloth()
    scene.add_collider("sphere", name="ball", radius=0.1, center=[0, -1, 0])
    scene.step()
    return scene


def cycle():
    own = []
    own.append(own)
    return own


CASES = [
    (lambda: Mesh(P[:, :2], F), ValueError, "`positions` has the shape [9, 2], but must have [vertices, 3]"),
    (lambda: Mesh(np.where(P > 0, np.nan, P), F), ValueError, "`positions[2, 0]` is nan"),
    (lambda: Mesh(P.astype(float) * 1e300, F), ValueError, "`positions[0, 0]` is -5e+299"),
    (lambda: Mesh(P + 1j, F), TypeError, "`positions` must be an array of numbers, but holds complex"),
    (lambda: Mesh(None, F), TypeError, "`positions`"),
    (lambda: Mesh([[0, 0, 0], [1]], F), ValueError, "`positions` must be an array of numbers, but its rows differ"),
    (lambda: Mesh(np.broadcast_to(0.0, (10**10, 3)), F), ValueError, "`positions` has 30000000000 numbers"),
    (lambda: Mesh(np.ma.masked_equal(P, 0), F), ValueError, "`positions` has masked values"),
    (lambda: Mesh(P, F + 1), ValueError, "`faces[3, 2]` is 9, but must be from 0 to 8"),
    (lambda: Mesh(P, [[0, 1, 2], [0, 1, 2, -1]]), ValueError, "`faces[1][3]` is -1"),
    (lambda: Mesh(P, F / 1), TypeError, "`faces` must be an array of whole numbers"),
    (lambda: Mesh(P, F[:, :2]), ValueError, "`faces` must have"),
    (lambda: Mesh(P, F.ravel()), ValueError, "`faces` has the shape [16]"),
    (lambda: Mesh(P, F, uvs=P), ValueError, "`uvs` has the shape [9, 3], but must have [9, 2]"),
    (lambda: Mesh(P, F, groups={"a\nv 0 0 0": [0]}), ValueError, "`groups` has"),
    (lambda: Mesh(P, F, groups={"a": [4]}), ValueError, "`groups['a'][0]` is 4"),
    (lambda: Mesh(P, tetrahedra=F[:, :3]), ValueError, "`tetrahedra` has the shape"),
    (lambda: Mesh.grid(vertices=(10**5, 10**5)), ValueError, "`vertices` makes"),
    (lambda: Mesh.load("none.obj"), Error, "none.obj: cannot be read"),
    (lambda: Character(**{**RIG, "parents": [1, 0]}), ValueError, "`parents[0]` is 1"),
    (lambda: Character(**{**RIG, "weights": np.eye(9, 2)}), ValueError, "`weights[2]` is all zeros"),
    (lambda: Character(**RIG, rotations=np.zeros((4, 2, 4))), ValueError, "`rotations[0, 0]` is no quaternion"),
    (lambda: Character(**RIG, rotations=np.zeros((4, 2, 3)), translations=P), ValueError, "`translations` has"),
    (lambda: Scene(fps=-1), Error, "scene: `fps` must be a number from"),
    (lambda: Scene(gravty=[0, 0, 0]), Error, "unknown key `gravty`"),
    (lambda: Scene().step(), Error, "scene: has nothing to simulate"),
    (lambda: Scene.load(3), TypeError, "`path` must be a path"),
    (lambda: Scene.load("baner"), Error, "banner"),
    (lambda: drapery.adapter("no such thing"), Error, "no GPU adapter matches"),
    (lambda: cloth(P), TypeError, "`mesh` must be a path, or a drapery.Mesh(positions, faces)"),
    (lambda: cloth(None), TypeError, "one of `mesh`, `grid` and `pattern`"),
    (lambda: cloth(dampng=1), Error, "cloth `a`: unknown key `dampng`"),
    (lambda: cloth(damping=-1), Error, "cloth `a`: damping is -1"),
    (lambda: cloth(damping="much"), Error, "`damping` must be a number"),
    (lambda: cloth(damping=object()), TypeError, "`damping` must be"),
    (lambda: cloth(fabric="slik"), Error, "silk"),
    (lambda: cloth(pin=[9]), ValueError, "`pin[0]` is 9, but must be from 0 to 8"),
    (lambda: cloth(pin=np.arange(9) % 2), TypeError, "`pin` looks like a mask"),
    (lambda: stepped().set("a", pin=np.ones(5, bool)), ValueError, "`pin` has the shape [5]"),
    (lambda: cloth(pin=[0.5]), TypeError, "`pin` must be an array of whole numbers"),
    (lambda: cloth(pin=np.ones(4, bool)), ValueError, "`pin` has the shape [4], but must have [9]"),
    (lambda: cloth(pins=[{"vertices": [-1]}]), ValueError, "`pins[0].vertices[0]` is -1"),
    (lambda: cloth(mass=np.ones(8)), ValueError, "`mass` has the shape [8]"),
    (lambda: cloth(cache=np.zeros((2, 8, 3))), ValueError, "`cache` has the shape [2, 8, 3]"),
    (lambda: cloth(keys=cycle()), ValueError, "is nested over 16 deep"),
    (lambda: cloth(name="\ud800"), ValueError, "`name` is"),
    (lambda: cloth(translate=[0, np.inf, 0]).step(), Error, "cloth `a`: `translate` is"),
    (lambda: cloth(mass=-np.ones(9)).step(), Error, "mass"),
    (lambda: cloth(character="hero").step(), Error, "cloth `a`: "),
    (lambda: cloth().add_cloth(SHEET, name="a"), ValueError, "`name` is 'a', which is taken"),
    (lambda: cloth().add_collider("spere", radius=1), Error, '`shape` cannot be "spere"'),
    (lambda: cloth().add_attachment("a", "b", [[0, 0]]), ValueError, "`second` is 'b'"),
    (lambda: cloth().step(-1), ValueError, "`frames` must be from 0"),
    (lambda: cloth().step(1.5), TypeError, "`frames` must be a whole number"),
    (lambda: cloth().positions("b"), Error, "has no object `b`"),
    (lambda: cloth().bake(only=["a", "a"]), Error, "`a` is given twice"),
    (lambda: cloth().bake(progress=3), TypeError, "`progress`"),
    (lambda: cloth(Mesh.grid(vertices=(60, 60))).bake(10**7), Error, "GB of memory"),
    (lambda: cloth().export("a.txt"), Error, "a.txt"),
    (lambda: stepped().add_wind([1, 0, 0]), Error, "call `reset`"),
    (lambda: stepped().set("a", damping=-1), Error, "damping is -1"),
    (lambda: stepped().set("a", proxy=4), Error, "`proxy`"),
    (lambda: stepped().set("ball", shape="mesh"), Error, "`shape` of a collider cannot change"),
    (lambda: stepped().set("b", damping=1), Error, '`name` is "b"'),
    (lambda: drapery.drape(SHEET, None), TypeError, "`on` must be"),
    (lambda: drapery.drape(SHEET.with_positions(P * 100), "builtin:figure"), Error, "`garment` is in other units"),
    (lambda: drapery.drape_batch([SHEET], [SHEET] * 2), ValueError, "`on` has 2 item(s)"),
    (lambda: drapery.sew({"pattern": {}}), Error, "`pattern` of cloth `pattern`"),
    (lambda: drapery.dress(SHEET, "builtin:figure", "a.toml"), TypeError, "`garments`"),
    (lambda: drapery.dress(drapery.Garment("a.obj", worn="hat"), "a.glb", "a.toml"), ValueError, "`worn`"),
]


@pytest.mark.filterwarnings("ignore::drapery.InputWarning")
@pytest.mark.parametrize(("call", "kind", "message"), CASES, ids=[case[2] for case in CASES])
def test_the_error_names_the_argument_and_no_file_of_ours(call, kind, message):
    with pytest.raises(kind, match=re.escape(message)) as caught:
        call()
    assert "drapery-" not in str(caught.value) and not list(Path().iterdir())


def test_a_files_fault_has_its_line():
    Path("s.toml").write_text("[[cloth]]\ngrid = {}\ndamping = -1\n")
    with pytest.raises(Error, match=r"s\.toml:3: damping is -1"):
        Scene.load("s.toml")


def test_a_refused_object_leaves_the_scene_as_it_was_and_a_faulty_one_can_be_removed():
    scene = cloth()
    with pytest.raises(Error):
        scene.add_cloth(SHEET, name="b", damping=-1)
    scene.add_cloth(SHEET, name="b", pin={"group": "collar"})
    with pytest.raises(Error, match="cloth `b`: .*`collar`"):
        scene.step()
    scene.remove("b")
    scene.step()
    assert scene.names == ["a"] and scene.frame == 1


def test_a_warning_comes_once_and_blames_the_caller():
    scene = cloth(Mesh(P, [*F.tolist(), [0, 0, 1]]))
    with pytest.warns(drapery.InputWarning, match="degenerate") as caught:
        scene.step(), scene.bake(1)
    assert [own.filename for own in caught] == [__file__] and scene.warnings == [str(caught[0].message)]


@pytest.mark.filterwarnings("ignore::drapery.InputWarning")
def test_no_odd_value_gives_another_kind_of_error():
    odd = [None, True, -1, 0, 1e30, np.nan, 10**400, "", "\0", b"a", [], [[]], {}, {1: 2}, {"a": {}}, (None,), len]
    odd += [np.array(1), np.zeros((0, 3)), np.zeros((9, 3)), np.array(["a"]), np.array([None]), range(9), SHEET]
    keys = "mesh name pin pins fabric regions keys cache proxy scale max_distance pattern color character".split()
    calls = [lambda value, key=key: cloth(**{key: value}).fps for key in keys]
    calls += [lambda value, key=key: Character(**{**RIG, key: value}) for key in [*RIG, "rotations", "fps", "names"]]
    parts = "positions faces uvs corner_uvs groups".split()
    calls += [lambda value, key=key: Mesh(**{"positions": P, "faces": F, key: value}) for key in parts]
    for method in "add_solid add_rope add_collider add_character add_wind remove".split():
        calls.append(lambda value, method=method: (getattr(scene := cloth(), method)(value), scene.fps))
    refused = 0
    for call in calls:
        for value in odd:
            try:
                call(value)
            except (Error, TypeError, ValueError) as error:
                assert "fault of its own" not in str(error)
                refused += 1
    assert refused > len(calls) * len(odd) * 0.7
