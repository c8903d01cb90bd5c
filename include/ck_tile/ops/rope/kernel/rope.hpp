// Turns the heads of q and k, and copies those of k and v into a paged cache.
#pragma once

#include "ck_tile/block/run/ragged_run.hpp"
#include "ck_tile/host/launch_tiles.hpp"
#include "ck_tile/ops/rope/arguments.hpp"

namespace ck_tile::rope_impl {

/// The arguments with every stride filled in, and no heads for a tensor that is absent.
template <typename T, typename Table, typename KV>
struct rope_job {
    rope_args<T, Table> args;
    rope_cache<KV> cache;
    index_t q_heads, k_heads;
    fast_divisor units_of_head, units_of_token, blocks_of_group;
    index_t tokens_of_block;
};

/// A thread takes a unit of one head: two vectors of Width elements that hold whole pairs. So it
/// writes only what it has read. A block takes several whole tokens, or a part of one.
template <typename T, typename Table, typename KV, index_t Width>
struct RopeKernel {
    static constexpr index_t kBlockSize = 256;
    static constexpr auto kDependentLaunch = dependent_launch::wait_at_start;

    CK_TILE_DEVICE void operator()(index_t block, const rope_job<T, Table, KV>& job) const {
        const rope_args<T, Table>& args = job.args;
        const index_t group = job.blocks_of_group.divide(block);
        const index_t number = (block - group * job.blocks_of_group) * kBlockSize + get_thread_id();
        const index_t local = job.units_of_token.divide(number),
                      unit = number - local * job.units_of_token;
        const long_index_t token = long_index_t{group} * job.tokens_of_block + local;
        if (local >= job.tokens_of_block || token >= args.tokens) {
            return;
        }
        // The heads of q come first, then those of k, then those of v.
        const index_t any_head = job.units_of_head.divide(unit),
                      first = (unit - any_head * job.units_of_head) * Width;
        const bool is_q = any_head < job.q_heads, is_v = any_head >= job.q_heads + job.k_heads;
        const index_t head = any_head - (is_q ? 0 : job.q_heads) - (is_v ? job.k_heads : 0);
        T* const turned = is_v   ? nullptr
                          : is_q ? start_of(args.q, token, head)
                                 : start_of(args.k, token, head);
        const T* const source = is_v ? start_of(args.v, token, head) : turned;

        const auto half = static_cast<index_t>(args.rotary_size / 2);
        const bool turns = !is_v && first < half,
                   is_apart = first < half && args.style == rope_style::neox;
        const index_t at = is_apart ? first : 2 * first,
                      other = is_apart ? first + half : at + Width;
        const bool has_other = other < args.head_size;
        Floats x = load(source + at), y = load(source + (has_other ? other : at));
        const std::int64_t position = turns ? load_element(args.positions + token) : 0;
        const std::int64_t slot =
            is_q || job.cache.slots == nullptr ? -1 : load_element(job.cache.slots + token);
        if ((turns && (position < 0 || position >= args.table_rows)) ||
            slot >= job.cache.pages * job.cache.page_size) {
            stop_kernel("rope: a position must be a row of the table, and a slot must be below "
                        "pages * page_size");
        }

        if (turns) {
            const Table* const cosines = args.table + position * args.rotary_size + first;
            turn(x, y, load(cosines), load(cosines + half), args);
            x = store(turned + at, x);
            y = store(turned + other, y);
        }
        if (slot >= 0) {
            const paged_heads<KV> to = is_v ? job.cache.v : job.cache.k;
            const auto page_size = static_cast<std::uint32_t>(job.cache.page_size);
            const std::uint32_t page = static_cast<std::uint32_t>(slot) / page_size;
            KV* const row = to.data + page * to.page_stride +
                            (slot - page * page_size) * to.row_stride + head * to.head_stride;
            const float factor =
                to.scale == nullptr ? 1 : 1 / load_element(to.scale + head * to.scale_stride);
            store(row + at, x, factor);
            if (has_other) {
                store(row + other, y, factor);
            }
        }
    }

  private:
    using Floats = thread_buffer<float, Width>;

    template <typename U>
    CK_TILE_DEVICE static U* start_of(const token_heads<U>& x, long_index_t token, index_t head) {
        return x.data + token * x.token_stride + head * x.head_stride;
    }

    /// Floats take two instructions for eight.
    template <typename U>
    static constexpr index_t part = min(Width, index_t{16 / sizeof(U)});

    template <typename U>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static Floats load(const U* at) {
        array<thread_buffer<float, part<U>>, Width / part<U>> parts;
        CK_TILE_UNROLL
        for (index_t i = 0; i < Width / part<U>; ++i) {
            parts[i] =
                ragged_run<const U>(at, Width).template load_aligned<part<U>>(i * part<U>).floats();
        }
        return bit_cast<Floats>(parts);
    }
    /// Returns the values as they have been stored.
    template <typename U>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static Floats store(U* at, Floats values,
                                                            float factor = 1) {
        for (float& value : values) {
            value *= factor;
        }
        auto parts = bit_cast<array<thread_buffer<float, part<U>>, Width / part<U>>>(values);
        CK_TILE_UNROLL
        for (index_t i = 0; i < Width / part<U>; ++i) {
            const auto rounded = packed_vector<U, part<U>>::from_floats(parts[i]);
            ragged_run<U>(at, Width).store_aligned(i * part<U>, rounded);
            parts[i] = rounded.floats();
        }
        return bit_cast<Floats>(parts);
    }

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void turn(Floats& x, Floats& y,
                                                         const Floats& cosines, const Floats& sines,
                                                         const rope_args<T, Table>& args) {
        const auto pair = [&](float& a, float& b, index_t i) {
            const float sine = args.is_inverse ? -sines[i] : sines[i], old = a;
            a = old * cosines[i] - b * sine;
            b = b * cosines[i] + old * sine;
        };
        if (Width == 1 || args.style == rope_style::neox) {
            CK_TILE_UNROLL
            for (index_t i = 0; i < Width; ++i) {
                pair(x[i], y[i], i);
            }
        } else {
            CK_TILE_UNROLL
            for (index_t i = 0; i < Width / 2; ++i) {
                pair(x[2 * i], x[2 * i + 1], i);
                pair(y[2 * i], y[2 * i + 1], Width / 2 + i);
            }
        }
    }
};

} // namespace ck_tile::rope_impl
