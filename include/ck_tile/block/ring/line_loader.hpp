// The loads of a staged copy: one vector of 16 bytes from each of a few neighbouring lines.
#pragma once

#include "ck_tile/block/global_matrix.hpp"

namespace ck_tile::detail {

/// Reads zeros outside the matrix. Aligned says that its lines are whole, aligned vectors which do
/// not overlap, and that it spans at most 2 GiB. If it is also Ragged, a tile may start before its
/// first line. Only an Aligned load may have fewer Bytes.
template <typename T, index_t Lines, bool Aligned, bool Ragged = false, index_t Bytes = 16>
class line_loader {
    // Dependent, since NVIDIA has no checked_load.
    using Word = word<Bytes / sizeof(T) * sizeof(T)>;
    using Matrix = global_matrix<const T>;
    static constexpr index_t size = sizeof(T), vector = Bytes / size;
    static constexpr auto cached = amd_buffer_coherence_enum::coherence_default;

  public:
    /// The first vector is at `corner + own`, as (line, place in the line). `corner` is the same in
    /// all threads. All of the loads are issued before any is waited for.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void load(Word* vectors, const Matrix& matrix,
                                                         index_t batch, multi_index<2> corner,
                                                         multi_index<2> own,
                                                         [[maybe_unused]] call_site site) {
        if (checks_every_access && ((corner[0] < 0 && !Ragged) || corner[1] < 0)) {
            stop("the origin of a copy from a tile source must not be negative");
        }
        CK_TILE_DETAIL_OBSERVE(observe(matrix, batch, corner + own, site));
        const T* const begin = matrix.data + batch * matrix.batch_stride;
        if constexpr (Ragged) {
            by_lines(vectors, matrix, begin, corner + own);
        } else if constexpr (Aligned && arch::has_checked_buffers) {
            by_descriptors(vectors, matrix, begin, corner, own);
        } else if constexpr (Aligned) {
            by_offsets(vectors, matrix, begin, corner + own);
        } else {
            by_pointers(vectors, matrix, batch, corner + own);
        }
    }

  private:
    template <typename W>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static W read_if(bool wanted, const char* address) {
        return wanted ? arch::load<W, address_space_enum::global, cached>(address) : W{};
    }
    CK_TILE_DEVICE static const char* bytes_of(const T* x) {
        return reinterpret_cast<const char*>(x);
    }
    CK_TILE_DEVICE static std::uintptr_t skew_of(const char* x) {
        return reinterpret_cast<std::uintptr_t>(x) % 16;
    }

    /// How much of a length lies at or past a position, or at most 0 if that is outside it.
    CK_TILE_DEVICE static index_t rest_of(index_t length, index_t position) {
        return position < 0 ? 0 : length - position;
    }

    /// Each load has a buffer descriptor of its own, which starts at its line of the corner and
    /// ends with the matrix. So scalar instructions move the corner, a thread's one offset never
    /// changes, and the range check zeroes the lines past the last. Only the columns need a mask.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void
    by_descriptors(Word* vectors, const Matrix& matrix, const T* begin, multi_index<2> corner,
                   multi_index<2> own) {
        using u32 = std::uint32_t;
        const u32 pitch = static_cast<u32>(matrix.stride) * size;
        const u32 span = (matrix.lines - 1) * pitch + u32(matrix.width) * size;
        const bool is_inside = own[0] < matrix.lines && own[1] < rest_of(matrix.width, corner[1]);
        const auto address = reinterpret_cast<std::uintptr_t>(begin);
        CK_TILE_UNROLL
        for (index_t i = 0; i < Lines; ++i) {
            const u32 line = u32(corner[0]) + i, skipped = line * pitch;
            vectors[i] = arch::checked_load<Word, cached, false>(
                reinterpret_cast<const void*>(address + (skipped + u32(corner[1]) * size)),
                line < u32(matrix.lines) ? span - skipped : 0, own[0] * pitch + own[1] * size,
                is_inside);
        }
    }

    /// Each line is tested on its own. On AMD the range check does that, since a negative offset
    /// wraps far past the end.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void by_lines(Word* vectors, const Matrix& matrix,
                                                             const T* begin, multi_index<2> first) {
        const auto pitch = static_cast<index_t>(matrix.stride) * size;
        const bool has_columns = first[1] < matrix.width;
        CK_TILE_UNROLL
        for (index_t i = 0; i < Lines; ++i) {
            const index_t line = clamp(first[0], -Lines, matrix.lines) + i;
            if constexpr (arch::has_checked_buffers) {
                vectors[i] = arch::checked_load<Word, cached, false>(
                    begin, (matrix.lines - 1) * pitch + matrix.width * size,
                    static_cast<std::uint32_t>(line) * pitch + first[1] * size, has_columns);
            } else {
                vectors[i] = read_if<Word>(
                    has_columns && is_below(line, matrix.lines),
                    bytes_of(begin) + (static_cast<std::uint32_t>(line) * pitch + first[1] * size));
            }
        }
    }

    /// An offset that wraps is one that is not read.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void
    by_offsets(Word* vectors, const Matrix& matrix, const T* begin, multi_index<2> first) {
        using u32 = std::uint32_t;
        const u32 pitch = static_cast<u32>(matrix.stride) * size;
        const u32 at = first[0] * pitch + static_cast<u32>(first[1]) * size;
        const index_t lines =
            rest_of(matrix.width, first[1]) > 0 ? rest_of(matrix.lines, first[0]) : 0;
        CK_TILE_UNROLL
        for (index_t i = 0; i < Lines; ++i) {
            vectors[i] = read_if<Word>(i < lines, bytes_of(begin) + (at + i * pitch));
        }
    }

    /// A thread's vectors that lie in the matrix.
    struct strip {
        const char* first;
        long_index_t pitch;
        index_t lines;
    };

    /// A vector that its line cuts short is loaded whole and then trimmed. Only one whose loads
    /// could pass an end of the whole batch goes an element at a time.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void
    by_pointers(Word* vectors, const Matrix& matrix, index_t batch, multi_index<2> first) {
        const index_t left = rest_of(matrix.width, first[1]),
                      lines = rest_of(matrix.lines, first[0]);
        constexpr bool joins = arch::needs_aligned_words;
        const long_index_t at = batch * matrix.batch_stride + first[0] * matrix.stride + first[1];
        // Joining takes so many instructions that the tests of the edges are worth skipping. A
        // product of 8-bit floats leaves no registers for a second path.
        if (joins && size > 1 && left >= 2 * vector && lines >= Lines && at >= vector) [[likely]] {
            return read<true>(vectors, {bytes_of(matrix.data + at), matrix.stride * size, Lines});
        }
        // NVIDIA would join the vectors of a thread that has none. On AMD this branch costs
        // registers.
        const index_t inside = left > 0 ? min(lines, Lines) : 0;
        if (joins && inside <= 0) {
            CK_TILE_UNROLL
            for (index_t i = 0; i < Lines; ++i) {
                vectors[i] = {};
            }
            return;
        }
        const strip from{bytes_of(matrix.data + at), matrix.stride * size, inside};
        // Joined loads reach one vector back from the first line's, and two on from the last's.
        // AMD's reach one on, and it has no registers to count the later batches.
        constexpr index_t reach = joins ? 2 * vector : vector;
        const auto after_last = [&] {
            return (joins ? (matrix.batches - 1 - batch) * matrix.batch_stride : 0) +
                   (lines - from.lines) * matrix.stride;
        };
        if (inside > 0 && ((joins && at < vector) || (left < reach && left + after_last() < reach)))
            [[unlikely]] {
            return gather(vectors, from, left);
        }
        read<false>(vectors, from);
        if (left < vector) [[unlikely]] {
            trim(vectors, left * size);
        }
    }

    /// NVIDIA joins a misaligned vector from the two aligned words that it overlaps. If the
    /// strip IsInterior, the word after each vector may be read whether it is needed or not.
    template <bool IsInterior>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void read(Word* vectors, const strip& from) {
        const auto each_line = [&](const auto& f) CK_TILE_FORCE_INLINE {
            const char* address = from.first;
            CK_TILE_UNROLL
            for (index_t i = 0; i < Lines; ++i, address += from.pitch) {
                f(i, i < from.lines, address);
            }
        };
        if constexpr (!arch::needs_aligned_words) {
            each_line([&](index_t i, bool is_inside, const char* address) CK_TILE_FORCE_INLINE {
                vectors[i] =
                    bit_cast<Word>(read_if<unaligned_word<Word, alignof(T)>>(is_inside, address));
            });
        } else {
            const bool is_skewed = skew_of(from.first) != 0 || from.pitch % 16 != 0;
            each_line([&](index_t i, bool is_inside, const char* address) CK_TILE_FORCE_INLINE {
                vectors[i] = read_if<Word>(is_inside, address - skew_of(address));
            });
            if (is_skewed) {
                Word high[Lines];
                each_line([&](index_t i, bool is_inside, const char* address) CK_TILE_FORCE_INLINE {
                    high[i] = read_if<Word>(is_inside && (IsInterior || skew_of(address) != 0),
                                            address - skew_of(address) + 16);
                });
                each_line([&](index_t i, bool, const char* address) CK_TILE_FORCE_INLINE {
                    vectors[i] = arch::join_words(vectors[i], high[i], skew_of(address));
                });
            }
        }
    }

    /// Zeroes all but the first `bytes` of each vector.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void trim(Word* vectors, index_t bytes) {
        CK_TILE_UNROLL
        for (index_t j = 0; j < 4; ++j) {
            const index_t kept = clamp(bytes - 4 * j, 0, 4);
            const std::uint32_t mask = kept == 4 ? UINT32_MAX : (1U << 8 * kept) - 1;
            CK_TILE_UNROLL
            for (index_t i = 0; i < Lines; ++i) {
                vectors[i].at[j] &= mask;
            }
        }
    }

    /// The vectors shift along, so that the loop need not be unrolled and they stay in registers.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void gather(Word* vectors, const strip& from,
                                                           index_t left) {
        Word shifted[Lines] = {};
        CK_TILE_NO_UNROLL
        for (index_t i = from.lines - 1; i >= 0; --i) {
            CK_TILE_UNROLL
            for (index_t j = Lines - 1; j > 0; --j) {
                shifted[j] = shifted[j - 1];
            }
            word<size> elements[vector];
            CK_TILE_UNROLL
            for (index_t j = 0; j < vector; ++j) {
                elements[j] = read_if<word<size>>(j < left, from.first + i * from.pitch + j * size);
            }
            __builtin_memcpy(shifted, elements, 16);
        }
        __builtin_memcpy(vectors, shifted, sizeof shifted);
    }

#if CK_TILE_BACKEND_EMULATOR
    /// The checker and the profile see what a window on the matrix would load.
    static void observe(const Matrix& matrix, index_t batch, multi_index<2> first, call_site site) {
        using Encoding = tile_encoding<tile_replicas<by::lane<get_warp_size()>>,
                                       tile_dim<by::step<Lines>>, tile_dim<by::step<vector>>>;
        constexpr auto bounds = Aligned ? bounds_check::trusted : bounds_check::per_element;
        const auto view = matrix.template view<bounds>(batch);
        using Plan = access_plan<Encoding, typename decltype(view)::TensorDesc, size>;
        emulator::observe_tile(emulator::access_kind::load, site, emulator::observed_view(view),
                               {Plan{}, table_of<Encoding>, first.data, -1}, 0, false, nullptr);
    }
#endif
};

} // namespace ck_tile::detail
