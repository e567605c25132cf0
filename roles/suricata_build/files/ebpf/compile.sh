#!/bin/sh
# Usage: compile.sh ARCHIVE CLANG...    Compiles the filters into a tar archive.
set -eu
umask 022
archive=$1
shift
cd "$(dirname "$0")"
out=$(mktemp -d "$archive.XXXXXX")
trap 'rm -rf "$out"' EXIT

# libbpf finds the maps through -g. The first instruction set suits old kernels and NICs.
set -- "$@" -target bpfel -mcpu=v1 -O2 -g -fdebug-compilation-dir=. -nostdinc -Wall -Wno-unused-const-variable -c
mkdir "$out/5" "$out/4"
for filter in xdp_filter bypass_filter lb; do
    "$@" "$filter.c" -o "$out/5/$filter.bpf"
    "$@" -DSURICATA_4 "$filter.c" -o "$out/4/$filter.bpf"
done
"$@" -DOFFLOAD xdp_filter.c -o "$out/5/xdp_filter_hw.bpf"

# Unpacked last, so a host that has it has all the rest.
: >"$out/installed"
# macOS's tar would add each file's extended attributes, as a file ._NAME or in a header that GNU tar warns of.
COPYFILE_DISABLE=1 tar --no-xattrs -C "$out" -cf "$out/archive" 4 5 installed
mv "$out/archive" "$archive"
