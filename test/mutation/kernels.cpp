// Runs every kernel that synchronises, for test_mutation.py. It skips the statement that $SKIP
// names, and prints the names of those that it reaches.
#include "ck_tile/core/instrumentation/kernel_code.hpp"

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <set>
#include <string_view>

inline bool is_skipped(const char* place) {
    const ck_tile::detail::emulator::emulator_code holds_a_lock;
    static const std::string_view skipped = std::getenv("SKIP");
    static std::mutex mutex;
    static std::set<const void*> reached;
    const std::lock_guard lock(mutex);
    if (reached.insert(place).second) {
        std::puts(place);
    }
    return place == skipped;
}

#include "../block/reduce/row_kernel.hpp"
#include "../block/ring/ring_kernels.hpp"
#include "ck_tile/host/device_memory.hpp"
#include "ck_tile/ops/attention.hpp"
#include "ck_tile/ops/attention_backward.hpp"
#include "ck_tile/ops/attention_decode.hpp"
#include "ck_tile/ops/batched_transpose.hpp"
#include "ck_tile/ops/gemm.hpp"
#include "ck_tile/ops/moe.hpp"
#include "ck_tile/ops/permute.hpp"
#include "ck_tile/ops/softmax.hpp"
#include "copy/copy.hpp"
#include "tutorial/gemm.hpp"

#define main transpose_main
#include "tutorial/transpose.cpp"
#undef main

struct ReduceTwice {
    void operator()(float* y) const {
        const auto add = [](float a, float b) { return a + b; };
        for (int i = 0; i < 2; ++i) {
            y[threadIdx.x] = ck_tile::group_reduce(y[threadIdx.x], 0.0F, add, 128);
        }
        using namespace ck_tile;
        using Row =
            tile_layout<tile_dim<by::step<1>>,
                        tile_dim<by::warp<128 / get_warp_size()>, by::lane<get_warp_size()>>>;
        for (int i = 0; i < 2; ++i) {
            const auto tile =
                make_static_distributed_tensor<float>(Row{}, thread_buffer<float, 1>(i));
            reduce_tile<1>(tile, ReduceOp::Add{}, across_cluster{});
        }
    }
};

/// A block takes two tiles, and each goes round the ring.
template <typename T, ck_tile::index_t N>
void multiply_by_tma() {
    using namespace ck_tile;
    if constexpr (detail::arch::has_warpgroups) {
        const index_t batch = detail::arch::multiprocessors() + 1, k = 7 * 128 / sizeof(T);
        const DeviceMem operand(sizeof(T) * N * k), sums(sizeof(float) * batch * 16 * N);
        operand.SetZero();
        const gemm_matrix<const T> both{.data = static_cast<const T*>(operand.GetDeviceBuffer()),
                                        .batch_stride = 0};
        gemm_args<T, float> args{both, both, {static_cast<float*>(sums.GetDeviceBuffer())}, 16, N,
                                 k,    batch};
        args.b.layout = matrix_layout::column_major;
        gemm_with<GemmPipelineBulk<T, N>>(args);
    }
}

void multiply_with_block_scales(const float* in, float* out) {
    using namespace ck_tile;
    if constexpr (detail::arch::has_warpgroups) {
        const auto* const bytes = reinterpret_cast<const fp8_t*>(in);
        const gemm_args<fp8_t, float> args{
            {bytes}, {bytes, matrix_layout::column_major}, {out}, 8, 8, 128};
        gemm_with<GemmPipelineBulk<fp8_t, 64>>(args.with(gemm_block_scales{{in}, {in}}));
    }
}

/// Multiplies a tile that ordinary stores have filled.
struct MultiplyOnce {
    static constexpr ck_tile::index_t kBlockSize = 128;
    using Lds = ck_tile::lds_tile<ck_tile::fp16_t, 64, 64>;

    void operator()(ck_tile::index_t, const ck_tile::tile_source<Lds>& source,
                    const ck_tile::tile_sink<ck_tile::fp16_t>& sink) const {
        using namespace ck_tile;
        __shared__ Lds lds;
        staged_copy<tile_source<Lds>, kBlockSize> copy;
        copy.start(source, {0, 0});
        copy.finish(lds);
        block_sync_lds();
        using Multiply = DefaultBlockGemm<fp16_t, 64, 64, kBlockSize>;
        auto sums = Multiply::MakeCBlockTile();
        Multiply{}(sums, lds, lds);
        sink.store(sums, {0, 0});
    }
};

/// Rings with a schedule of their own, a barrier of the consumers, and an odd number of boxes.
void run_rings(const ck_tile::fp16_t* in, ck_tile::fp16_t* out) {
    using namespace ck_tile;
    const auto source = row_major_matrix(in, 8, 3 * 64);
    launch_ring(nullptr, test::CopyThroughRing<lds_tile<fp16_t, 64, 64>, 128>{source, out, 1, 3},
                1);
    launch_ring(nullptr, test::CopyThroughRing<lds_tile<fp16_t, 8, 64>, 128>{source, out, 1, 11},
                1);
    const test::TwoProducts<fp16_t, 64, 64, matrix_order::row_major, true> products{
        source, source, row_major_matrix(out, 8, 8), row_major_matrix(out + 64, 8, 8)};
    launch_main_loop(nullptr, products, test::TenTiles{});
    auto* const floats = reinterpret_cast<float*>(out);
    launch_main_loop(nullptr,
                     test::SumAndReadBack<>{source, row_major_matrix(floats, 128, 64),
                                            floats + 127 * 64, floats + 128 * 64, 0},
                     test::TenTiles{});
    launch_tiles<MultiplyOnce>(nullptr, 1, products.a, products.c);
    gemm_impl::TurnKernel<fp16_t>::launch(column_major_matrix(in, 128, 64),
                                          row_major_matrix(out, 128, 64), nullptr);
    const auto deep = row_major_matrix(in, 8, 10 * 64);
    launch_main_loop(nullptr,
                     test::ProductAndTranspose{deep, deep, row_major_matrix(out, 128, 64),
                                               row_major_matrix(out + 128 * 64, 64, 128)},
                     GemmTileScheduler(1, 128, 64, 128, 64, 10));
}

/// Groups along k that start and end inside a step.
void multiply_groups(const ck_tile::bf16_t* in, ck_tile::bf16_t* out) {
    using namespace ck_tile;
    const index_t ends[] = {20, 100};
    const DeviceMem on_device(sizeof ends);
    on_device.ToDevice(ends);
    const gemm_args<bf16_t> args{{in}, {in}, {out}, 128, 64, 128, 2};
    using Pipeline = std::conditional_t<target::has_warpgroups, GemmPipelineBulk<bf16_t, 64>,
                                        GemmPipelinePrefetch<bf16_t, true>>;
    gemm_with<Pipeline>(
        args.with(gemm_groups{static_cast<index_t*>(on_device.GetDeviceBuffer()), group_cut::k}));
}

/// Each block takes several tiles, whose steps go round both of its rings.
void attend() {
    using namespace ck_tile;
    const index_t heads = 3 * multiprocessor_count(), rows = 512;
    const DeviceMem in(sizeof(bf16_t) * rows * 8), out(sizeof(bf16_t) * heads * 8);
    in.SetZero();
    const attention_tensor<const bf16_t> same{static_cast<bf16_t*>(in.GetDeviceBuffer()), 0, 8, 0};
    attention_args<bf16_t> args{
        same, same, same, {static_cast<bf16_t*>(out.GetDeviceBuffer())}, 1, heads, 1, rows, 8};
    attention_up_to<64>(args);
#if CK_TILE_EMULATED_SM == 90
    args.heads = 1;
    attention_up_to<256>(args); // Its queries have a single stage.
#endif
}

/// A block takes several tiles of several steps. The long keys have their dQ added atomically.
void differentiate() {
    using namespace ck_tile;
    for (const index_t keys : {640, 4096}) {
        const index_t heads = keys == 640 ? multiprocessor_count() : 1, queries = 640,
                      each = heads * keys * 8;
        const DeviceMem in(sizeof(float) * each), out(sizeof(bf16_t) * 3 * each);
        in.SetZero();
        auto* const zeros = static_cast<bf16_t*>(in.GetDeviceBuffer());
        auto* const to = static_cast<bf16_t*>(out.GetDeviceBuffer());
        attention_args<bf16_t> args{{zeros}, {zeros}, {zeros}, {zeros}, 1, heads, queries, keys, 8};
        args.lse = static_cast<float*>(in.GetDeviceBuffer());
        const attention_gradients<bf16_t> gradients{{zeros}, {to}, {to + each}, {to + 2 * each}};
        const DeviceMem scratch(attention_backward_workspace_bytes(args, gradients));
        attention_backward_up_to<64>(args, gradients, nullptr,
                                     {scratch.GetDeviceBuffer(), scratch.GetBufferSize()});
    }
}

/// The first block takes a sequence with no keys, and then a part of one with many.
void decode() {
    using namespace ck_tile;
    const index_t keys = 1500, queries = 40, lengths[] = {0, keys};
    const DeviceMem in(sizeof(bf16_t) * keys * 8), out(sizeof(bf16_t) * 2 * queries * 8);
    const DeviceMem counts(sizeof lengths);
    in.SetValue(bf16_t{1});
    counts.ToDevice(lengths);
    const attention_tensor<const bf16_t> same{static_cast<bf16_t*>(in.GetDeviceBuffer()), 0, 8, 0};
    attention_args<bf16_t> args{
        same, same, same, {static_cast<bf16_t*>(out.GetDeviceBuffer())}, 2, 1, queries, keys, 8};
    args.key_counts = static_cast<index_t*>(counts.GetDeviceBuffer());
    const DeviceMem scratch(attention_decode_workspace_bytes(args, {}));
    attention_decode_up_to<64>(args, {}, nullptr,
                               {scratch.GetDeviceBuffer(), scratch.GetBufferSize()});
}

/// Every warp has some of the choices.
void sort_choices() {
    using namespace ck_tile;
    const index_t tokens = 4096;
    const DeviceMem memory(sizeof(index_t) * (3 * tokens + 1));
    memory.SetZero();
    auto* const ids = static_cast<index_t*>(memory.GetDeviceBuffer());
    index_t *const ends = ids + tokens, *const rows = ends + 1;
    moe_sort({ids, tokens, 1, 1, ends, rows, rows + tokens});
}

int main() {
    using namespace ck_tile;
    constexpr index_t side = 128;
    HostTensor<float> values({side, side});
    for (index_t i = 0; i < side * side; ++i) {
        values.mData[i] = static_cast<float>(i);
    }
    const DeviceMem input(values), output(values);
    const auto* x = static_cast<const float*>(input.GetDeviceBuffer());
    auto* y = static_cast<float*>(output.GetDeviceBuffer());
    example::async_copy(x, y, side * side, nullptr);
    using Layout =
        tile_layout<tile_dim<by::lane<2>>, tile_dim<by::warp<2>, by::lane<get_warp_size() / 2>>>;
    launch_kernel(stream_config{},
                  make_kernel(test::ReduceRows<Layout>{}, 1, 2 * get_warp_size(), 0, x, y));
    launch_kernel(stream_config{}, make_kernel(ReduceTwice{}, 1, 128, 0, y));
    softmax(x, y, 300, 49);
    batched_transpose(x, y, 1, side, side);
    permute(x, y, {31, 3, 61}, {2, 1, 0});
    batched_transpose(x, y, 1, side - 1, side - 3);
    tutorial::transpose<tutorial::Transpose<33, true>>(x, y, side, side);

    const auto* halves = reinterpret_cast<const bf16_t*>(x);
    auto* products = reinterpret_cast<bf16_t*>(y);
    tutorial::multiply(halves, halves, products, side, side, side);
    gemm_with<GemmPipelinePrefetch<bf16_t, true>>(
        gemm_args<bf16_t>{{halves}, {halves}, {products}, side, side, side});
    multiply_groups(halves, products);
    multiply_by_tma<bf16_t, 128>();
    multiply_by_tma<fp8_t, 128>();
    multiply_with_block_scales(x, y);
    run_rings(reinterpret_cast<const fp16_t*>(x), reinterpret_cast<fp16_t*>(y));
    attend();
    differentiate();
    decode();
    sort_choices();
}
