name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  # Stamped into the binary and into install.sh.
  STOPGUARD_RELEASES: ${{ github.server_url }}/${{ github.repository }}/releases
  # The binary names a registry's package only if this release puts it there.
  STOPGUARD_PUBLISHED: >-
    ${{ vars.PUBLISH_TO_NPM == 'true' && !contains(github.ref_name, '-') && 'npm' || '' }}
    ${{ vars.PUBLISH_TO_PYPI == 'true' && !contains(github.ref_name, '-') && 'pypi' || '' }}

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
        # build.rs says why Linux gets a fixed address.
        run: |
          flags="-C target-feature=+crt-static"
          if [ "$RUNNER_OS" = Linux ]; then flags="$flags -C relocation-model=static"; fi
          echo "RUSTFLAGS=$flags" >> "$GITHUB_ENV"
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

  # Both registries trust this workflow by its identity, so there are no tokens. docs/install.md has the set-up.
  npm:
    needs: publish
    if: vars.PUBLISH_TO_NPM == 'true'
    runs-on: ubuntu-24.04
    environment: npm
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: built
      # Trusted publishing needs npm 11.5.1, which comes with this Node.
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          check-latest: true
      - name: Publish the platforms, and then the package that names them
        run: |
          case $GITHUB_REF_NAME in *-*) tag=next ;; *) tag=latest ;; esac
          for package in ./built/*/stopguard-[a-z]*.tgz ./built/x86_64-unknown-linux-gnu/stopguard-[0-9]*.tgz; do
            id=$(tar -xzOf "$package" package/package.json | jq -r '.name + "@" + .version')
            # A second attempt skips what the first one published.
            if [ -z "$(npm view "$id" version 2>/dev/null)" ]; then
              npm publish "$package" --access public --tag "$tag"
            fi
          done

  pypi:
    needs: publish
    if: vars.PUBLISH_TO_PYPI == 'true'
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: built
      - run: mkdir dist && cp built/*/*.whl dist
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          skip-existing: true
