#!/usr/bin/env bash
# Builds the release archives; `make dist` calls it. Only this machine's own
# platform gets cgo, and so XLA. The others have the Go backend.
set -euo pipefail
cd "$(dirname "$0")/.."
host=$(go env GOHOSTOS)/$(go env GOHOSTARCH)
version=$(git describe --tags --always --dirty)
rm -rf build/dist
mkdir -p build/dist

for platform in ${PLATFORMS:-linux/amd64 darwin/arm64 windows/amd64}; do
  os=${platform%/*} arch=${platform#*/}
  name=vv-$version-$os-$arch
  mkdir "build/dist/$name"
  CGO_ENABLED=$([[ $platform == "$host" ]] && echo 1 || echo 0) GOOS=$os GOARCH=$arch \
    go build -trimpath -ldflags=-s -o "build/dist/$name/" ./cmd/vv
  git ls-files -z '*.md' LICENSE CITATION.cff docs data/concrete.csv data/published/LICENSE ':!vvlib' |
    tar --null -T - -cf - | tar -xf - -C "build/dist/$name"
  (
    cd build/dist
    if [[ $os == windows ]]; then python3 -m zipfile -c "$name.zip" "$name"; else tar -czf "$name.tar.gz" "$name"; fi
    rm -r "$name"
  )
done

cd build/dist
shasum -a 256 vv-* > SHA256SUMS
cat SHA256SUMS
