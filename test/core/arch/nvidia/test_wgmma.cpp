// wgmma, with its operands in each of the layouts that a matrix descriptor can name.
#include "core/arch/nvidia/fixture.hpp"

namespace ck_tile::test {
namespace {

using Wgmma = HopperTest;
constexpr int image_bytes = 46 * 1024, b_offset = 10 * 1024;

/// An operand in a picture of the LDS. Its 8-row atoms have rows of `swizzle` bytes, where 16 means
/// no swizzle. Gaps lie between the atoms, so that the two strides cannot be confused.
struct Placed {
    int swizzle, start;
    bool transposed;

    int atom() const { return 8 * swizzle; }
    /// The bytes between atoms, along k and along M or N.
    int k_stride() const { return atom(); }
    int row_stride() const { return (transposed || swizzle == 16 ? 3 : 1) * atom(); }

    template <typename T>
    void write(const SmallMatrix& x, std::vector<std::uint8_t>& image) const {
        for (std::size_t i = 0; i < x.values.size(); ++i) {
            const int row = i / x.width, k = i % x.width;
            const int line = transposed ? k : row, byte = (transposed ? row : k) * sizeof(T);
            const int address = start + line / 8 * (transposed ? k_stride() : row_stride()) +
                                byte / swizzle * (transposed ? row_stride() : k_stride()) +
                                line % 8 * swizzle + byte % swizzle;
            const T value = type_convert<T>(x.values[i]);
            std::memcpy(&image.at(address ^ address / 128 % (swizzle / 16) * 16), &value,
                        sizeof value);
        }
    }

    /// The descriptor, less the picture's own address.
    std::uint64_t descriptor() const {
        const bool leads_along_k = !transposed || swizzle == 16;
        const std::uint64_t leading = leads_along_k ? k_stride() : row_stride();
        const std::uint64_t stride = leads_along_k ? row_stride() : k_stride();
        const std::uint64_t mode = swizzle == 128 ? 1 : swizzle == 64 ? 2 : swizzle == 32 ? 3 : 0;
        return start / 16 | leading / 16 << 16 | stride / 16 << 32 | mode << 62;
    }
};

template <typename T, index_t N, bool ATransposed, bool BTransposed>
struct MultiplyImage {
    const std::uint8_t* image;
    const T* a_fragments; ///< Null if A is in LDS.
    std::uint64_t a, b;
    int adds;
    float* out;
    using Sum = detail::sum_of<T>;
    static constexpr index_t count = N / 2; ///< Of a thread's accumulators.

    CK_TILE_DEVICE void operator()() const {
        alignas(1024) __shared__ std::uint32_t lds[image_bytes / 4];
        const index_t thread = get_thread_id();
        for (index_t i = thread; i < image_bytes / 4; i += 128) {
            lds[i] = reinterpret_cast<const std::uint32_t*>(image)[i];
        }
        arch::show_lds_to_engines();
        block_sync_lds();
        const std::uint64_t base = (ptx::descriptor_address(lds) & 0x3FFFF) / 16;
        Sum d[count];
        CK_TILE_UNROLL
        for (index_t i = 0; i < count; ++i) {
            d[i] = static_cast<Sum>(thread * count + i);
        }
        if (a_fragments != nullptr) {
            detail::dwords<4> words;
            constexpr index_t per_thread = 16 / sizeof(T);
            __builtin_memcpy(&words, a_fragments + thread * per_thread, sizeof words);
            for (std::uint32_t& word : words.at) {
                arch::pin(word);
            }
            multiply(d, words, base + b);
        } else {
            multiply(d, base + a, base + b);
        }
        CK_TILE_UNROLL
        for (index_t i = 0; i < count; ++i) {
            out[thread * count + i] = static_cast<float>(d[i]);
        }
    }

    template <typename A>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void multiply(Sum (&d)[count], A rows,
                                                      std::uint64_t columns) const {
        const auto pin = [&] {
            CK_TILE_UNROLL
            for (index_t i = 0; i < count; ++i) {
                arch::pin(d[i]);
            }
        };
        pin();
        arch::wgmma_begin();
        arch::wgmma<T, N>::template start<ATransposed, BTransposed>(d, rows, columns, adds);
        arch::wgmma_commit();
        arch::wgmma_wait<0>();
        pin();
    }
};

/// `k_offset` moves both operands so many bytes along their rows.
template <typename T, index_t N, bool ATransposed = false, bool BTransposed = false>
void expect_wgmma(int swizzle, int adds, int k_offset = 0) {
    SCOPED_TRACE(testing::Message() << sizeof(T) << "-byte elements, N " << N << ", swizzle "
                                    << swizzle << ", transposed " << ATransposed << BTransposed);
    const SmallMatrix a(64, 32 / sizeof(T), 3), b(N, 32 / sizeof(T), 4);
    const Placed a_place{swizzle, k_offset, ATransposed};
    const Placed b_place{swizzle, b_offset + k_offset, BTransposed};
    std::vector<std::uint8_t> picture(image_bytes, 0xFF);
    a_place.write<T>(a, picture);
    b_place.write<T>(b, picture);
    const DeviceVector<std::uint8_t> image(picture);
    const DeviceVector<T> fragments(fragments_of<T>(a));
    for (T* const registers : {fragments.data(), static_cast<T*>(nullptr)}) {
        const DeviceVector<float> out(64 * N, 0);
        run_on_hopper<128>(MultiplyImage<T, N, ATransposed, BTransposed>{
            image.data(), registers, a_place.descriptor(), b_place.descriptor(), adds, out.data()});
        EXPECT_TRUE(out.read() == accumulators_of(a, b, adds)) << "A from " << registers;
    }
}

TEST_F(Wgmma, ReadsEverySwizzleEitherWayRound) {
    for (const int swizzle : {16, 32, 64, 128}) {
        expect_wgmma<fp16_t, 128, false, false>(swizzle, 1);
        expect_wgmma<fp16_t, 128, true, false>(swizzle, 0);
        expect_wgmma<bf16_t, 256, false, true>(swizzle, 1);
        expect_wgmma<bf16_t, 64, true, true>(swizzle, 1);
    }
}

TEST_F(Wgmma, MultipliesEightBitTypes) {
    for (const int swizzle : {16, 32, 64, 128}) {
        expect_wgmma<fp8_ocp_t, 64>(swizzle, 0);
        expect_wgmma<bf8_ocp_t, 128>(swizzle, 0);
        expect_wgmma<std::int8_t, 256>(swizzle, 1);
    }
}

TEST_F(Wgmma, SwizzlesTheAddressAfterAddingTheStart) {
    expect_wgmma<fp16_t, 128>(128, 1, 96);
    expect_wgmma<fp16_t, 128>(64, 1, 32);
}

/// Two groups on two accumulators, in a block whose warpgroups trade registers. Operands are ones.
struct TwoGroups {
    float* out;

    CK_TILE_DEVICE void operator()() const {
        alignas(1024) __shared__ fp16_t ones[64 * 64];
        for (index_t i = get_thread_id(); i < 64 * 64; i += 384) {
            ones[i] = type_convert<fp16_t>(1);
        }
        block_sync_lds();
        if (get_warp_id() >= 4) {
            decrease_register_budget<24>();
            return;
        }
        increase_register_budget<232>();
        arch::show_lds_to_engines();
        const std::uint64_t both = arch::wgmma_descriptor(ones, 16);
        float older[32] = {}, newer[32] = {};
        arch::wgmma_begin();
        arch::wgmma<fp16_t, 64>::start<0, 0>(older, both, both, 0);
        arch::wgmma<fp16_t, 64>::start<0, 0>(older, both + 2, both + 2, 1);
        arch::wgmma_commit();
        // ptxas 13.0 drops this wgmma if it has the same operands as the first.
        arch::wgmma<fp16_t, 64>::start<0, 0>(newer, both + 4, both + 4, 0);
        arch::wgmma_commit();
        arch::wgmma_wait<1>();
        arch::pin(older[5]);
        out[get_thread_id()] = older[5];
        arch::wgmma_wait<0>();
        arch::pin(newer[31]);
        out[128 + get_thread_id()] = newer[31];
    }
};

TEST_F(Wgmma, AWaitCoversAllButTheNewestGroups) {
    const DeviceVector<float> out(256, 0);
    run_on_hopper<384>(TwoGroups{out.data()});
    std::vector<float> expected(128, 32);
    expected.resize(256, 16);
    EXPECT_EQ(out.read(), expected);
}

} // namespace
} // namespace ck_tile::test
