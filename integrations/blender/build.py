"""Packs the extension with a wheel of drapery, for that wheel's platform."""

import argparse
import json
import zipfile
from pathlib import Path

SOURCE = Path(__file__).with_name("extension")
MANIFEST = "blender_manifest.toml"
# Blender's names, by the start and end of a wheel's platform tag.
PLATFORMS = {
    ("manylinux", "x86_64"): "linux-x64",
    ("manylinux", "aarch64"): "linux-arm64",
    ("macosx", "x86_64"): "macos-x64",
    ("macosx", "arm64"): "macos-arm64",
    ("win", "amd64"): "windows-x64",
    ("win", "arm64"): "windows-arm64",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path, help="the extension is written beside it")
    wheel: Path = parser.parse_args().wheel
    parts = wheel.stem.split("-")
    platforms = [
        name for (start, end), name in PLATFORMS.items() if parts[-1].startswith(start) and parts[-1].endswith(end)
    ]
    if parts[0] != "drapery" or not platforms or not zipfile.is_zipfile(wheel):
        parser.error(f"{wheel}: is no wheel of drapery for a platform of Blender's; build one with maturin")
    added = {"version": parts[1], "platforms": platforms, "wheels": [f"./wheels/{wheel.name}"]}
    lines = [f"{key} = {json.dumps(value)}\n" for key, value in added.items()]
    output = wheel.with_name(f"drapery-{parts[1]}-blender-{platforms[0]}.zip")
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted([*SOURCE.glob("*.py"), SOURCE / "LICENSE"]):
            archive.write(path, path.name)
        archive.writestr(MANIFEST, (SOURCE / MANIFEST).read_text(encoding="utf-8") + "".join(lines))
        archive.write(wheel, f"wheels/{wheel.name}", zipfile.ZIP_STORED)
    print(output)


if __name__ == "__main__":
    main()
