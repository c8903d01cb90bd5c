// What tile sources and sinks share: the checks of a global_matrix, and its TMA tensor map.
#pragma once

#include "ck_tile/block/global_matrix.hpp"
#include "ck_tile/core/arch/nvidia/tensor_copy.hpp"

#include <cstdio>
#include <stdexcept>
namespace ck_tile::detail {

/// Whether some target of this back end has TMA. The host cannot tell which one it launches.
inline constexpr bool may_have_tma = arch::has_mma;

template <tile_access Access>
inline constexpr bool needs_whole_vectors =
    Access == tile_access::aligned || Access == tile_access::ragged;

struct nothing {};
template <bool Wanted, typename T>
using kept_if = std::conditional_t<Wanted, T, nothing>;

template <typename T>
[[noreturn, gnu::cold, gnu::noinline]] CK_TILE_HOST void
refuse_matrix(const char* who, const global_matrix<T>& x, const char* rule) {
    char text[512];
    std::snprintf(text, sizeof text,
                  "%s: %s, but this matrix has %d %s of %d elements of %zu bytes, a stride of %lld "
                  "and a batch stride of %lld, and starts %d bytes past a multiple of 16",
                  who, rule, x.lines, x.transposed ? "columns" : "rows", x.width, sizeof(T),
                  static_cast<long long>(x.stride), static_cast<long long>(x.batch_stride),
                  static_cast<int>(reinterpret_cast<std::uintptr_t>(x.data) % 16));
    throw std::invalid_argument(text);
}

template <tile_access Access, typename T>
CK_TILE_HOST void require_access(const char* who, const global_matrix<T>& x) {
    if (min(x.lines, x.width, x.batches) < 0 || x.stride < 0 || x.batch_stride < 0) {
        refuse_matrix(who, x, "no length or stride may be negative");
    }
    if (x.is_empty()) {
        return;
    }
    if (x.data == nullptr) {
        refuse_matrix(who, x, "the pointer must not be null");
    }
    if (needs_whole_vectors<Access> && !x.has_whole_vectors()) {
        refuse_matrix(who, x,
                      "each line must start and end at a multiple of 16 bytes (or use "
                      "tile_access::any)");
    }
    if (Access == tile_access::tma_only && !x.is_aligned()) {
        refuse_matrix(who, x, "each line must start at a multiple of 16 bytes");
    }
}

/// The map of an aligned matrix, in boxes of `box_lines` by `box_bytes`. A matrix that every batch
/// shares has only batch 0. TMA takes no empty matrix, so that becomes a single zero.
template <typename T>
CK_TILE_HOST arch::tensor_map map_of(const global_matrix<T>& x, index_t box_lines,
                                     index_t box_bytes, bool reads_ahead = false) {
    using u64 = std::uint64_t;
    if (x.is_empty()) {
        return arch::make_tensor_map(arch::device_zero<T>(), sizeof(T), {1, 1, 1}, {16, 16},
                                     box_lines, box_bytes);
    }
    const bool has_batches = x.batch_stride != 0;
    return arch::make_tensor_map(
        x.data, sizeof(T), {u64(x.width), u64(x.lines), u64(has_batches ? x.batches : 1)},
        {x.stride * sizeof(T), (has_batches ? x.batch_stride : x.stride) * sizeof(T)}, box_lines,
        box_bytes, reads_ahead);
}

} // namespace ck_tile::detail
