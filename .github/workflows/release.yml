# Builds the program, the Python wheel and the Blender extension for each platform. A tag also drafts a release of them.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Linux that Blender runs on has glibc 2.28, so zig links against that.
          - { platform: linux-x64, runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu, glibc: "2.28" }
          - { platform: macos-arm64, runner: macos-15, target: aarch64-apple-darwin }
          - { platform: macos-x64, runner: macos-15-intel, target: x86_64-apple-darwin }
          - { platform: windows-x64, runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      PLATFORM: ${{ matrix.platform }}
      TRIPLE: ${{ matrix.target }}
      GLIBC: ${{ matrix.glibc }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install the tools
        run: |
          rustup toolchain install 1.95 --profile minimal --target "$TRIPLE"
          rustup default 1.95
          pip install maturin==1.17.3 ${GLIBC:+ziglang==0.17.1 cargo-zigbuild==0.24.1}
      - name: Build the program
        run: |
          if [[ -n "$GLIBC" ]]; then
            cargo zigbuild --locked --release --features train --target "$TRIPLE.$GLIBC"
          else
            cargo build --locked --release --features train --target "$TRIPLE"
          fi
          folder="drapery-$PLATFORM" program=drapery format=gztar
          [[ "$PLATFORM" != windows-* ]] || program=drapery.exe format=zip
          mkdir dist "$folder"
          cp "target/$TRIPLE/release/$program" README.md LICENSE-* "$folder"
          "$folder/$program" list
          python -c 'import shutil, sys; shutil.make_archive("dist/" + sys.argv[1], sys.argv[2], ".", sys.argv[1])' "$folder" "$format"
      - name: Build the wheel and the extension
        run: |
          maturin build --manifest-path integrations/python/Cargo.toml --release --features train --target "$TRIPLE" --out dist \
            ${GLIBC:+--zig --compatibility "manylinux_${GLIBC/./_}"}
          python integrations/blender/build.py dist/*.whl
      - name: Try the wheel
        run: |
          pip install dist/*.whl
          drapery --version
          python -c 'import drapery; assert drapery.Scene.load("banner").names'
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist/*
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --draft --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ github.token }}
