// CK Tile's plain epilogue, which its attention and norms end with.
#pragma once

#include "ck_tile/core.hpp"

namespace ck_tile {

template <typename Acc, typename Out, bool PadM, bool PadN, bool RawStore = true>
struct Default2DEpilogueProblem {
    using AccDataType = remove_cvref_t<Acc>;
    using ODataType = remove_cvref_t<Out>;
    static constexpr bool kPadM = PadM, kPadN = PadN, UseRawStore = RawStore;
};

template <typename Problem_, typename Policy = void>
struct Default2DEpilogue {
    using Problem = remove_cvref_t<Problem_>;
    using AccDataType = typename Problem::AccDataType;
    using ODataType = typename Problem::ODataType;
    static constexpr bool kPadM = Problem::kPadM, kPadN = Problem::kPadN;
    static constexpr bool UseRawStore = Problem::UseRawStore;

    CK_TILE_HOST_DEVICE static constexpr index_t GetSmemSize() { return 0; }

    /// Casts the tile to ODataType and stores it. With an Op other than `set`, it combines the tile
    /// with memory by the view's operation instead.
    template <typename Window, typename Tile, memory_operation_enum Op = memory_operation_enum::set>
    CK_TILE_DEVICE void operator()(Window& window, const Tile& tile, void* = nullptr) const {
        if constexpr (Op == memory_operation_enum::set) {
            store_tile(window, cast_tile<ODataType>(tile));
        } else {
            update_tile(window, cast_tile<ODataType>(tile));
        }
        if constexpr (UseRawStore && (kPadM || kPadN)) {
            buffer_store_fence();
        }
    }
};

} // namespace ck_tile
