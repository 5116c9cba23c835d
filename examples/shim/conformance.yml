# Copy this to .github/workflows/ in your shim's repository, and set the repository variable
# FOREWARN_PACKAGE to the address of a release's npm package for Linux.
name: Conformance
on: [push, pull_request]
permissions:
  contents: read
jobs:
  conformance:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: npm install --global "${PACKAGE:?}"
        env:
          PACKAGE: ${{ vars.FOREWARN_PACKAGE }}
      - run: forewarn conformance ./shim.py payloads/
