# The quick tests, on each system with the oldest and the newest Python. The tests that need Chromium or the
# encoder are marked slow, so they are not run here; .ci/run runs them, with the linters.
name: Quick tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  pytest:
    name: Python ${{ matrix.python }} on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        # "3.x" is the newest stable release.
        python: ["3.11", "3.x"]
    env:
      # corewalk names its encodings, but the tests read their files with the default one.
      PYTHONUTF8: "1"
    defaults:
      run:
        # On Windows this is Git's bash, which the manual's shell examples need too.
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          check-latest: true
          cache: pip
          cache-dependency-path: pyproject.toml
      - run: pip install -e ".[dev]"
      - run: pytest
