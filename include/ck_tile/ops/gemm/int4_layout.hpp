// The stored form of 4-bit weights. docs/gemm-options.md specifies its bytes.
#pragma once

#include "ck_tile/block/int4_tile.hpp"
#include "ck_tile/host/arguments/argument_checker.hpp"

#include <cstring>

namespace ck_tile {

/// The type of the scales of int4 weights, which is also that of the GEMM's A.
enum class int4_scale_type : std::uint32_t { fp16 = 1, bf16 = 2 };

/// Describes `batch` packed matrices of k x n. The packed bytes start with this very struct.
struct int4_layout {
    static constexpr std::uint32_t kVersion = 1;
    static constexpr std::size_t kHeaderBytes = 128;
    static constexpr index_t kLongest = 1 << 24;

    char magic[8] = {'C', 'K', 'T', 'I', 'N', 'T', '4', 0};
    std::uint32_t version = kVersion;
    int4_scale_type type = {};
    index_t k = 0, n = 0, group_size = 0, batch = 0;

    /// A panel is 128 columns of one matrix. It has a block of codes for each 128 of k, and a word
    /// for each column of each group.
    CK_TILE_HOST index_t panels() const { return integer_divide_ceil(n, int4_block::kRows); }
    CK_TILE_HOST index_t blocks() const { return integer_divide_ceil(k, int4_block::kDepth); }
    CK_TILE_HOST index_t groups() const { return integer_divide_ceil(k, group_size); }
    CK_TILE_HOST index_t code_words_of_panel() const {
        return blocks() * int4_block::kRows * int4_block::kWordsOfRow;
    }
    CK_TILE_HOST index_t scale_words_of_panel() const { return groups() * int4_block::kRows; }

    /// The codes of all panels follow the header, and their scales follow those.
    CK_TILE_HOST std::size_t scales_offset() const { return after(code_words_of_panel()); }
    CK_TILE_HOST std::size_t bytes() const {
        return after(code_words_of_panel() + scale_words_of_panel());
    }

    /// Throws std::invalid_argument unless this library can read such weights.
    CK_TILE_HOST void validate(const argument_checker& check) const {
        check.require(std::memcmp(magic, int4_layout{}.magic, sizeof magic) == 0,
                      "the int4 weights do not start with the header that repack_int4 writes");
        if (version != kVersion) {
            check.require(false,
                          "this library reads int4 weights of version 1, and these are of version ",
                          std::to_string(version).c_str());
        }
        check.require(type == int4_scale_type::fp16 || type == int4_scale_type::bf16,
                      "the scales of int4 weights must be fp16 or bf16");
        check.require(min(k, n, batch) >= 0 && max(k, n, batch) <= kLongest,
                      "the k, n and batch of int4 weights must be from 0 to 2^24");
        check.require(
            group_size == 32 || group_size == 64 ||
                (group_size > 0 && group_size <= kLongest && group_size % 128 == 0),
            "the group_size of int4 weights must be 32, 64, a multiple of 128, or all of k");
        check.require(4.0 * batch * panels() * (code_words_of_panel() + scale_words_of_panel()) <=
                          max_tensor_bytes,
                      "int4 weights are limited to 1 TiB");
    }

  private:
    CK_TILE_HOST std::size_t after(std::size_t words_of_panel) const {
        return kHeaderBytes + 4 * words_of_panel * batch * panels();
    }
};

/// Reads the header of the packed weights that take `size` bytes of host memory. It throws
/// std::invalid_argument if they are not what repack_int4 wrote, or are cut short.
CK_TILE_HOST int4_layout read_int4_layout(const void* packed, std::size_t size) {
    constexpr argument_checker check("read_int4_layout");
    check.require(packed != nullptr && size >= int4_layout::kHeaderBytes,
                  "the int4 weights are shorter than their header");
    int4_layout layout;
    std::memcpy(&layout, packed, sizeof layout);
    layout.validate(check);
    check.require(size == layout.bytes(),
                  "the int4 weights are not of the size that their header gives");
    return layout;
}

namespace gemm_impl {

template <typename T>
inline constexpr int4_scale_type scale_type_of =
    std::is_same_v<T, fp16_t> ? int4_scale_type::fp16 : int4_scale_type::bf16;

} // namespace gemm_impl
} // namespace ck_tile
