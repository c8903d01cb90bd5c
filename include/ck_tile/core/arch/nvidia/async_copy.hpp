// Copies from global memory to LDS that bypass the registers: cp.async, which each thread issues
// for itself, at any aligned address.
#pragma once

#include "ck_tile/core/arch/nvidia/primitives.hpp"

namespace ck_tile::detail::arch {

template <typename Word, typename Offset>
inline constexpr bool has_async_copy = sizeof(Word) >= 4;

CK_TILE_DEVICE std::uint32_t lds_address(const void* pointer) {
    return static_cast<std::uint32_t>(__cvta_generic_to_shared(pointer));
}

/// Finds out whether the hardware can do a list of copies of one Word.
template <typename Word>
class async_survey {
  public:
    CK_TILE_DEVICE async_survey(const void*, std::uint32_t, call_site) {}

    CK_TILE_DEVICE void add(const void* to, std::uint32_t /*from_address*/, bool eligible) {
        fits_ &= eligible && lds_address(to) % sizeof(Word) == 0;
    }
    CK_TILE_DEVICE bool fits() const { return fits_; }

  private:
    bool fits_ = true;
};

/// A copy that the survey has passed. An invalid one reads nothing and writes zeros.
template <typename Word, amd_buffer_coherence_enum, typename T, typename Offset>
CK_TILE_DEVICE void async_copy(void* to, const T* base, std::uint32_t, Offset element, bool valid,
                               call_site) {
    const std::size_t from =
        valid ? __cvta_generic_to_global(base + element) : __cvta_generic_to_global(base) / 16 * 16;
    const std::uint32_t bytes = valid ? sizeof(Word) : 0;
    if constexpr (sizeof(Word) == 16) {
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                     :
                     : "r"(lds_address(to)), "l"(from), "r"(bytes)
                     : "memory");
    } else {
        asm volatile("cp.async.ca.shared.global [%0], [%1], %3, %2;"
                     :
                     : "r"(lds_address(to)), "l"(from), "r"(bytes), "n"(int{sizeof(Word)})
                     : "memory");
    }
}

CK_TILE_DEVICE void finish_register_copy() {}

CK_TILE_DEVICE void commit_stage() { asm volatile("cp.async.commit_group;" ::: "memory"); }

template <index_t Stages, index_t Bytes>
CK_TILE_DEVICE void wait_for_stages() {
    asm volatile("cp.async.wait_group %0;" : : "n"(Stages) : "memory");
}

} // namespace ck_tile::detail::arch
