# Runs the tests and builds the bundles on real Windows, macOS and Linux.
# It has been linted with actionlint, and has never been run.
name: Test and build

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    steps:
      - run: git config --global core.autocrlf false # Some fixtures are compared byte for byte.
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - if: runner.os == 'Linux'
        run: scripts/test
      - if: runner.os != 'Linux'
        run: |
          python -m pip install --editable '.[dev]'
          python -m pytest

  bundle:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, windows-2025, macos-15] # A Linux bundle needs its builder's glibc.
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      - name: Build and try the Linux bundle
        if: runner.os == 'Linux'
        run: |
          scripts/sigcap --version # Installs Qt's system libraries, which the bundle takes along.
          python packaging/build.py
          scripts/test packaging/try_bundle.py
          tar -C dist -cJf dist/sigcap-linux.tar.xz sigcap

      - name: Build and try the Windows installer
        if: runner.os == 'Windows'
        env:
          SIGCAP_INSTALLER: ${{ github.workspace }}\dist\sigcap-setup.exe
        run: |
          choco install nsis --yes --no-progress
          python packaging/build.py
          python -m pip install --editable '.[dev]'
          python -m pytest packaging/windows/try_installer.py

      - name: Build the macOS application
        if: runner.os == 'macOS'
        run: |
          python packaging/build.py
          dist/sigcap.app/Contents/MacOS/sigcap --version
          ditto -c -k --keepParent dist/sigcap.app dist/sigcap-macos.zip

      - uses: actions/upload-artifact@v4
        with:
          name: sigcap-${{ runner.os }}
          path: dist/sigcap-*
          if-no-files-found: error
