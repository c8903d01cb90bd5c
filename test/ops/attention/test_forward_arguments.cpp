// The forward pass names each argument that it refuses, and has then written nothing.
#include "forward_check.hpp"

namespace ck_tile::test {
namespace {

class ForwardArguments : public DeviceTest {
  protected:
    using Args = attention_args<bf16_t>;

    static void expect_refused(const std::string& message, void (*spoil)(Args&)) {
        fmha::Problem<bf16_t> problem({.batch = 2,
                                       .heads = 4,
                                       .kv_heads = 2,
                                       .queries = 3,
                                       .keys = 5,
                                       .has_lse = true,
                                       .has_alibi = true,
                                       .has_bias = true});
        Args args = problem.args();
        spoil(args);
        try {
            attention_up_to<64>(args);
            ADD_FAILURE() << "not refused: " << message;
        } catch (const std::logic_error& error) {
            EXPECT_EQ(error.what(), "attention: " + message);
        }
        problem.o.download();
        problem.lse.download();
        const auto is_unwritten = [](auto x) { return ck_tile::isnan(x); };
        EXPECT_TRUE(std::all_of(problem.o.host.begin(), problem.o.host.end(), is_unwritten));
        EXPECT_TRUE(std::all_of(problem.lse.host.begin(), problem.lse.host.end(), is_unwritten));
    }
    /// O's memory, as another type.
    template <typename T>
    static T* in_output(const Args& a) {
        return reinterpret_cast<T*>(a.o.data);
    }
};

TEST_F(ForwardArguments, Sizes) {
    expect_refused("batch must not be negative", [](Args& a) { a.batch = -1; });
    expect_refused("heads must not be negative", [](Args& a) { a.heads = -4; });
    expect_refused("queries must not be negative", [](Args& a) { a.queries = INT64_MIN; });
    expect_refused("keys is limited to 2^29", [](Args& a) { a.keys = (1 << 29) + 1; });
    expect_refused("batch is limited to 2^29", [](Args& a) { a.batch = INT64_MAX; });
    expect_refused("kv_heads must divide heads", [](Args& a) { a.kv_heads = 3; });
    expect_refused("kv_heads must divide heads", [](Args& a) { a.kv_heads = 0; });
    expect_refused("q is limited to 1 TiB", [](Args& a) { a.batch = a.queries = 1 << 29; });
    expect_refused("bias is limited to 1 TiB", [](Args& a) { a.queries = a.keys = 1 << 20; });
    const std::string rule = " must be a multiple of 8 from 8 to 256";
    expect_refused("head_size" + rule, [](Args& a) { a.head_size = 0; });
    expect_refused("head_size" + rule, [](Args& a) { a.head_size = 60; });
    expect_refused("v_head_size" + rule, [](Args& a) { a.v_head_size = 264; });
    expect_refused("head_size or v_head_size is above what attention_up_to was compiled for",
                   [](Args& a) { a.v_head_size = 72; });
    expect_refused("keys have a packing with rows but no starts",
                   [](Args& a) { a.key_packing.rows = 5; });
    expect_refused("a packing's rows must not be negative",
                   [](Args& a) { a.query_packing = {in_output<index_t>(a), -1}; });
}

TEST_F(ForwardArguments, Options) {
    expect_refused("scale must be finite", [](Args& a) { a.scale = NAN; });
    const std::string softcap = "softcap must be finite, and not negative";
    expect_refused(softcap, [](Args& a) { a.softcap = -1; });
    expect_refused(softcap, [](Args& a) { a.softcap = HUGE_VALF; });
    const std::string rate = "dropout.rate must be at least 0 and below 1";
    expect_refused(rate, [](Args& a) { a.dropout.rate = 1; });
    expect_refused(rate, [](Args& a) { a.dropout.rate = NAN; });
    const std::string window = "mask.left and mask.right must be at least -1";
    expect_refused(window, [](Args& a) { a.mask.left = -2; });
    expect_refused(window, [](Args& a) { a.mask.right = INT64_MIN; });
}

TEST_F(ForwardArguments, PointersAndStrides) {
    expect_refused("q is null", [](Args& a) { a.q.data = nullptr; });
    expect_refused("o is null", [](Args& a) { a.o.data = nullptr; });
    expect_refused("k must start at a multiple of 16 bytes", [](Args& a) { a.k.data += 4; });
    expect_refused("v must have strides that are multiples of 16 bytes",
                   [](Args& a) { a.v.head_stride = 68; });
    expect_refused("q has a negative stride", [](Args& a) { a.q.batch_stride = -8; });
    expect_refused("bias has a negative stride", [](Args& a) { a.bias.query_stride = -2; });
    expect_refused("alibi_slopes has a negative stride",
                   [](Args& a) { a.alibi_batch_stride = -4; });
    const std::string rows = " must have a row_stride from its head size up to 2^22";
    expect_refused("k" + rows, [](Args& a) { a.k.row_stride = 56; });
    expect_refused("o" + rows, [](Args& a) { a.o.row_stride = (1 << 22) + 8; });
    expect_refused("v is limited to 1 TiB", [](Args& a) { a.v.batch_stride = INT64_MAX - 7; });
}

TEST_F(ForwardArguments, Overlaps) {
    expect_refused("o overlaps itself", [](Args& a) { a.o.head_stride = 0; });
    expect_refused("o overlaps q", [](Args& a) { a.q.data = a.o.data; });
    expect_refused("o overlaps k", [](Args& a) { a.k.data = a.o.data; });
    expect_refused("o overlaps v", [](Args& a) { a.v.data = a.o.data + 8; });
    expect_refused("o overlaps bias", [](Args& a) { a.bias.data = a.o.data; });
    expect_refused("o overlaps sinks", [](Args& a) { a.sinks = in_output<float>(a); });
    expect_refused("o overlaps key_counts", [](Args& a) { a.key_counts = in_output<index_t>(a); });
    expect_refused("o overlaps key_packing.starts",
                   [](Args& a) { a.key_packing = {in_output<index_t>(a), 5}; });
    expect_refused("o overlaps dropout.state",
                   [](Args& a) { a.dropout.state = in_output<std::uint64_t>(a); });
    expect_refused("lse overlaps o", [](Args& a) { a.lse = in_output<float>(a); });
    expect_refused("lse overlaps alibi_slopes", [](Args& a) { a.alibi_slopes = a.lse; });
}

} // namespace
} // namespace ck_tile::test
