// The checker on a ring of stages that TMA fills and wgmma reads, with one mistake at a time.
#include "ck_tile/core/config.hpp"

#if CK_TILE_BACKEND_EMULATOR

#include "ck_tile/block/run/ragged_run.hpp"
#include "core/arch/nvidia/findings.hpp"

namespace ck_tile::test {
namespace {

enum class slip {
    none,
    releases_early,
    never_waits_for_empty,
    never_waits_for_full,
    consumer_flips_parity,
    consumer_keeps_parity,
    producer_flips_parity,
    producer_keeps_parity,
    expects_too_much,
    expects_too_little,
    counts_too_few_arrivals,
    loads_past_the_end,
    skips_init,
    skips_barrier_after_init,
    relaxes_barrier_after_init,
    overwrites_mbarrier,
    skips_commit,
    clears_the_next_stage,
};

struct Ring {
    static constexpr index_t stages = 2, steps = 6, stage_bytes = 64 * 128;
    arch::tensor_map map;
    slip made;
    bool producer_runs_first, reads_with_wgmma;
    float* out;

    struct Lds {
        alignas(1024) fp16_t stage[stages][stage_bytes / 2];
        arch::mbarrier full[stages], empty[stages];
    };

    void operator()() const {
        __shared__ Lds lds;
        if (get_thread_id() < (made == slip::skips_init ? 1 : stages)) {
            lds.full[get_thread_id()].init(1);
            lds.empty[get_thread_id()].init(made == slip::counts_too_few_arrivals ? 3 : 4);
        }
        if (made == slip::overwrites_mbarrier && get_thread_id() == 1) {
            lds.full[1].state = 0;
        }
        if (made == slip::relaxes_barrier_after_init) {
            cluster_sync_relaxed();
        } else if (made != slip::skips_barrier_after_init) {
            cluster_sync();
        }
        if ((get_warp_id() < 4) != producer_runs_first) {
            consume(lds);
        } else if (get_thread_id() % 128 == 0) {
            produce(lds);
        }
    }

    void produce(Lds& lds) const {
        for (index_t step = 0; step < steps + (made == slip::loads_past_the_end ? 1 : 0); ++step) {
            const index_t i = step % stages, phase = step / stages;
            const index_t parity = made == slip::producer_keeps_parity   ? 1
                                   : made == slip::producer_flips_parity ? phase % 2
                                                                         : 1 - phase % 2;
            if (made != slip::never_waits_for_empty) {
                lds.empty[i].wait(parity);
            }
            const index_t extra = made == slip::expects_too_much     ? 128
                                  : made == slip::expects_too_little ? -stage_bytes / 2
                                                                     : 0;
            lds.full[i].arrive_expecting(stage_bytes + extra);
            for (const index_t half : {0, 1}) {
                const arch::box_origin at{step * 64, half * 32, 0};
                arch::load_box(lds.stage[i] + half * 32 * 64, map, at, lds.full[i], false);
            }
        }
    }

    void consume(Lds& lds) const {
        const auto release = [&](index_t i) {
            sync_warp();
            if (get_lane_id() == 0) {
                lds.empty[i].arrive_at(0);
            }
        };
        float sums[32] = {};
        for (index_t step = 0; step < steps; ++step) {
            const index_t i = step % stages, phase = step / stages;
            const index_t parity = made == slip::consumer_keeps_parity   ? 0
                                   : made == slip::consumer_flips_parity ? 1 - phase % 2
                                                                         : phase % 2;
            if (made != slip::never_waits_for_full) {
                lds.full[i].wait(parity);
            }
            if (made == slip::clears_the_next_stage && step == 0 && get_thread_id() % 128 == 0) {
                lds_run<fp16_t>(lds.stage[1], 1).set(0, fp16_t{0});
            }
            if (made == slip::releases_early) {
                release(i);
            }
            reads_with_wgmma ? multiply(sums, lds.stage[i]) : add_row(sums, lds.stage[i]);
            if (made != slip::releases_early) {
                release(i);
            }
        }
        out[get_thread_id() % 128] = sums[0];
    }

    void multiply(float* sums, const fp16_t* stage) const {
        const std::uint64_t both = arch::wgmma_descriptor(stage, 16);
        arch::wgmma_begin();
        arch::wgmma<fp16_t, 64>::start<0, 0>(sums, both, both, 1);
        if (made != slip::skips_commit) {
            arch::wgmma_commit();
        }
        arch::wgmma_wait<0>();
    }
    static void add_row(float* sums, const fp16_t* stage) {
        const auto words = ptx::ldmatrix<false>(stage + 64 * get_lane_id(), detail::here());
        sums[0] += 16 * type_convert<float>(bit_cast<fp16_t>(std::uint16_t(words.at[0])));
    }
};

/// A finding must not depend on which warps the emulator runs first, or on what reads the stage.
class RingFindings : public testing::TestWithParam<std::tuple<bool, bool>> {
  protected:
    static bool with_wgmma() { return std::get<1>(GetParam()); }
    static const char* read() { return with_wgmma() ? "::start" : "ldmatrix"; }

    std::string report(slip made) const {
        const auto map = arch::make_tensor_map(ones_.data(), 2, {512, 64, 1}, {1024, 1024}, 32);
        return report_of<256>(Ring{map, made, std::get<0>(GetParam()), with_wgmma(), out_.data()});
    }

    DeviceVector<fp16_t> ones_{512 * 64, fp16_t{1}};
    DeviceVector<float> out_{128, 0};
};
INSTANTIATE_TEST_SUITE_P(, RingFindings, testing::Combine(testing::Bool(), testing::Bool()));

TEST_P(RingFindings, TheRightRingHasNone) {
    EXPECT_EQ(report(slip::none), "");
    EXPECT_EQ(out_.read(), std::vector<float>(128, 16 * Ring::steps));
}

// No value may pass for a replica of what TMA brings, not even the 0 that a shadow starts with.
TEST_P(RingFindings, ZerosStoredIntoAStageThatIsLoading) {
    EXPECT_TRUE(names(report(slip::clears_the_next_stage), "missing mbarrier wait",
                      {"load_box", "lds_run"}));
}

TEST_P(RingFindings, AStageReleasedTooEarly) {
    EXPECT_TRUE(
        names(report(slip::releases_early), "stage released too early", {"load_box", read()}));
    if (with_wgmma()) {
        EXPECT_TRUE(
            names(report(slip::skips_commit), "missing wgmma commit", {"wgmma_wait", read()}));
    }
}

TEST_P(RingFindings, AMissingWait) {
    EXPECT_TRUE(
        names(report(slip::never_waits_for_full), "missing mbarrier wait", {"load_box", read()}));
    EXPECT_TRUE(
        names(report(slip::never_waits_for_empty), "too many arrivals", {"arrive_expecting"}));
    EXPECT_TRUE(names(report(slip::loads_past_the_end), "the block ends", {"load_box"}));
}

TEST_P(RingFindings, AWaitOnTheWrongPhase) {
    for (const slip made : {slip::consumer_flips_parity, slip::consumer_keeps_parity}) {
        EXPECT_TRUE(names(report(made), "wait on the wrong phase", {"full[i].wait"}));
    }
    for (const slip made : {slip::producer_flips_parity, slip::producer_keeps_parity}) {
        EXPECT_TRUE(names(report(made), "wait on the wrong phase", {"empty[i].wait"}));
    }
}

TEST_P(RingFindings, AWrongCount) {
    EXPECT_TRUE(names(
        report(slip::expects_too_much),
        "wrong byte count: phase 0 of an mbarrier expects 8320 bytes, and its TMA loads bring 8192",
        {"arrive_expecting", "load_box"}));
    EXPECT_TRUE(names(
        report(slip::expects_too_little),
        "wrong byte count: phase 0 of an mbarrier expects 4096 bytes, and its TMA loads bring 8192",
        {"arrive_expecting", "load_box"}));
    EXPECT_TRUE(names(report(slip::counts_too_few_arrivals), "too many arrivals",
                      {"arrive_at", "empty[get_thread_id()].init"}));
}

TEST_P(RingFindings, AnUninitialisedMbarrier) {
    for (const slip made : {slip::skips_init, slip::overwrites_mbarrier}) {
        EXPECT_TRUE(names(report(made), "uninitialised mbarrier", {"[i]."}));
    }
    for (const slip made : {slip::skips_barrier_after_init, slip::relaxes_barrier_after_init}) {
        EXPECT_TRUE(names(report(made), "uninitialised mbarrier", {"[i]."}));
    }
}

} // namespace
} // namespace ck_tile::test

#endif
