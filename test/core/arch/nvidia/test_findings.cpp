// The checker on single instructions. Each kernel runs with its mistake and without it.
#include "ck_tile/core/config.hpp"

#if CK_TILE_BACKEND_EMULATOR

#include "core/arch/nvidia/findings.hpp"

namespace ck_tile::test {
namespace {

using Sums = static_distributed_tensor<
    float, tile_layout<tile_dim<by::warp<4>, by::lane<32>>, tile_dim<by::step<32>>>>;
using Wgmma64 = arch::wgmma<fp16_t, 64>;

/// Calls body(errs) as a kernel, first without its mistake. Returns the report of the second run.
template <index_t Threads = 128, typename Body>
std::string report_of_mistake(Body body) {
    EXPECT_EQ(report_of<Threads>([&] { body(false); }), "");
    return report_of<Threads>([&] { body(true); });
}

/// Fills an operand with ones, and returns its descriptor.
std::uint64_t operand_of_ones(bool fences = true) {
    alignas(1024) __shared__ fp16_t ones[128 * 64];
    using Layout = tile_layout<tile_dim<by::step<64>, by::warp<4>, by::lane<32>>>;
    auto tile = make_static_distributed_tensor<fp16_t>(Layout{});
    set_tile(tile, fp16_t{1});
    const auto view =
        make_naive_tensor_view_packed<address_space_enum::lds>(ones, Layout::get_lengths());
    store_tile(make_tile_window(view, Layout::get_lengths(), {0}), tile);
    if (fences) {
        arch::show_lds_to_engines();
    }
    block_sync_lds();
    return arch::wgmma_descriptor(ones, 16);
}

void start_group(float* sums, std::uint64_t ones) {
    arch::wgmma_begin();
    Wgmma64::start<0, 0>(sums, ones, ones, 1);
    arch::wgmma_commit();
}

TEST(WgmmaFindings, ATileIsUsedBeforeItsWait) {
    const DeviceVector<float> out(128 * 32, 0);
    const auto use_early = [&](auto use) {
        return report_of_mistake([&](bool errs) {
            Sums sums{};
            start_group(sums.get_thread_buffer().data, operand_of_ones());
            errs ? arch::wgmma_wait<1>() : arch::wgmma_wait<0>();
            use(sums);
            arch::wgmma_wait<0>();
        });
    };
    const auto store = [&](const Sums& sums) {
        const auto view = make_naive_tensor_view_packed<address_space_enum::global>(
            out.data(), Sums::get_lengths());
        store_tile(make_tile_window(view, Sums::get_lengths(), {0, 0}), sums);
    };
    const char* const finding = "accumulator used before its wait";
    EXPECT_TRUE(names(use_early(store), finding, {"store_tile", "::start"}));
    EXPECT_EQ(out.read()[5], 16);
    EXPECT_TRUE(
        names(use_early([](const Sums& sums) { cast_tile<fp16_t>(sums); }), finding, {"::start"}));
    EXPECT_TRUE(
        names(use_early([](Sums& sums) { sweep_tile(sums, [&](auto i) { sums(i) *= 2; }); }),
              finding, {"::start"}));
}

TEST(WgmmaFindings, AnArrayIsUsedBeforeItsWait) {
    const DeviceVector<float> out(128, 0);
    const auto read_early = [&](bool errs) {
        float sums[32] = {};
        start_group(sums, operand_of_ones());
        errs ? arch::wgmma_wait<1>() : arch::wgmma_wait<0>();
        const float twice = 2 * sums[7];
        arch::wgmma_wait<0>();
        out.data()[get_thread_id()] = twice;
    };
    const char* const read = detail::emulator::watches_pointers ? "sums[7]" : "::start";
    EXPECT_TRUE(names(report_of_mistake(read_early), "accumulator used before its wait",
                      {"::start", read}));

    const auto write_early = [](bool errs) {
        float sums[32] = {};
        start_group(sums, operand_of_ones());
        errs ? arch::wgmma_wait<1>() : arch::wgmma_wait<0>();
        sums[7] = 1;
        arch::wgmma_wait<0>();
    };
    EXPECT_TRUE(names(report_of_mistake(write_early), "before its wait", {"::start"}));
}

TEST(WgmmaFindings, WithoutTheCheckerAnEarlyReadGivesNan) {
    const ScopedVariable unchecked("CK_TILE_CHECK", "0");
    const DeviceVector<float> out(2, 0);
    run_on_hopper<128>([&] {
        float sums[32] = {};
        start_group(sums, operand_of_ones());
        const float early = sums[0];
        arch::wgmma_wait<0>();
        out.data()[0] = early;
        out.data()[1] = sums[0];
    });
    EXPECT_TRUE(isnan(out.read()[0]));
    EXPECT_EQ(out.read()[1], 16);
}

TEST(WgmmaFindings, AMissingFence) {
    const auto first = [](bool errs) {
        const std::uint64_t ones = operand_of_ones();
        float sums[32] = {};
        if (!errs) {
            arch::wgmma_begin();
        }
        Wgmma64::start<0, 0>(sums, ones, ones, 1);
        arch::wgmma_commit();
        arch::wgmma_wait<0>();
    };
    EXPECT_TRUE(names(report_of_mistake(first), "missing wgmma fence", {"::start"}));

    // A wgmma of the same shape needs no fence, unless a thread has written its registers.
    const auto later = [](bool errs) {
        const std::uint64_t ones = operand_of_ones();
        float sums[32] = {};
        start_group(sums, ones);
        arch::wgmma_wait<0>();
        if (errs) {
            sums[3] *= 2;
        }
        Wgmma64::start<0, 0>(sums, ones + 2, ones, 1);
        arch::wgmma_commit();
        arch::wgmma_wait<0>();
    };
    EXPECT_TRUE(names(report_of_mistake(later), "missing wgmma fence", {"ones + 2"}));

    const auto wider = [](bool errs) {
        const std::uint64_t ones = operand_of_ones();
        float sums[64] = {};
        start_group(sums, ones);
        arch::wgmma_wait<0>();
        if (!errs) {
            arch::wgmma_begin();
        }
        arch::wgmma<fp16_t, 128>::start<0, 0>(sums, ones, ones, 1);
        arch::wgmma_commit();
        arch::wgmma_wait<0>();
    };
    EXPECT_TRUE(names(report_of_mistake(wider), "missing wgmma fence", {"128>::start"}));
}

TEST(WgmmaFindings, AMissingCommitOrWait) {
    const auto uncommitted = [](bool errs) {
        const std::uint64_t ones = operand_of_ones();
        float sums[32] = {};
        arch::wgmma_begin();
        Wgmma64::start<0, 0>(sums, ones, ones, 1);
        arch::wgmma_wait<0>();
        if (!errs) {
            arch::wgmma_commit();
            arch::wgmma_wait<0>();
        }
    };
    EXPECT_TRUE(
        names(report_of_mistake(uncommitted), "missing wgmma commit", {"::start", "wgmma_wait"}));

    const auto unawaited = [](bool errs) {
        float sums[32] = {};
        start_group(sums, operand_of_ones());
        errs ? arch::wgmma_wait<1>() : arch::wgmma_wait<0>();
    };
    EXPECT_TRUE(names(report_of_mistake(unawaited), "missing wgmma wait", {"::start"}));
}

TEST(WgmmaFindings, AMissingProxyFence) {
    // The readers may make the fence too, after the barrier.
    const auto unfenced = [](bool errs) {
        const std::uint64_t ones = operand_of_ones(false);
        if (!errs) {
            arch::show_lds_to_engines();
        }
        float sums[32] = {};
        start_group(sums, ones);
        arch::wgmma_wait<0>();
    };
    EXPECT_TRUE(
        names(report_of_mistake(unfenced), "missing proxy fence", {"::start", "store_tile"}));
}

TEST(WgmmaFindings, AnOperandRunsPastItsArray) {
    const auto overruns = [](bool errs) {
        float sums[32] = {};
        start_group(sums, operand_of_ones() + (errs ? 72 : 64) * 128 / 16);
        arch::wgmma_wait<0>();
    };
    EXPECT_TRUE(names(report_of_mistake(overruns), "LDS access out of bounds", {"::start"}));
}

TEST(MatrixFindings, SomeLanesOrWarpsMissAnInstruction) {
    const auto multiply_if = [](auto takes_part) {
        return report_of_mistake([=](bool errs) {
            const std::uint64_t ones = operand_of_ones();
            float sums[32] = {};
            arch::wgmma_begin();
            if (!errs || takes_part()) {
                Wgmma64::start<0, 0>(sums, ones, ones, 1);
            }
            arch::wgmma_commit();
            arch::wgmma_wait<0>();
        });
    };
    EXPECT_TRUE(names(multiply_if([] { return get_lane_id() != 9; }), "all 32 lanes", {}));
    EXPECT_TRUE(names(multiply_if([] { return get_warp_id() != 2; }),
                      "only 3 of its warpgroup's 4 warps", {"::start"}));

    const auto own_rows = [](bool errs) {
        float sums[32] = {};
        start_group(sums, operand_of_ones() + (errs ? get_warp_id() * 128 : 0));
        arch::wgmma_wait<0>();
    };
    EXPECT_TRUE(names(report_of_mistake(own_rows), "different descriptors", {"::start"}));

    const auto by_half = [](bool errs) {
        float sums[4] = {};
        const std::uint32_t zeros[4] = {};
        if (!errs || get_lane_id() < 16) {
            ptx::mma<bf16_t>(sums, zeros, zeros, detail::here());
        }
    };
    EXPECT_TRUE(names(report_of_mistake(by_half), "all 32 lanes", {"ptx::mma"}));
}

using Box = tile_layout<tile_dim<by::lane<8>>, tile_dim<by::lane<4>, by::step<8>>>;

void fill_box(int* box, int value) {
    auto tile = make_static_distributed_tensor<int>(Box{});
    set_tile(tile, value);
    const auto view =
        make_naive_tensor_view_packed<address_space_enum::lds>(box, Box::get_lengths());
    store_tile(make_tile_window(view, Box::get_lengths(), {0, 0}), tile);
}

TEST(MatrixFindings, LdmatrixIsChecked) {
    const auto load_row = [](bool has_barrier, index_t skew) {
        return report_of<64>([=] {
            alignas(16) __shared__ int rows[8 * 32 + 2];
            if (get_warp_id() == 0) {
                fill_box(rows, 1);
            }
            if (has_barrier) {
                block_sync_lds();
            }
            ptx::ldmatrix<false>(rows + 8 * get_lane_id() + skew, detail::here());
        });
    };
    EXPECT_EQ(load_row(true, 4), "");
    EXPECT_TRUE(names(load_row(false, 0), "race: no barrier", {"ldmatrix", "store_tile"}));
    EXPECT_TRUE(names(load_row(true, 2), "misaligned address", {"ldmatrix"}));
    EXPECT_TRUE(names(load_row(true, 8), "LDS access out of bounds", {"ldmatrix"}));
}

TEST(MatrixFindings, StmatrixIsChecked) {
    const auto store_row = [](index_t distance, index_t skew) {
        return report_of<64>([=] {
            alignas(16) __shared__ int rows[4 * 64 + 2];
            const detail::dwords<4> words{{threadIdx.x, 1, 2, 3}};
            int* const row = rows + get_warp_id() * distance + 4 * get_lane_id() + skew;
            ptx::stmatrix(row, words, detail::here());
        });
    };
    EXPECT_EQ(store_row(128, 0), "");
    EXPECT_TRUE(names(store_row(0, 0), "write-write race", {"stmatrix"}));
    EXPECT_TRUE(names(store_row(128, 2), "misaligned address", {"stmatrix"}));
    EXPECT_TRUE(names(store_row(128, 4), "LDS access out of bounds", {"stmatrix"}));
}

/// A warp stores three boxes through two places in LDS.
struct StoreThreeBoxes {
    arch::tensor_map map;
    bool fences = true, waits_to_reuse = true, waits_at_the_end = true;

    void operator()() const {
        alignas(1024) __shared__ int boxes[2][8 * 32];
        for (index_t i = 0; i < 3; ++i) {
            waits_to_reuse ? arch::wait_for_stored_boxes<1>() : arch::wait_for_stored_boxes<2>();
            sync_warp();
            fill_box(boxes[i % 2], i + 1);
            if (fences) {
                arch::show_lds_to_engines();
            }
            sync_warp();
            if (get_lane_id() == 0) {
                arch::store_box(map, {0, 8 * i, 0}, boxes[i % 2]);
            }
        }
        waits_at_the_end ? arch::wait_for_stored_boxes<0>() : arch::wait_for_stored_boxes<1>();
    }
};

TEST(TmaFindings, AStoreNeedsItsFenceAndItsWaits) {
    const DeviceVector<int> out(24 * 32, 0);
    const auto map = arch::make_tensor_map(out.data(), 4, {32, 24, 1}, {128, 128}, 8);
    EXPECT_EQ(report_of<32>(StoreThreeBoxes{map}), "");
    EXPECT_EQ(out.read(), tabulate(24 * 32, [](int i) { return i / 256 + 1; }));
    EXPECT_TRUE(names(report_of<32>(StoreThreeBoxes{.map = map, .fences = false}),
                      "missing proxy fence", {"store_box", "store_tile"}));
    EXPECT_TRUE(names(report_of<32>(StoreThreeBoxes{.map = map, .waits_to_reuse = false}),
                      "box is reused before its wait", {"store_box", "store_tile"}));
    EXPECT_TRUE(names(report_of<32>(StoreThreeBoxes{.map = map, .waits_at_the_end = false}),
                      "the block ends", {"store_box"}));
}

TEST(TmaFindings, AMapOrABoxIsOutOfPlace) {
    const DeviceVector<int> out(23 * 32, 0);
    const auto too_long = arch::make_tensor_map(out.data(), 4, {32, 24, 1}, {128, 128}, 8);
    EXPECT_TRUE(names(report_of<32>(StoreThreeBoxes{too_long}), "global access out of bounds",
                      {"store_box"}));
    EXPECT_TRUE(
        names(report_of<32>(StoreThreeBoxes{}), "make_tensor_map did not make", {"store_box"}));

    const auto load = [&](index_t column, index_t skew, bool to_pair) {
        return report_of<32>([&] {
            alignas(1024) __shared__ int box[9 * 32];
            __shared__ arch::mbarrier full;
            if (get_lane_id() == 0) {
                full.init(1);
                arch::load_box(box + skew, too_long, {column, 0, 0}, full, to_pair);
                full.arrive_expecting(1024);
                full.wait(0);
            }
        });
    };
    EXPECT_EQ(load(4, 32, false), "");
    EXPECT_TRUE(names(load(2, 0, false), "misaligned address", {"load_box"}));
    EXPECT_TRUE(names(load(0, 16, false), "misaligned address", {"load_box"}));
    EXPECT_TRUE(names(load(0, 64, false), "LDS access out of bounds", {"load_box"}));
    EXPECT_TRUE(names(load(0, 0, true), "a cluster of one block", {"load_box"}));
}

/// Warp 0 ends two phases, and warp 1 waits for one of them. A barrier may follow the first.
std::string report_of_bystander(index_t phase, bool is_ordered) {
    return report_of<64>([=] {
        __shared__ arch::mbarrier counter;
        if (get_thread_id() == 0) {
            counter.init(1);
        }
        block_sync_lds();
        for (index_t i = 0; i < 2; ++i) {
            if (get_thread_id() == 0) {
                counter.arrive_at(0);
                counter.wait(i);
            } else if (get_thread_id() == 32 && i == phase) {
                counter.wait(phase);
            }
            if (is_ordered) {
                block_sync_lds();
            }
        }
    });
}

TEST(MbarrierFindings, AWaitMustLieBetweenThePhasesAroundIt) {
    for (const index_t phase : {0, 1}) {
        EXPECT_EQ(report_of_bystander(phase, true), "");
        EXPECT_TRUE(
            names(report_of_bystander(phase, false), "wait on the wrong phase", {"wait(phase)"}));
    }
}

TEST(MbarrierFindings, AWaitThatHappensToPassInTimeIsFoundToo) {
    const auto waits_first = [](bool errs) {
        __shared__ arch::mbarrier counter;
        if (get_thread_id() == 0) {
            counter.init(1);
        }
        block_sync_lds();
        if (get_thread_id() == 0) {
            counter.wait(1);
        }
        if (!errs) {
            block_sync_lds();
        }
        if (get_thread_id() == 32) {
            counter.arrive_at(0);
            counter.wait(0);
        }
    };
    EXPECT_TRUE(names(report_of_mistake<64>(waits_first), "wait on the wrong phase",
                      {"wait(1)", "arrive_at"}));
}

TEST(PtxFindings, AMisalignedVectorFaults) {
    const DeviceVector<int> x(8, 0);
    const auto loads = [&](bool errs) {
        ptx::ld<detail::dwords<4>, ptx::cache_policy::normal>(x.data() + (errs ? 2 : 4));
    };
    EXPECT_TRUE(
        names(report_of_mistake<32>(loads), "a load lies 8 bytes past a multiple of 16", {}));
}

TEST(PtxFindings, StaticLdsIsLimitedTo48KiB) {
    const auto declares = [](bool errs) {
        alignas(16) __shared__ int most[48 * 256], more[8 * 32];
        if (get_warp_id() == 0) {
            fill_box(most, 1);
            fill_box(errs ? more : most, 1);
        }
    };
    EXPECT_TRUE(names(report_of_mistake(declares), "sm_90a has room for 49152", {}));
}

} // namespace
} // namespace ck_tile::test

#endif
