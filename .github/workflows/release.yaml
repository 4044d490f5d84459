# A tag such as v0.1.0 makes a release with binaries and wheels for amd64 and arm64. Started by
# hand on a branch, the workflow builds and tries them, and publishes nothing.
#
# The image is pushed only if the repository has the variables IMAGE_REGISTRY (a host) and
# IMAGE_NAME (a path on it), and the secrets IMAGE_REGISTRY_USER and IMAGE_REGISTRY_PASSWORD.
name: release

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
  binaries:
    strategy:
      matrix: &architectures
        include:
          - {arch: amd64, runner: ubuntu-24.04}
          - {arch: arm64, runner: ubuntu-24.04-arm}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - name: Build the wheel against an old glibc
        uses: PyO3/maturin-action@v1
        with:
          args: --profile dist --out wheels
          manylinux: "2_28"
          maturin-version: v1.17.0
          rust-toolchain: "1.95"
      - name: Try it outside the checkout
        run: |
          python3 -m venv "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/venv/bin/pip" install --no-index wheels/*.whl
          "$RUNNER_TEMP/venv/bin/pip" install --constraint tests/rig/requirements/clients.txt pytest
          cp examples/python/test_deployment.py "$RUNNER_TEMP"
          cd "$RUNNER_TEMP"
          venv/bin/pyrite run --all
          venv/bin/pytest test_deployment.py
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test "$("$RUNNER_TEMP/venv/bin/pyrite" --version)" = "pyrite ${GITHUB_REF_NAME#v}"
      - name: Pack the same binary by itself
        env:
          ARCH: ${{ matrix.arch }}
        run: |
          mkdir dist
          cp wheels/*.whl dist/
          tar -czf "dist/pyrite-linux-$ARCH.tar.gz" LICENSE -C "$RUNNER_TEMP/venv/bin" pyrite
      - uses: actions/upload-artifact@v4
        with:
          name: binaries-${{ matrix.arch }}
          path: dist/
          if-no-files-found: error

  images:
    needs: binaries
    strategy:
      matrix: *architectures
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - uses: actions/download-artifact@v4
        with:
          name: binaries-${{ matrix.arch }}
          path: dist
      - name: Build the image from the released binary, and try it under both of its names
        env:
          ARCH: ${{ matrix.arch }}
        run: |
          tar -xzf "dist/pyrite-linux-$ARCH.tar.gz" -C dist pyrite
          deploy/image-root.sh dist/pyrite "$RUNNER_TEMP/root"
          docker build --build-context "root=$RUNNER_TEMP/root" --tag "pyrite:$ARCH" .
          docker run --rm --read-only "pyrite:$ARCH" run forced-detach
          docker run --rm --read-only --entrypoint /baremetal-operator "pyrite:$ARCH" --help
          docker save --output "image-$ARCH.tar" "pyrite:$ARCH"
      - uses: actions/upload-artifact@v4
        with:
          name: image-${{ matrix.arch }}
          path: image-*.tar
          if-no-files-found: error

  publish-image:
    if: github.ref_type == 'tag' && vars.IMAGE_REGISTRY != ''
    needs: [binaries, images]
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/download-artifact@v4
        with: {pattern: image-*, merge-multiple: true}
      - name: Push both architectures under one tag
        env:
          REGISTRY: ${{ vars.IMAGE_REGISTRY }}
          REGISTRY_USER: ${{ secrets.IMAGE_REGISTRY_USER }}
          REGISTRY_PASSWORD: ${{ secrets.IMAGE_REGISTRY_PASSWORD }}
          IMAGE: ${{ vars.IMAGE_REGISTRY }}/${{ vars.IMAGE_NAME }}:${{ github.ref_name }}
        run: |
          docker login "$REGISTRY" --username "$REGISTRY_USER" --password-stdin <<<"$REGISTRY_PASSWORD"
          for arch in amd64 arm64; do
            docker load --input "image-$arch.tar"
            docker tag "pyrite:$arch" "$IMAGE-$arch"
            docker push "$IMAGE-$arch"
          done
          docker buildx imagetools create --tag "$IMAGE" "$IMAGE-amd64" "$IMAGE-arm64"

  publish-binaries:
    if: github.ref_type == 'tag'
    needs: [binaries, images]
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: {pattern: binaries-*, merge-multiple: true}
      - name: Make the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- *.tar.gz *.whl > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes ./*
