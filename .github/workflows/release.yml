name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  # Stamped into the binary and into install.sh.
  STOPGUARD_RELEASES: ${{ github.server_url }}/${{ github.repository }}/releases
  # The launcher advises `npx stopguard` only if this release puts the package there.
  STOPGUARD_PUBLISHED: ${{ secrets.NPM_TOKEN != '' && !contains(github.ref_name, '-') && 'npm' || '' }}

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, suffix: .exe }
          - { runner: windows-11-arm, target: aarch64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      BINARY: target/${{ matrix.target }}/release/stopguard${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v4
      - name: Link the C library in, so that the binary needs none
        if: runner.os != 'macOS'
        run: echo "RUSTFLAGS=-C target-feature=+crt-static" >> "$GITHUB_ENV"
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: rustup toolchain install 1.95 --profile minimal --target "$TARGET" && rustup default 1.95
      - run: cargo build --release --locked --target "$TARGET"
      - name: Check that the tag is the binary's version
        run: test "$("$BINARY" --version)" = "stopguard ${GITHUB_REF_NAME#v}"
      - run: PYTHON=python sh scripts/package.sh "$BINARY" "$TARGET" dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: built
      - name: Gather the archives under one checksum file
        run: |
          mkdir dist && cd dist
          cp ../built/*/*.tar.gz ../built/x86_64-unknown-linux-gnu/install.sh .
          sha256sum stopguard-*.tar.gz > SHA256SUMS
      - env:
          GH_TOKEN: ${{ github.token }}
        # A prerelease must not become "latest", which install.sh and `upgrade` follow.
        run: |
          flags=(--verify-tag --generate-notes)
          case $GITHUB_REF_NAME in *-*) flags+=(--prerelease --latest=false) ;; esac
          gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" "${flags[@]}"

  # Each registry is skipped until its token is among the repository's secrets.
  registries:
    needs: publish
    runs-on: ubuntu-24.04
    env:
      HAS_NPM_TOKEN: ${{ secrets.NPM_TOKEN != '' }}
      HAS_PYPI_TOKEN: ${{ secrets.PYPI_TOKEN != '' }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: built
      - name: Publish to npm, the platforms before the package that names them
        if: env.HAS_NPM_TOKEN == 'true'
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          case $GITHUB_REF_NAME in *-*) tag=next ;; *) tag=latest ;; esac
          for package in ./built/*/stopguard-[a-z]*.tgz ./built/x86_64-unknown-linux-gnu/stopguard-[0-9]*.tgz; do
            npm publish "$package" --tag "$tag"
          done
      - name: Publish to PyPI
        if: ${{ !cancelled() && env.HAS_PYPI_TOKEN == 'true' }}
        env:
          TWINE_USERNAME: __token__
          TWINE_PASSWORD: ${{ secrets.PYPI_TOKEN }}
        run: pipx run twine upload --skip-existing built/*/*.whl
