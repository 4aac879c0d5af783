name: Linux, macOS and Windows

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"
  CARGO_TARGET_DIR: ${{ github.workspace }}/target

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install --profile default --target wasm32-unknown-unknown "$RUSTUP_TOOLCHAIN"
      - uses: Swatinem/rust-cache@v2
      - if: runner.os == 'Linux'
        run: .ci/run
      - if: runner.os == 'Linux'
        run: cargo xtask check-targets
      - if: runner.os != 'Linux'
        run: cargo xtask test

  package:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install --profile minimal --target wasm32-unknown-unknown "$RUSTUP_TOOLCHAIN"
      - uses: Swatinem/rust-cache@v2
      - run: cargo xtask package
        env:
          APPLE_CERTIFICATE: ${{ secrets.APPLE_CERTIFICATE }}
          APPLE_CERTIFICATE_PASSWORD: ${{ secrets.APPLE_CERTIFICATE_PASSWORD }}
          APPLE_SIGNING_IDENTITY: ${{ secrets.APPLE_SIGNING_IDENTITY }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_PASSWORD: ${{ secrets.APPLE_PASSWORD }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
          WINDOWS_SIGN_COMMAND: ${{ secrets.WINDOWS_SIGN_COMMAND }}
      - name: Gather the packages
        run: |
          mkdir packages
          find target/release -maxdepth 3 -type f \
            \( -name '*.deb' -o -name '*.rpm' -o -name 'Vestibule*.dmg' -o -name '*-setup.exe' \) \
            -exec cp {} packages \;
      - name: Install the app, start it and read its page
        run: .github/try-package.sh packages "screenshot-$RUNNER_OS.png"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: screenshot-${{ matrix.system }}
          path: screenshot-*.png
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.system }}
          path: packages
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: [test, package]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: packages-*
          merge-multiple: true
      - run: |
          sha256sum -- * > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes -- *
        env:
          GH_TOKEN: ${{ github.token }}
