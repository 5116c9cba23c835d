name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  package:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python scripts/package.py "$TARGET"
      # The name is built from the tag, so a tag that differs from the version fails here.
      - name: Run the demo from the archive
        run: |
          name=forewarn-${GITHUB_REF_NAME#v}-$TARGET
          tar -xzf "dist/$name.tar.gz"
          "$name/forewarn" demo
      - name: Run the demo from the npm package and the wheel
        run: |
          npx --yes --offline --package ./dist/*.tgz forewarn demo
          pip install --no-index dist/*.whl
          forewarn demo
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.target }}
          path: dist/*
          if-no-files-found: error

  publish:
    needs: package
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v6
        with:
          path: dist
          merge-multiple: true
      - run: scripts/release-notes.sh >notes.md
      - run: >-
          gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --prerelease="$IS_PRERELEASE"
          --notes-file notes.md --generate-notes
        env:
          IS_PRERELEASE: ${{ contains(github.ref_name, '-') }}
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
