#!/usr/bin/env bash
# Builds dist/forewarn-VERSION-TARGET.tar.gz and its checksum. Needs jq.
# Usage: scripts/release-archive.sh [TARGET]
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# A shim starts for every tool call of an agent. Growth past this means that it has begun to link
# what only the command line needs.
declare -ri max_shim_bytes=$((9 * 1024 * 1024))

target=${1:-$(rustc -vV | sed -n 's/^host: //p')}
version=$(sed -n 's/^version = "\(.*\)".*/\1/p' Cargo.toml | head -n 1)
name=forewarn-$version-$target
built=${CARGO_TARGET_DIR:-target}/$target/release

flags="${RUSTFLAGS:-} --remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}=cargo"
suffix=
case $target in
  *-linux-*) flags+=" -C target-feature=+crt-static" ;;
  *-windows-*) flags+=" -C target-feature=+crt-static" suffix=.exe ;;
esac
# With --target, the flags leave build scripts and procedural macros alone.
RUSTFLAGS=$flags cargo build --release --locked --bins --target "$target"

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir "$stage/$name"
cp README.md LICENSE "$built/forewarn$suffix" "$stage/$name"
scripts/third-party-licences.sh "$target" >"$stage/$name/THIRD-PARTY-LICENCES.txt"

for source in shims/bin/*.rs; do
  shim=forewarn-$(basename "$source" .rs)$suffix
  declare -i bytes
  bytes=$(wc -c <"$built/$shim")
  echo "$shim: $bytes bytes" >&2
  if ((bytes > max_shim_bytes)); then
    echo "error: $shim is past the limit of $max_shim_bytes bytes; see what shims/ now imports" >&2
    exit 1
  fi
  cp "$built/$shim" "$stage/$name"
done

if [[ $target == *-linux-* ]]; then
  for binary in "$stage/$name"/forewarn*; do
    headers=$(readelf --program-headers "$binary")
    if [[ $headers == *INTERP* ]]; then
      echo "error: ${binary##*/} is not static; install the C library's static archive" >&2
      exit 1
    fi
  done
fi

mkdir -p dist
COPYFILE_DISABLE=1 tar -czf "dist/$name.tar.gz" -C "$stage" "$name"
cd dist
if command -v sha256sum >/dev/null; then
  sha256sum "$name.tar.gz"
else
  shasum -a 256 "$name.tar.gz"
fi >"$name.tar.gz.sha256"
echo "dist/$name.tar.gz"
