// The three steps of a mixture of experts' routing. Each takes the results of the one before.
#include "ck_tile/ops/moe.hpp"
#include "ck_tile/ops/moe/reference.hpp"
#include "rows/row_driver.hpp"

namespace example {
namespace {

template <typename T>
class routing : public settings {
  public:
    routing(const settings& run, long_index_t tokens, long_index_t experts, long_index_t k)
        : settings(run), tokens_(tokens), experts_(experts), k_(k),
          weights_("weights", tokens, k, k, offset_out), ids_("ids", tokens, k, k, offset_out),
          places_("places", tokens, k, k, offset_out) {}

    bool choose(ck_tile::routing_scores scores, bool renormalize) const {
        const HostTensor<T> logits = random_rows<T>(tokens_, experts_, experts_, seed, true);
        const device_input<T> logits_device(logits, offset_in);
        ck_tile::topk_args<T> args{{logits_device.data()},
                                   weights_.data(),
                                   ids_.data(),
                                   tokens_,
                                   experts_,
                                   k_,
                                   scores,
                                   renormalize};
        measure(*this, tokens_ * (1.0 * sizeof(T) * experts_ + 8.0 * k_),
                [&](hipStream_t stream) { ck_tile::topk_softmax(args, stream); });
        std::puts("kernel: topk_softmax");
        auto weights = weights_.dense();
        auto ids = ids_.dense();
        if (weights.empty() || ids.empty()) {
            return false;
        }
        args.logits = {logits.data()};
        args.weights = weights.data();
        args.ids = ids.data();
        return !verify || ck_tile::check_topk(args);
    }

    bool sort() const {
        const device_rows<index_t> ends("ends", 1, experts_, experts_, offset_out),
            rows("rows", tokens_, k_, k_, offset_out);
        measure(*this, 12.0 * tokens_ * k_ + 4.0 * experts_, [&](hipStream_t stream) {
            ck_tile::moe_sort(
                {ids_.data(), tokens_, k_, experts_, ends.data(), rows.data(), places_.data()},
                stream);
        });
        std::puts("kernel: moe_sort");
        if (!verify) {
            return true;
        }
        const std::vector<index_t> ids = ids_.dense();
        std::vector<index_t> right_ends(experts_), right_rows(ids.size()), right_places(ids.size());
        ck_tile::reference_moe_sort({ids.data(), tokens_, k_, experts_, right_ends.data(),
                                     right_rows.data(), right_places.data()});
        const bool is_right = ends.dense() == right_ends && rows.dense() == right_rows &&
                              places_.dense() == right_places;
        if (!is_right) {
            std::fputs("error: the sort differs from the CPU's\n", stderr);
        }
        return is_right;
    }

    /// Random rows of n elements stand for the experts' results.
    bool combine(long_index_t n) const {
        const HostTensor<T> x = random_rows<T>(tokens_ * k_, n, n, seed + 1, false);
        const device_input<T> x_device(x, offset_in);
        const device_rows<T> y("y", tokens_, n, n, offset_out);
        measure(*this, tokens_ * (1.0 * sizeof(T) * (k_ + 1) * n + 8.0 * k_),
                [&](hipStream_t stream) {
                    ck_tile::moe_combine<T>({{x_device.data()},
                                             weights_.data(),
                                             places_.data(),
                                             {y.data()},
                                             tokens_,
                                             k_,
                                             n},
                                            stream);
                });
        std::puts("kernel: moe_combine");
        if (!verify) {
            return true;
        }
        const std::vector<float> weights = weights_.dense();
        const std::vector<index_t> places = places_.dense();
        HostTensor<T> expected({tokens_, n});
        ck_tile::reference_moe_combine<T>(
            {{x.data()}, weights.data(), places.data(), {expected.data()}, tokens_, k_, n});
        return y.matches(expected, {0, float_error * std::sqrt(k_)});
    }

  private:
    long_index_t tokens_, experts_, k_;
    device_rows<float> weights_;
    device_rows<index_t> ids_, places_;
};

template <typename T>
bool run_routing(const ArgParser& flags) {
    const long_index_t tokens = size_flag(flags, "t"),
                       experts = flags.get_checked_int("e", 1, 4096);
    const long_index_t k = flags.get_checked_int("k", 1, experts),
                       n = flags.get_checked_int("n", 0, 1 << 30);
    const auto scores = flags.get_choice("scores", {"softmax", "sigmoid"}) == "softmax"
                            ? ck_tile::routing_scores::softmax
                            : ck_tile::routing_scores::sigmoid;
    const bool renormalize = flags.get_checked_int("renormalize", 0, 1) == 1;
    const settings common(flags);
    open_device("-t=" + flags.get_str("t") + " ",
                tokens * (1.0 * sizeof(T) * (experts + (k + 1) * n) + 16.0 * k), 1);
    const routing<T> run(common, tokens, experts, k);
    const bool valid =
        run.choose(scores, renormalize) && (n == 0 || (run.sort() && run.combine(n)));
    return run.report([&] { return valid; }) && valid;
}

} // namespace
} // namespace example

int main(int argc, char** argv) {
    ck_tile::ArgParser flags;
    flags.insert("t", ck_tile::is_emulated() ? "128" : "8192", "tokens")
        .insert("e", "8", "experts")
        .insert("k", "2", "experts that a token chooses")
        .insert("scores", "softmax", "softmax or sigmoid")
        .insert("renormalize", "0", "1 divides a token's weights by their sum")
        .insert("n", "0", "above 0, also sorts the choices, and combines rows of n elements");
    example::add_common_flags(flags, "fp16, bf16 or fp32", "5", "20");
    return example::row_main(
        flags, argc, argv, [&](auto type) { return example::run_routing<decltype(type)>(flags); });
}
