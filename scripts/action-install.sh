#!/usr/bin/env bash
# The GitHub Action's first step: puts forewarn on the job's PATH.
set -euo pipefail

if command -v forewarn >/dev/null; then
  exit 0
fi

source_folder=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
version=$(sed -n 's/^version = "\(.*\)".*/\1/p' "$source_folder/Cargo.toml" | head -n 1)
folder=$RUNNER_TEMP/forewarn
mkdir -p "$folder/bin"
cd "$folder"

case $RUNNER_OS-$RUNNER_ARCH in
  Linux-X64) target=x86_64-unknown-linux-gnu ;;
  Linux-ARM64) target=aarch64-unknown-linux-gnu ;;
  macOS-X64) target=x86_64-apple-darwin ;;
  macOS-ARM64) target=aarch64-apple-darwin ;;
  Windows-X64) target=x86_64-pc-windows-msvc ;;
  *) target= ;;
esac
archive=forewarn-$version-$target.tar.gz

download() {
  local -r url=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/v$version/$1
  curl --fail --silent --show-error --location --retry 3 --output "$1" "$url"
}

# Only a release's own tag is known to hold the source of that release's archive.
if [[ -n $target && ${ACTION_REF:-} == "v$version" ]] && download "$archive" && download "$archive.sha256"; then
  if command -v sha256sum >/dev/null; then
    sha256sum -c "$archive.sha256"
  else
    shasum -a 256 -c "$archive.sha256"
  fi
  tar -xzf "$archive" -C bin --strip-components=1
elif command -v cargo >/dev/null; then
  cargo install --locked --path "$source_folder" --bin forewarn --root "$folder"
else
  echo "::error title=forewarn::No release was downloaded, and there is no cargo to build one. Use the Action at v$version with curl installed, or put forewarn on the PATH."
  exit 2
fi
echo "$folder/bin" >>"$GITHUB_PATH"
