#!/usr/bin/env bash
# Configures the current directory afresh. With no target: the GPU present, else the emulator.
set -euo pipefail
if [[ ! -f ${1:-}/CMakeLists.txt ]]; then
    echo "usage: cmake-ck-dev.sh SOURCE_DIR [gfx90a|gfx942|gfx1100|sm_80|sm_90|cpu] [CMAKE_ARG...]" >&2
    exit 2
fi
source_dir=$1 target=
shift
if [[ $# -gt 0 && $1 != -* ]]; then
    target=$1
    shift
fi
# The cache pins the compiler, which differs between targets.
rm -f CMakeCache.txt
exec cmake -S "$source_dir" -B . "-DGPU_TARGETS=$target" "$@"
