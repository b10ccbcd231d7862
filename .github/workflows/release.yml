# Builds the archives for Linux, macOS and Windows. A tag such as v0.2.0 also attaches them to a draft release.
name: Release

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
  package:
    strategy:
      fail-fast: false
      matrix:
        # The program needs a C library as new as the one it was built with, so Linux is an old one.
        os: [ubuntu-22.04, macos-14, windows-2022]
    runs-on: ${{ matrix.os }}
    env:
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Fetch DXC
        if: runner.os == 'Windows'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          cd "$RUNNER_TEMP"
          gh release download v1.8.2505.1 --repo microsoft/DirectXShaderCompiler --pattern 'dxc_*.zip' --output dxc.zip
          7z x -odxc dxc.zip
          echo "TENSORAY_DXC=$(cygpath "$RUNNER_TEMP")/dxc" >>"$GITHUB_ENV"
      - run: scripts/package
      - name: Run the packaged program
        run: cd target/package/*/ && ./tensoray run melt --backend cpu --steps 10
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: |
            target/package/*.tar.gz
            target/package/*.zip
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: package
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes tensoray-*
