#!/usr/bin/env bash
# Prints how to install the release that a workflow is making, with the address of its repository.
set -euo pipefail

declare -r tag=$GITHUB_REF_NAME
declare -r url=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY

cat <<NOTES
## Install

Each platform has an archive, an npm package and a wheel below, with the native programs inside. Give the address
of yours to \`npm install --global\` (\`.tgz\`) or \`pipx install\` (\`.whl\`), as for Linux on x86-64:

\`\`\`sh
npm install --global $url/releases/download/$tag/forewarn-${tag#v}-linux-x64.tgz
\`\`\`

Or unpack the archive and put its programs on the PATH, or run one of these:

\`\`\`sh
cargo install --locked --git $url --tag $tag forewarn
git clone --depth 1 --branch $tag $url forewarn-source && cargo binstall --manifest-path forewarn-source \\
  --pkg-url '$url/releases/download/$tag/forewarn-${tag#v}-{ target }.tar.gz' forewarn
\`\`\`

In a GitHub workflow, after a checkout with \`fetch-depth: 0\`:

\`\`\`yaml
- uses: $GITHUB_REPOSITORY@$tag
\`\`\`
NOTES
