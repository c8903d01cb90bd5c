// Copies from global memory to LDS that bypass the registers. gfx9 has one instruction for it, with
// which the lanes of a wave fill 64 consecutive dwords. gfx950 has a second, which moves 16 bytes a
// lane. RDNA has none.
#pragma once

#include "ck_tile/core/arch/amd/primitives.hpp"

namespace ck_tile::detail::arch {

template <typename Word, typename Offset>
inline constexpr bool has_async_copy = is_gfx9 && sizeof(Word) >= 4 && sizeof(Offset) == 4;

/// The bytes that one instruction moves for each lane, in a copy of this many.
template <std::size_t WordBytes>
inline constexpr std::uint32_t async_bytes = is_gfx950 && WordBytes == 16 ? 16 : 4;

/// Finds out whether the hardware can do a list of copies of one Word per lane.
template <typename Word>
class async_survey {
  public:
    /// The lanes will work for each other, so they must have the same buffer.
    CK_TILE_DEVICE async_survey(const void* base, std::uint32_t bytes, call_site site)
        : site_(site) {
        const dwords<4> resource = buffer_resource(base, bytes);
        require_uniform(resource.at[0]);
        require_uniform(resource.at[1]);
        require_uniform(resource.at[2]);
    }

    CK_TILE_DEVICE void add(const void* to, std::uint32_t from_address, bool eligible) {
        const std::uint32_t run = amd::lds_address(to) - lane_id() * std::uint32_t{sizeof(Word)};
        require_uniform(run - previous_run_); // Most often a constant, and then free.
        previous_run_ = run;
        fits_ &= eligible && run % async_bytes<sizeof(Word)> == 0 && from_address % 4 == 0;
    }

    /// The same in all lanes.
    CK_TILE_DEVICE bool fits() const { return amd::ballot(fits_, site_) == ~std::uint64_t{0}; }

  private:
    CK_TILE_DEVICE void require_uniform(std::uint32_t value) {
        fits_ &= value == amd::readfirstlane(value, site_);
    }

    call_site site_;
    std::uint32_t previous_run_ = 0;
    bool fits_ = true;
};

/// A copy that the survey has passed. For a Word wider than an instruction the wave fills its run
/// 256 bytes at a time, and each lane asks the owner of its dword for the source.
template <typename Word, amd_buffer_coherence_enum Coherence, typename T>
CK_TILE_DEVICE void async_copy(void* to, const T* base, std::uint32_t bytes, index_t element,
                               bool valid, call_site site) {
    constexpr std::uint32_t parts = sizeof(Word) / async_bytes<sizeof(Word)>;
    const std::uint32_t lane = lane_id();
    const std::uint32_t offset = static_cast<std::uint32_t>(element) * std::uint32_t{sizeof(T)};
    // A vector that starts before the buffer must not come back into range.
    const std::uint32_t own = masked(offset, valid && (parts == 1 || offset >> 31 == 0));
    char* const run = static_cast<char*>(to) - lane * sizeof(Word);
    CK_TILE_UNROLL
    for (std::uint32_t part = 0; part < parts; ++part) {
        const std::uint32_t source =
            parts == 1 ? own : shuffle(own, (part * 64 + lane) / parts, site) + lane % parts * 4;
        amd::buffer_load_lds<async_bytes<sizeof(Word)>, static_cast<int>(Coherence)>(
            run + part * 256, buffer_resource(base, bytes), source, site);
    }
}

/// Ends a copy that went through registers. The waits that follow may then count it in any way.
CK_TILE_DEVICE void finish_register_copy() { wait<0, 7, 0>(); }

CK_TILE_DEVICE void commit_stage() {}

/// Waits for all but the newest Stages, each of which holds the pieces of every access plan.
template <index_t Stages, typename... Plans>
CK_TILE_DEVICE void wait_for_stages() {
    constexpr index_t instructions =
        Stages *
        (0 + ... + (Plans::num_pieces * (Plans::piece_bytes / async_bytes<Plans::piece_bytes>)));
    wait<(instructions < 63 ? instructions : 62), 7, 15>();
}

} // namespace ck_tile::detail::arch
