// Copies from global memory to LDS that bypass the registers: cp.async, which each thread issues
// for itself, at any aligned address.
#pragma once

#include "ck_tile/core/arch/nvidia/primitives.hpp"

namespace ck_tile::detail::arch {

template <typename Word, typename Offset>
inline constexpr bool has_async_copy = sizeof(Word) >= 4;

/// Finds out whether the hardware can do a list of copies of one Word.
template <typename Word>
class async_survey {
  public:
    CK_TILE_DEVICE async_survey(const void*, std::uint32_t, call_site) {}

    CK_TILE_DEVICE void add(const void* to, std::uint32_t /*from_address*/, bool eligible) {
        fits_ &= eligible && ptx::lds_address(to) % sizeof(Word) == 0;
    }
    CK_TILE_DEVICE bool fits() const { return fits_; }

  private:
    bool fits_ = true;
};

/// A copy that the survey has passed. An invalid one reads nothing and writes zeros.
template <typename Word, amd_buffer_coherence_enum Coherence, typename T, typename Offset>
CK_TILE_DEVICE void async_copy(void* to, const T* base, std::uint32_t, Offset element, bool valid,
                               call_site) {
    const std::size_t from =
        valid ? ptx::global_address(base + element) : ptx::global_address(base) / 16 * 16;
    ptx::cp_async<sizeof(Word), Coherence == read_once>(to, from, valid ? sizeof(Word) : 0);
}

CK_TILE_DEVICE void finish_register_copy() {}

CK_TILE_DEVICE void commit_stage() { ptx::cp_async_commit_group(); }

template <index_t Stages, typename... Plans>
CK_TILE_DEVICE void wait_for_stages() {
    ptx::cp_async_wait_group<Stages>();
}

} // namespace ck_tile::detail::arch
