# Builds the command and the wheel for each system, tries both, and attaches them to a draft release.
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
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.10"
      - name: Build the command
        run: |
          rustup update stable --no-self-update
          cargo install --locked --path crates/planscope --root "$RUNNER_TEMP/planscope"
          mkdir dist
          cp README.md LICENSE-* "$RUNNER_TEMP/planscope/bin"
          (cd "$RUNNER_TEMP/planscope/bin" && tar -cz -- *) > "dist/planscope-$TARGET.tar.gz"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --locked --out wheels
      - name: Try both
        run: |
          cp wheels/*.whl dist
          python -m pip install wheels/*.whl
          for planscope in "$RUNNER_TEMP/planscope/bin/planscope" planscope; do
            "$planscope" check --config examples/library/planscope.toml
            if [ "$GITHUB_REF_TYPE" = tag ]; then "$planscope" --version | grep -Fx "planscope ${GITHUB_REF_NAME#v}"; fi
          done
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum planscope-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag --generate-notes planscope-* SHA256SUMS
