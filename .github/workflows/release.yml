name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions: {}

concurrency:
  group: release-${{ github.ref }}

env:
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  build:
    name: Build for ${{ matrix.target }}
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    permissions:
      contents: read
    env:
      TARGET: ${{ matrix.target }}
      # The binary must not need the runner's zlib, or Microsoft's C runtime.
      LIBZ_SYS_STATIC: "1"
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Check that the tag is the version
        run: test "$GITHUB_REF_NAME" = "v$(bash scripts/release.sh version)"
      - name: Install the tools
        run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
          python3 -m venv "$RUNNER_TEMP/venv"
          tools=$RUNNER_TEMP/venv/bin
          if [ "$RUNNER_OS" = Windows ]; then tools=$RUNNER_TEMP/venv/Scripts; fi
          "$tools/python" -m pip install 'maturin[zig]==1.16.0'
          echo "$tools" >>"$GITHUB_PATH"
      - name: Build the wheel
        run: |
          # zig links against an old glibc, whatever the runner has.
          if [ "$RUNNER_OS" = Linux ]; then set -- --zig --compatibility manylinux2014; fi
          maturin build --release --target "$TARGET" --out dist "$@"
      - name: Build the source distribution
        if: matrix.target == 'x86_64-unknown-linux-gnu'
        run: maturin sdist --out dist
      - name: Run the wheel's binary, and archive it
        run: |
          python -m pip install --no-index dist/*.whl
          mkdir archive
          binary=$(command -v tackcheck)
          if [ "$RUNNER_OS" = Windows ]; then binary=${binary%.exe}.exe; fi
          cp LICENSE "$binary" archive
          archive/tackcheck scan
          (cd archive && tar -czf "../dist/tackcheck-$TARGET.tar.gz" -- *)
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  image:
    name: Build the image for ${{ matrix.arch }}
    needs: build
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, arch: amd64 }
          - { runner: ubuntu-24.04-arm, arch: arm64 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    permissions:
      contents: read
      packages: write # pushes the image
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Build and run it
        run: |
          docker build --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" --tag tackcheck .
          docker run --rm --volume "$PWD:/repo:ro" tackcheck
      - name: Push it
        env:
          ARCH: ${{ matrix.arch }}
          TOKEN: ${{ github.token }}
        run: |
          image=ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}-$ARCH
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker tag tackcheck "$image"
          docker push "$image"

  publish:
    name: Publish
    needs: [build, image]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write # creates the release
      packages: write # names both images by one tag
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          path: dist
          merge-multiple: true
      - name: Join the images
        run: |
          image=ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker buildx imagetools create --tag "$image" "$image-amd64" "$image-arm64"
      - name: Create the release
        run: |
          scripts/release.sh index "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases" dist
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*
