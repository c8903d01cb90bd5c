// The ways to read a step of an lds_tile that a window does not have: ldmatrix on NVIDIA, and a
// transposing read on AMD.
#pragma once

#include "ck_tile/block/lds_tile.hpp"
#include "ck_tile/block/transpose_words.hpp"

namespace ck_tile::detail {

/// Reads step i by ldmatrix. Each group of 8 lanes points at a quarter of 16 rows and 32 bytes. Two
/// atoms of 8 rows share an instruction, and an odd one is read twice.
template <typename Side, typename Operand>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE auto load_matrices(const Operand& operand, index_t i,
                                                       call_site site) {
    using Step = typename Side::Step;
    constexpr index_t step = Side::step, atoms = 16 / Side::atom_rows;
    constexpr index_t count = (Side::repeats + atoms - 1) / atoms;
    const index_t lane = get_lane_id(), low = lane >> 3 & 1, high = lane >> 4;
    const index_t row = Step::get_tile_distribution().calculate_index({get_warp_id(), 0})[0] +
                        (Operand::kTransposed ? 0 : lane & 7);
    const index_t half = (Side::is_a ? low : high) * (atoms == 1 ? 8 : Side::stride);
    const index_t k =
        i * step + (Side::is_a ? high : low) * step / 2 + (Operand::kTransposed ? lane & 7 : 0);
    dwords<4> words[count];
    CK_TILE_UNROLL
    for (index_t r = 0; r < count; ++r) {
        const index_t own = row + ((r + 1) * atoms <= Side::repeats ? half : 0);
        words[r] = arch::ldmatrix<Operand::kTransposed>(
            operand.data + Operand::offset(own + r * atoms * Side::stride, k), site);
    }
    Step part;
    __builtin_memcpy(static_cast<void*>(&part), words, sizeof part);
    return part;
}

/// Writes step i of an A of 16-bit elements by stmatrix.
template <typename Side, typename Operand>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void
store_matrices(const Operand& operand, index_t i, const typename Side::Step& part, call_site site) {
    const index_t lane = get_lane_id() & 31;
    const index_t row =
        part.get_tile_distribution().calculate_index({get_warp_id(), 0})[0] + (lane & 15);
    // The swizzle is linear, so the steps within a panel are an xor apart.
    constexpr index_t width = Operand::panels::width;
    const index_t first = Operand::offset(row, lane >> 4 << 3) ^ i * Side::step % width;
    dwords<4> words[Side::repeats];
    __builtin_memcpy(words, &part, sizeof words);
    CK_TILE_UNROLL
    for (index_t r = 0; r < Side::repeats; ++r) {
        arch::stmatrix(operand.data + first +
                           Operand::offset(r * Side::stride, i * Side::step & -width),
                       words[r], site);
    }
}

/// Reads an MFMA's operand whose k runs down the stored rows. A dword there holds one k of `group`
/// neighbouring lanes. So each of those lanes reads the dwords of a share of their k, transposes
/// them in its registers, and trades the results with the others.
template <typename Side>
class transposing_reader {
    using T = typename Side::DataType;
    using Step = typename Side::Step;
    static constexpr index_t group = 4 / sizeof(T);
    static constexpr index_t per_lane = Step::get_thread_buffer_size() / Side::repeats;
    /// The group x group blocks that a lane reads for one atom.
    static constexpr index_t blocks = per_lane / (group * group);

  public:
    static constexpr bool fits = group > 1 && per_lane % (group * group) == 0;

    /// Reads step i.
    template <typename Operand>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static Step read(const Operand& operand, index_t i,
                                                         call_site site) {
        const auto stored = operand.transposed().window().get_bottom_tensor_view();
        const auto own = Step::get_tile_distribution().calculate_index(hoistable_partition());
        const index_t member = get_lane_id() & (group - 1);
        // Lanes that LDS serves together take their rows in different orders, to use all the banks.
        const index_t order = group == 2 ? member ^ (own[1] >> 2 & 1) : member;
        const index_t first_k = i * Side::step + own[1] + member * blocks * group;

        std::uint32_t words[Side::repeats * blocks][group];
        const arch::warp_order lanes(site);
        CK_TILE_UNROLL
        for (index_t j = 0; j < Side::repeats * blocks * group; ++j) {
            const index_t block = j / group;
            const multi_index<2> at{first_k + block % blocks * group + (j % group ^ order),
                                    (own[0] & -group) + block / blocks * Side::stride};
            words[block][j % group] = bit_cast<std::uint32_t>(
                stored.template get_vectorized_elements<thread_buffer<T, group>>(
                    make_tensor_coordinate(stored.get_tensor_descriptor(), at), 0, {}, site));
        }
        lanes.meet();

        Step part;
        CK_TILE_UNROLL
        for (index_t block = 0; block < Side::repeats * blocks; ++block) {
            transpose_words<sizeof(T)>(words[block], order, member);
            transpose_across_lanes(words[block], member, site);
            CK_TILE_UNROLL
            for (index_t j = 0; j < group; ++j) {
                T* const to = part.thread_buf_.data + block / blocks * per_lane +
                              (j * blocks + block % blocks) * group;
                __builtin_memcpy(static_cast<void*>(to), &words[block][j], 4);
            }
        }
        return part;
    }

  private:
    CK_TILE_DEVICE static void swap_if(bool swaps, std::uint32_t& x, std::uint32_t& y) {
        const std::uint32_t first = swaps ? y : x;
        y = swaps ? x : y;
        x = first;
    }
    /// Sends each column to the member that needs it. Word j is then the one from member j.
    CK_TILE_DEVICE static void transpose_across_lanes(std::uint32_t (&words)[group], index_t member,
                                                      call_site site) {
        words[1] = arch::quad_xor<1>(words[1], site);
        swap_if((member & 1) != 0, words[0], words[1]);
        if constexpr (group == 4) {
            words[2] = arch::quad_xor<2>(words[2], site);
            words[3] = arch::quad_xor<3>(words[3], site);
            swap_if((member & 1) != 0, words[2], words[3]);
            swap_if((member & 2) != 0, words[0], words[2]);
            swap_if((member & 2) != 0, words[1], words[3]);
        }
    }
};

} // namespace ck_tile::detail
