# shellcheck shell=bash
# Sourced by run-examples and test.

# configure GROUPS [TARGET] [CMAKE_ARG...]: installs what the target and the install-deps GROUPS
# need, then enters and configures $CK_TILE_BUILD_DIR (default: build).
configure() {
    local root groups target
    root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
    read -ra groups <<<"$1"
    shift
    if [[ $# -gt 0 && $1 != -* ]]; then
        target=$1
        shift
    else
        target=$("$root/script/detect-target")
    fi
    "$root/script/install-deps" "$target" "${groups[@]}"
    mkdir -p "${CK_TILE_BUILD_DIR:=$root/build}"
    cd "$CK_TILE_BUILD_DIR" || exit
    "$root/script/cmake-ck-dev.sh" "$root" "$target" -DCK_TILE_UNITY_TESTS=ON "$@"
}
