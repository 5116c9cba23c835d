#!/usr/bin/env python3
"""Builds the programs for one platform, and packs them as an archive, an npm package and a wheel.

Each package holds the native programs and nothing that runs at install time. Nothing is published.
"""

import argparse
import base64
import csv
import hashlib
import io
import json
import os
import re
import subprocess
import sys
import tarfile
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
MAX_INSTALLED_BYTES = 45_000_000
MAX_PACKAGE_BYTES = 15_000_000
LICENCE_FILE = re.compile(r"(licen[cs]e|copying|copyright|notice).*", re.IGNORECASE)


@dataclass(frozen=True)
class Platform:
    """A Rust target, as npm and as pip name it."""

    os: str
    cpu: str
    wheel_tags: tuple[str, ...]


# The Linux programs are static, so they run with any C library.
PLATFORMS = {
    "x86_64-unknown-linux-gnu": Platform(
        "linux", "x64", ("manylinux_2_17_x86_64", "musllinux_1_1_x86_64")
    ),
    "aarch64-unknown-linux-gnu": Platform(
        "linux", "arm64", ("manylinux_2_17_aarch64", "musllinux_1_1_aarch64")
    ),
    "x86_64-apple-darwin": Platform("darwin", "x64", ("macosx_10_12_x86_64",)),
    "aarch64-apple-darwin": Platform("darwin", "arm64", ("macosx_11_0_arm64",)),
    "x86_64-pc-windows-msvc": Platform("win32", "x64", ("win_amd64",)),
}

Files = dict[str, bytes]


@dataclass(frozen=True)
class Release:
    """What every package holds."""

    target: str
    manifest: dict[str, Any]
    programs: Files
    documents: Files

    @property
    def version(self) -> str:
        return str(self.manifest["version"])


def output(*command: str) -> str:
    return subprocess.run(
        command, cwd=ROOT, check=True, stdout=subprocess.PIPE, encoding="utf-8"
    ).stdout


def build(target: str) -> None:
    home = os.environ.get("CARGO_HOME", Path.home() / ".cargo")
    flags = [*os.environ.get("RUSTFLAGS", "").split(), f"--remap-path-prefix={home}=cargo"]
    if "windows" in target:
        flags += ["-Ctarget-feature=+crt-static"]
    elif "linux" in target:
        # A panic aborts, so nothing reads these tables.
        flags += ["-Cforce-unwind-tables=no"]
    environment = os.environ | {"CARGO_ENCODED_RUSTFLAGS": "\x1f".join(flags)}
    options = ["--release", "--locked", "--package=forewarn", f"--target={target}"]
    subprocess.run(["cargo", "build", *options], cwd=ROOT, env=environment, check=True)


def third_party_licences(target: str, packages: list[dict[str, Any]]) -> bytes:
    tree = output(
        *("cargo", "tree", "--locked", f"--target={target}", "--package=forewarn"),
        *("--edges=normal,no-proc-macro", "--prefix=none", "--format={p}"),
    )
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    parts = []
    for crate in packages:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in linked:
            title = f"==== {crate['name']} {crate['version']}, under {crate['license']}\n"
            files = sorted(Path(crate["manifest_path"]).parent.iterdir())
            texts = [f.read_bytes() for f in files if LICENCE_FILE.match(f.name) and f.is_file()]
            parts += [title.encode(), *texts]
    return b"\n".join(parts)


def under(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": content for name, content in files.items()}


def write_tar(path: Path, programs: Files, others: Files) -> Path:
    with tarfile.open(path, "w:gz") as tar:
        for name, content in (others | programs).items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(content), 0o755 if name in programs else 0o644
            tar.addfile(entry, io.BytesIO(content))
    return path


def archive(release: Release, out: Path) -> Path:
    name = f"forewarn-{release.version}-{release.target}"
    programs, documents = under(name, release.programs), under(name, release.documents)
    return write_tar(out / f"{name}.tar.gz", programs, documents)


def npm_package(release: Release, out: Path) -> Path:
    platform = PLATFORMS[release.target]
    manifest = {key: release.manifest[key] for key in ("name", "version", "description", "license")}
    manifest |= {
        "private": True,
        "os": [platform.os],
        "cpu": [platform.cpu],
        # npm links these as they are, so a hook starts no Node.js.
        "bin": {name.removesuffix(".exe"): f"bin/{name}" for name in release.programs},
    }
    others = release.documents | {"package.json": json.dumps(manifest, indent=2).encode()}
    path = out / f"forewarn-{release.version}-{platform.os}-{platform.cpu}.tgz"
    return write_tar(path, under("package/bin", release.programs), under("package", others))


def python_version(version: str) -> str:
    """0.2.0-rc.1 is 0.2.0rc1 to pip, and any other suffix makes a development release."""
    number, _, suffix = version.partition("-")
    if known := re.fullmatch(r"(a|b|rc)(?:lpha|eta)?\.?(\d*)", suffix):
        return f"{number}{known[1]}{known[2] or 0}"
    return f"{number}.dev0+{re.sub('[^0-9a-z]+', '.', suffix.lower())}" if suffix else number


def wheel(release: Release, out: Path) -> Path:
    version, tags = python_version(release.version), PLATFORMS[release.target].wheel_tags
    name = f"forewarn-{version}"
    info = f"{name}.dist-info"
    metadata = [
        "Metadata-Version: 2.4",
        "Name: forewarn",
        f"Version: {version}",
        f"Summary: {release.manifest['description']}",
        f"License-Expression: {release.manifest['license']}",
        "Classifier: Private :: Do Not Upload",
    ]
    format_ = ["Wheel-Version: 1.0", "Generator: package.py", "Root-Is-Purelib: false"]
    format_ += [f"Tag: py3-none-{tag}" for tag in tags]
    # pip copies scripts as they are, so a hook starts no Python.
    programs = under(f"{name}.data/scripts", release.programs)
    files = programs | under(info, release.documents)
    for file, lines in {"METADATA": metadata, "WHEEL": format_}.items():
        files[f"{info}/{file}"] = "".join(f"{line}\n" for line in lines).encode()

    record = io.StringIO()
    rows = csv.writer(record, lineterminator="\n")
    for file, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
        rows.writerow([file, f"sha256={digest.decode()}", len(content)])
    rows.writerow([f"{info}/RECORD", "", ""])
    files[f"{info}/RECORD"] = record.getvalue().encode()

    path = out / f"{name}-py3-none-{'.'.join(tags)}.whl"
    with zipfile.ZipFile(path, "w") as zip_:
        for file, content in files.items():
            entry = zipfile.ZipInfo(file)
            entry.external_attr = (0o100755 if file in programs else 0o100644) << 16
            zip_.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=9)
    return path


def check_size(what: str, size: int, limit: int) -> None:
    print(f"{what}: {size / 1e6:.1f} MB")
    if size > limit:
        sys.exit(f"error: {what} is past the limit of {limit // 10**6} MB; see what has grown")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", nargs="?", choices=PLATFORMS, help="default: this machine's")
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="default: dist/")
    arguments = parser.parse_args()
    target = arguments.target or output("rustc", "--print=host-tuple").strip()
    if target not in PLATFORMS:
        parser.error(f"there are no packages for {target}; use `cargo install --locked --path .`")

    workspace = json.loads(
        output("cargo", "metadata", "--locked", "--format-version=1", f"--filter-platform={target}")
    )
    manifest = next(crate for crate in workspace["packages"] if crate["name"] == "forewarn")
    names = [one["name"] for one in manifest["targets"] if one["kind"] == ["bin"]]
    build(target)

    built = Path(workspace["target_directory"], target, "release")
    paths = [built / (f"{name}.exe" if "windows" in target else name) for name in names]
    for path in paths:
        if "linux" in target and "INTERP" in output("readelf", "--program-headers", str(path)):
            sys.exit(f"error: {path.name} is not static; install the C library's static archive")
    documents = {name: (ROOT / name).read_bytes() for name in ("README.md", "LICENSE")}
    documents["THIRD-PARTY-LICENCES.txt"] = third_party_licences(target, workspace["packages"])
    release = Release(target, manifest, {path.name: path.read_bytes() for path in paths}, documents)
    check_size("the install", sum(map(len, release.programs.values())), MAX_INSTALLED_BYTES)

    arguments.out.mkdir(parents=True, exist_ok=True)
    for pack in (archive, npm_package, wheel):
        path = pack(release, arguments.out)
        content = path.read_bytes()
        check_size(path.name, len(content), MAX_PACKAGE_BYTES)
        checksum = f"{hashlib.sha256(content).hexdigest()}  {path.name}\n"
        Path(f"{path}.sha256").write_bytes(checksum.encode())


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as failure:
        sys.exit(f"error: `{' '.join(failure.cmd[:2])}` failed; its output above says why")
    except FileNotFoundError as failure:
        sys.exit(
            f"error: {failure.filename} was not found; packaging needs Rust and, on Linux, binutils"
        )
