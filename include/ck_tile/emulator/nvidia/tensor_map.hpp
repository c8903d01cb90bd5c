// What a tensor map says, and the box that TMA moves by it.
#pragma once

#include "ck_tile/core/utility/ptx_operands.hpp"
#include "ck_tile/emulator/nvidia/instructions.hpp"
#include "ck_tile/emulator/nvidia/swizzle.hpp"

namespace ck_tile::detail::emulator {

/// The contents of a ptx::tensor_map.
struct tensor_description {
    char* data;
    std::int64_t lengths[3], byte_strides[2];
    index_t element_bytes, box_lines, box_bytes;

    /// The rules of cuTensorMapEncodeTiled.
    bool is_valid() const {
        const auto is_length = [](std::int64_t x) { return 0 < x && x <= std::int64_t{1} << 32; };
        const auto is_stride = [](std::int64_t x) { return x % 16 == 0 && x >> 40 == 0; };
        return reinterpret_cast<std::uintptr_t>(data) % 16 == 0 &&
               std::all_of(lengths, lengths + 3, is_length) &&
               std::all_of(byte_strides, byte_strides + 2, is_stride) && 0 < box_lines &&
               box_lines <= 256 && (box_bytes == 32 || box_bytes == 64 || box_bytes == 128) &&
               (element_bytes == 1 || element_bytes == 2 || element_bytes == 4);
    }
};

/// A box of a matrix, and its place in LDS. `kind` is what happens to the matrix: a load, a store,
/// or an atomic addition of floats.
class tma_box {
  public:
    tma_box(const ptx::tensor_map& map, ptx::box_origin at, const void* lds, access_kind kind,
            call_site site)
        : at_(at), lds_(static_cast<char*>(const_cast<void*>(lds))), kind_(kind),
          stores_(kind != access_kind::load) {
        std::memcpy(&tensor_, &map, sizeof tensor_);
        if (!tensor_.is_valid()) {
            fault(site, "TMA is given a tensor map that make_tensor_map did not make");
        }
        require_alignment(lds, 128, "a TMA box in LDS", site);
        if (std::int64_t{at.column} * tensor_.element_bytes % 16 != 0) {
            fault(site,
                  "misaligned address: a TMA box starts at a multiple of 16 bytes in its line");
        }
        if (kind == access_kind::atomic && tensor_.element_bytes != sizeof(float)) {
            fault(site, "TMA adds only to a matrix of floats");
        }
        if (stores_ && (at.column < 0 || at.line < 0 || at.batch < 0)) {
            fault(site, "a TMA store cannot start before its matrix");
        }
    }

    /// Those outside the matrix count too.
    index_t bytes() const { return tensor_.box_bytes * tensor_.box_lines; }

    /// Until a load lands, its destination holds all ones, which is a NaN in most floats.
    void poison() const { std::memset(lds_, 0xFF, bytes()); }

    void copy() const {
        if (!stores_) {
            std::memset(lds_, 0, bytes());
        }
        for_each_chunk([&](char* global, char* lds, std::size_t count) {
            if (kind_ != access_kind::atomic) {
                stores_ ? std::memcpy(global, lds, count) : std::memcpy(lds, global, count);
                return;
            }
            for (std::size_t i = 0; i < count; i += sizeof(float)) {
                float value = 0;
                std::memcpy(&value, lds + i, sizeof value);
                ptx::atom_add<address_space_enum::global>(value,
                                                          reinterpret_cast<float*>(global + i));
            }
        });
    }

    /// Tells the checker when the engine makes its accesses on each side.
    void check(const engine_time& in_lds, const engine_time& in_global) const {
        active_checker->check_bytes(stores_ ? access_kind::load : access_kind::store,
                                    address_space_enum::lds, lds_, bytes(), nullptr, &in_lds);
        for_each_chunk([&](char* global, char* lds, std::size_t count) {
            access made = checker::access_to(kind_, address_space_enum::global, global, count, lds);
            made.view = reinterpret_cast<std::uintptr_t>(tensor_.data);
            active_checker->check(made, &in_global);
        });
    }

  private:
    /// Calls f(global, lds, bytes) for each 16 bytes that start inside the matrix. A load stops at
    /// the end of a line, but a store writes all 16.
    template <typename F>
    void for_each_chunk(F f) const {
        const index_t width = tensor_.box_bytes;
        const std::int64_t line_bytes = tensor_.lengths[0] * tensor_.element_bytes;
        for (index_t offset = 0; offset < bytes(); offset += 16) {
            const std::int64_t line = std::int64_t{at_.line} + offset / width;
            const std::int64_t byte =
                std::int64_t{at_.column} * tensor_.element_bytes + offset % width;
            if (0 <= at_.batch && at_.batch < tensor_.lengths[2] && 0 <= line &&
                line < tensor_.lengths[1] && 0 <= byte && byte < line_bytes) {
                f(tensor_.data + at_.batch * tensor_.byte_strides[1] +
                      line * tensor_.byte_strides[0] + byte,
                  swizzled(lds_ + offset, width),
                  stores_ ? 16 : std::min<std::int64_t>(16, line_bytes - byte));
            }
        }
    }

    tensor_description tensor_;
    ptx::box_origin at_;
    char* lds_;
    access_kind kind_;
    bool stores_;
};

} // namespace ck_tile::detail::emulator
