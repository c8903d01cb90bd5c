// The functions of core/arch/nvidia/mma.hpp on a CPU.
#pragma once

#include "ck_tile/emulator/nvidia/fragments.hpp"
#include "ck_tile/emulator/nvidia/instructions.hpp"

namespace ck_tile::detail::emulator {

struct mma_operands {
    float* c;
    const std::uint32_t *a, *b;
};

[[gnu::noinline]] inline void run_mma(element_type type, mma_operands own, call_site site) {
    block_runner::current().whole_warp(site, "mma.sync", &own, [&](mma_operands* const* lanes) {
        const index_t per_word = 4 / type.bytes;
        float a[32][16], b[32][8], sums[16 * 8];
        for (index_t lane = 0; lane < 32; ++lane) {
            type.unpack_a(lanes[lane]->a, lane, a);
            for (index_t i = 0; i < 2; ++i) {
                type.widen(lanes[lane]->b + i, per_word,
                           &b[(i * 4 + lane % 4) * per_word][lane / 4], 8);
            }
            for (index_t i = 0; i < 4; ++i) {
                sums[accumulator_index(lane, i, 8)] = lanes[lane]->c[i];
            }
        }
        add_products(type, sums, a, b[0], 8);
        for (index_t lane = 0; lane < 32; ++lane) {
            for (index_t i = 0; i < 4; ++i) {
                lanes[lane]->c[i] = sums[accumulator_index(lane, i, 8)];
            }
        }
    });
}

[[gnu::noinline]] inline dwords<4> run_ldmatrix(const void* row, bool transposes, call_site site) {
    struct operands {
        const void* row;
        std::uint16_t halves[4][2];
    } own{row, {}};
    const emulator_code guard;
    require_alignment(row, 16, "a row of an ldmatrix", site);
    block_runner& block = block_runner::current();
    block.whole_warp(site, "ldmatrix", &own, [&](operands* const* lanes) {
        start_operation(site, "ldmatrix");
        for (index_t from = 0; from < 32; ++from) {
            if (active_checker != nullptr) {
                active_checker->check_bytes(access_kind::load, address_space_enum::lds,
                                            lanes[from]->row, 16);
            }
            std::uint16_t elements[8];
            std::memcpy(elements, lanes[from]->row, sizeof elements);
            for (index_t i = 0; i < 8; ++i) {
                const index_t place = transposes ? i * 8 + from % 8 : from % 8 * 8 + i;
                lanes[place / 2]->halves[from / 8][place % 2] = elements[i];
            }
        }
    });
    if (active_checker != nullptr) {
        block.keep_order({}); // Any lane may now overwrite what the warp has read.
    }
    return bit_cast<dwords<4>>(own.halves);
}

[[gnu::noinline]] inline void run_stmatrix(void* row, dwords<4> data, call_site site) {
    struct operands {
        void* row;
        dwords<4> data;
    } own{row, data};
    const emulator_code guard;
    require_alignment(row, 16, "a row of an stmatrix", site);
    block_runner& block = block_runner::current();
    block.whole_warp(site, "stmatrix", &own, [&](operands* const* lanes) {
        start_operation(site, "stmatrix");
        for (index_t to = 0; to < 32; ++to) {
            std::uint32_t words[4];
            for (index_t i = 0; i < 4; ++i) {
                words[i] = lanes[to % 8 * 4 + i]->data.at[to / 8];
            }
            if (active_checker != nullptr) {
                active_checker->check_bytes(access_kind::store, address_space_enum::lds,
                                            lanes[to]->row, 16, words);
            }
            std::memcpy(lanes[to]->row, words, sizeof words);
        }
    });
    if (active_checker != nullptr) {
        block.keep_order({}); // Any lane may now read what the warp has written.
    }
}

} // namespace ck_tile::detail::emulator

namespace ck_tile::detail::ptx {

template <typename T>
void mma(sum_of<T>* c, const std::uint32_t* a, const std::uint32_t* b, call_site site) {
    static_assert(sizeof(T) == 2 || std::is_same_v<T, std::int8_t>, "mma takes fp16, bf16 or int8");
    float sums[4];
    std::memcpy(sums, c, sizeof sums);
    emulator::run_mma(emulator::element_type::of<T>(), {sums, a, b}, site);
    std::memcpy(c, sums, sizeof sums);
}

template <bool Transposes>
dwords<4> ldmatrix(const void* row, call_site site) {
    return emulator::run_ldmatrix(row, Transposes, site);
}

inline void stmatrix(void* row, dwords<4> data, call_site site) {
    emulator::run_stmatrix(row, data, site);
}

} // namespace ck_tile::detail::ptx
