"""The manual and the README, held to the program that they describe."""

import json
import os
import re
import shutil
import subprocess
import tarfile
import tomllib
from pathlib import Path
from urllib.parse import unquote

import jsonschema
import pytest

ROOT = Path(__file__).resolve().parents[2]
DRAPERY = Path(os.environ["DRAPERY"])
FULL = "DRAPERY_FULL" in os.environ
MANUAL = sorted(ROOT.glob("docs/*.md"))
PAGES = [*MANUAL, *ROOT.glob("*.md"), ROOT / "integrations/bevy/README.md", ROOT / "integrations/web/package/README.md"]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
full_only = pytest.mark.skipif(not FULL, reason="builds the crate afresh; run scripts/test --full")


def blocks(page, *languages):
    return [(language, text) for language, text in FENCE.findall(page.read_text()) if language in languages]


def shell(script, folder, program=DRAPERY):
    environment = os.environ | {"PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-ec", script], check=False, cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, f"{script}\n{done.stderr}"
    return done.stdout


def shortened(command, folder):
    """The same command for two frames, after a moment's pre-roll."""
    if " dress " in command:
        return command
    for scene in folder.glob("*.toml"):
        scene.write_text(re.sub(r"(?m)^preroll = .*", "preroll = 0.05", scene.read_text()))
    command = re.sub(r"--size \S+", "--size 90x90", re.sub(r"--start \d+", "--start 1", command))
    return re.sub(r" --frames \d+", "", command) + ("" if " inspect " in command else " --frames 2")


@pytest.mark.parametrize("page", ["README.md", "docs/dress-a-character.md", "docs/bake-a-shot.md"])
def test_each_command_of_a_page_works_in_an_empty_folder(page, tmp_path):
    for language, text in blocks(ROOT / page, "toml", "sh"):
        if language == "toml":
            (tmp_path / text.splitlines()[0].removeprefix("# ")).write_text(text)
            continue
        for command in (line.split(" #")[0].strip() for line in text.splitlines()):
            if not command.startswith("drapery "):
                # The tests below run the first two, and the last is running this.
                assert command in ["cargo install --locked --path .", "scripts/run", "scripts/test"]
                continue
            command = command if FULL else shortened(command, tmp_path)
            shell(f"xvfb-run -a {command}{' --frames 5' * FULL}" if " view " in command else command, tmp_path)
            for output in re.findall(r"(?:-o|--report) (\S+)", command):
                assert (tmp_path / output).stat().st_size > 0
    for picture in tmp_path.glob("*.png") if "DRAPERY_PICTURES" in os.environ else []:
        shutil.copy(picture, os.environ["DRAPERY_PICTURES"])


def test_the_renderers_tutorial_quotes_the_example_that_the_tests_run():
    source = " ".join("".join((ROOT / "examples" / name).read_text() for name in ["draw.rs", "common/mod.rs"]).split())
    snippets = blocks(ROOT / "docs/cloth-in-your-renderer.md", "rust")
    assert snippets and all(" ".join(text.split()) in source for _, text in snippets)


@full_only
def test_the_renderers_tutorial_makes_its_picture(tmp_path):
    (tmp_path / "drapery").symlink_to(ROOT)
    shell("".join(text for _, text in blocks(ROOT / "docs/cloth-in-your-renderer.md", "sh")), tmp_path)
    assert (tmp_path / "cloth-demo/cloth.png").stat().st_size > 0


@full_only
def test_the_run_script_writes_a_film_where_there_is_no_display():
    assert Path(shell("env -u DISPLAY -u WAYLAND_DISPLAY scripts/run", ROOT).strip()).read_bytes().startswith(b"GIF")


def test_the_package_has_every_file_that_its_source_includes(tmp_path):
    shell(f"cargo package --locked --allow-dirty --no-verify --target-dir {tmp_path}", ROOT)
    with tarfile.open(next(tmp_path.glob("package/*.crate"))) as archive:
        archive.extractall(tmp_path / "unpacked", filter="data")
    package = next((tmp_path / "unpacked").iterdir())
    for source in package.glob("src/**/*.rs"):
        for name in re.findall(r'include_(?:str|bytes)!\("([^"]+)"\)', source.read_text()):
            assert (source.parent / name).is_file(), f"{source} includes {name}"
    for folder in ["gallery", "shaders"]:
        assert len(list((package / folder).rglob("*"))) == len(list((ROOT / folder).rglob("*")))
    if FULL:
        shell(f"CARGO_INSTALL_ROOT={tmp_path} cargo install --locked --path .", package)
        shutil.rmtree(package)
        shell("drapery render runner --frames 2 -o runner.png", tmp_path, tmp_path / "bin/drapery")


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", FENCE.sub("", page.read_text()))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_no_link_is_dead_and_no_picture_is_unused():
    dead, reached = [], set()
    for page in PAGES:
        for link in re.findall(r"\]\(([^)\s]+)\)", FENCE.sub("", page.read_text())):
            if link.startswith("https://"):
                continue
            name, _, anchor = unquote(link).partition("#")
            target = (page.parent / name).resolve() if name else page
            reached.add(target)
            leaves_the_site = page in MANUAL and ROOT / "docs" not in target.parents
            if leaves_the_site or not target.exists() or anchor and anchor not in anchors(target):
                dead.append(f"{page.name}: {link}")
    assert dead == []
    assert set(ROOT.glob("docs/images/*")) - reached == set()
    assert (ROOT / "docs/images/gown.gif").stat().st_size < 3e6


def test_the_site_has_every_page_and_can_be_searched():
    site = Path(shell("scripts/manual", ROOT).splitlines()[-1]).parent
    assert [page for page in MANUAL if not (site / f"{page.stem}.html").exists()] == [ROOT / "docs/SUMMARY.md"]
    assert "troubleshooting.html#it-jitters" in next(site.glob("searchindex*.js")).read_text()


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(shell("drapery schema", ROOT))
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


def test_the_schema_accepts_every_scene_of_the_gallery_the_fixtures_and_the_manual(validator):
    files = [*ROOT.glob("gallery/*.toml"), *ROOT.glob("tests/fixtures/*.toml")]
    quoted = [text for page in PAGES for _, text in blocks(page, "toml") if re.search(r"(?m)^\[\[", text)]
    for text in [file.read_text() for file in files] + quoted:
        validator.validate(tomllib.loads(text))


@pytest.mark.parametrize(
    "keys",
    [
        "dampng = 1",
        "damping = -1",
        "damping = 'high'",
        "model = 'springs'",
        "fabric = 'satin'",
        "fabric = { densty = 1 }",
        "translate = [1, 2]",
        "regions = [{ top = 1, colour = [1, 0, 0] }]",
        "[[wind]]\nspeed = 1",
        "[[collider]]\nshape = 'cone'",
        "[solver]\ndamping = 1",
    ],
)
def test_the_schema_refuses_what_the_program_does(keys, validator, tmp_path):
    text = f"[[cloth]]\ngrid = {{ vertices = [3, 3] }}\n{keys}"
    (tmp_path / "s.toml").write_text(text)
    shell("! drapery inspect s.toml", tmp_path)
    assert not validator.is_valid(tomllib.loads(text))


def test_bash_completes_commands_flags_and_values(tmp_path):
    def completed(*words):
        state = f"COMP_WORDS=(drapery {' '.join(words)}); COMP_CWORD={len(words)}"
        call = f'_drapery drapery {words[-1]} "${{COMP_WORDS[-2]}}"'
        return shell(f'source <(drapery completions bash); {state}; {call}; echo "${{COMPREPLY[@]}}"', tmp_path).split()

    assert completed("dre") == ["dress"]
    assert completed("bake", "--lo") == ["--loop"]
    assert completed("render", "--overlay", "pen") == ["penetration"]
