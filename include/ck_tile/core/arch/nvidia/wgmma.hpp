// Hopper's asynchronous matrix instruction and what goes with it, one wrapper each.
// emulator/nvidia/wgmma.hpp has the same functions.
#pragma once

#include "ck_tile/core/arch/arch.hpp"
#include "ck_tile/core/arch/nvidia/ptx.hpp"
#include "ck_tile/core/arch/nvidia/wgmma_widths.hpp"
#include "ck_tile/core/numeric/sum_of.hpp"
#include "ck_tile/core/numeric/type_convert.hpp"

namespace ck_tile::detail::ptx {

/// The LDS address from which a matrix descriptor is made.
CK_TILE_DEVICE std::uint32_t descriptor_address([[maybe_unused]] const void* pointer) {
#if CK_TILE_DETAIL_SM90A
    return lds_address(pointer);
#else
    return 0;
#endif
}

/// Not volatile, so that it is hoisted out of loops.
CK_TILE_DEVICE std::uint32_t assume_uniform(std::uint32_t value) {
#if CK_TILE_DETAIL_SM90A
    asm("shfl.sync.idx.b32 %0, %0, 0, 31, -1;" : "+r"(value));
#endif
    return value;
}
CK_TILE_DEVICE bool elect() {
    std::uint32_t is_elected = 0;
    CK_TILE_DETAIL_PTX90(
        "{ .reg .pred p; elect.sync _|p, -1; selp.b32 %0, 1, 0, p; }" : "=r"(is_elected));
    return is_elected != 0;
}

CK_TILE_DEVICE void wgmma_fence(call_site) {
    CK_TILE_DETAIL_PTX90("wgmma.fence.sync.aligned;" :: : "memory");
}
CK_TILE_DEVICE void wgmma_commit_group(call_site) {
    CK_TILE_DETAIL_PTX90("wgmma.commit_group.sync.aligned;" :: : "memory");
}
template <index_t Pending>
CK_TILE_DEVICE void wgmma_wait_group(call_site) {
    CK_TILE_DETAIL_PTX90("wgmma.wait_group.sync.aligned %0;" : : "n"(Pending) : "memory");
}

/// Keeps the compiler from moving a use of x across the statements above.
CK_TILE_DEVICE void pin([[maybe_unused]] float& x) {
    CK_TILE_DETAIL_PTX90("" : "+f"(x) : : "memory");
}
template <typename Word>
    requires(std::is_integral_v<Word> && sizeof(Word) == 4)
CK_TILE_DEVICE void pin([[maybe_unused]] Word& x) {
    CK_TILE_DETAIL_PTX90("" : "+r"(x) : : "memory");
}

CK_TILE_DEVICE void fence_proxy_async() {
    CK_TILE_DETAIL_PTX90("fence.proxy.async.shared::cta;" :: : "memory");
}

template <index_t Registers>
CK_TILE_DEVICE void setmaxnreg_dec() {
    CK_TILE_DETAIL_PTX90("setmaxnreg.dec.sync.aligned.u32 %0;" : : "n"(Registers));
}
template <index_t Registers>
CK_TILE_DEVICE void setmaxnreg_inc() {
    CK_TILE_DETAIL_PTX90("setmaxnreg.inc.sync.aligned.u32 %0;" : : "n"(Registers));
}

template <typename T>
struct wgmma_types;
template <>
struct wgmma_types<fp16_t> {
    static constexpr char text[] = "k16.f32.f16.f16";
};
template <>
struct wgmma_types<bf16_t> {
    static constexpr char text[] = "k16.f32.bf16.bf16";
};
template <>
struct wgmma_types<fp8_ocp_t> {
    static constexpr char text[] = "k32.f32.e4m3.e4m3";
};
template <>
struct wgmma_types<bf8_ocp_t> {
    static constexpr char text[] = "k32.f32.e5m2.e5m2";
};
template <>
struct wgmma_types<std::int8_t> {
    static constexpr char text[] = "k32.s32.s8.s8";
};

/// The instruction's last operands, which say of each 16-bit matrix in LDS if it is transposed.
template <char... Text>
struct wgmma_flags {
    static constexpr char text[] = {Text..., 0};
};

/// Its `start` begins d (64 x N) = a * b, or += if `adds`, over 32 bytes of k. N is a multiple of 8
/// up to 256, and for int8 8, 16 or a multiple of 32. b is a descriptor, and a is one or four
/// registers. An operand that is Transposed has its rows along k.
template <typename T, index_t N>
struct wgmma {
    template <int ATransposed, int BTransposed, typename A>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void
    start([[maybe_unused]] sum_of<T>* d, [[maybe_unused]] A a, [[maybe_unused]] std::uint64_t b,
          [[maybe_unused]] int adds, call_site = here()) {
#if CK_TILE_DETAIL_SM90A
        using Flags = std::conditional_t<
            sizeof(T) == 1, wgmma_flags<' '>,
            std::conditional_t<std::is_same_v<A, dwords<4>>, wgmma_flags<',', '0' + BTransposed>,
                               wgmma_flags<',', '0' + ATransposed, ',', '0' + BTransposed>>>;
        wgmma_of_width<sum_of<T>, N>::template start<wgmma_types<T>, Flags>(d, a, b, adds);
#else
        lacks_instruction();
#endif
    }
};

} // namespace ck_tile::detail::ptx
