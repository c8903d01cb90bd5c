#include "ck_tile/ops/gemm.hpp"
#include "gemm/problem.hpp"

namespace example {
namespace {

using ck_tile::ArgParser;

matrix_shape shape_flags(const ArgParser& flags, const std::string& name, const char* rows,
                         const char* columns) {
    matrix_shape shape{length_flag(flags, rows), length_flag(flags, columns),
                       flags.get_choice(name + "_layout", {"R", "C"}) == "C"};
    if (flags.get_checked_int("stride_" + name, 0, INT64_MAX) != 0) {
        shape.stride = flags.get_checked_int("stride_" + name, shape.stride, INT64_MAX);
    }
    return shape;
}

template <typename T, typename C>
bool run_gemm(const ArgParser& flags) {
    const settings run(flags, 2);
    const auto integer = [&](const char* name, index_t most) {
        return static_cast<index_t>(flags.get_checked_int(name, 0, most));
    };
    const gemm_shape shape{shape_flags(flags, "a", "m", "k"), shape_flags(flags, "b", "k", "n"),
                           shape_flags(flags, "c", "m", "n"), length_flag(flags, "batch")};
    const std::string name = flags.get_choice("activation", {"none", "relu", "gelu", "silu"});
    const activation kind = name == "relu"   ? activation::relu
                            : name == "gelu" ? activation::gelu
                            : name == "silu" ? activation::silu
                                             : activation::none;
    const bool with_bias = integer("bias", 1) == 1, persistent = integer("persistent", 1) == 1;
    const bool by_gpu = flags.get_choice("timer", {"gpu", "cpu"}) == "gpu";
    const index_t split_k = integer("split_k", INT32_MAX);
    const gemm_problem<T, C> data(shape, static_cast<filling>(integer("init", 2)), run.seed,
                                  run.offset_in, run.offset_out);

    const ck_tile::gemm_args<T, C, ck_tile::BiasActivation<C>> args{
        .a = shape.a.on(data.a()),
        .b = shape.b.on(data.b()),
        .c = shape.c.on(data.c()),
        .m = shape.c.rows,
        .n = shape.c.columns,
        .k = shape.a.columns,
        .batch = shape.batch,
        .epilogue = {with_bias ? data.bias() : nullptr, kind},
        .split_k = split_k,
        .persistent = persistent};
    const ck_tile::DeviceMem workspace(ck_tile::gemm_workspace_bytes(args));

    const char* pipeline = "";
    data.measure(run.warmup, run.repeat, by_gpu, [&](const ck_tile::stream_config& config) {
        pipeline = ck_tile::gemm(args, config.stream_id_,
                                 {workspace.GetDeviceBuffer(), workspace.GetBufferSize()});
    });
    std::printf("pipeline: %s\n", pipeline);
    return !run.verify || data.report(integer("v", 2) == 2, with_bias, kind);
}

} // namespace
} // namespace example

int main(int argc, char** argv) {
    using namespace ck_tile;
    ArgParser flags;
    flags.insert("m", is_emulated() ? "384" : "3840", "rows of A and C")
        .insert("n", is_emulated() ? "256" : "4096", "columns of B and C")
        .insert("k", is_emulated() ? "128" : "2048", "columns of A and rows of B")
        .insert("batch", "1", "GEMMs of that size")
        .insert("a_layout", "R", "R is row-major, C column-major")
        .insert("b_layout", "C", "the same for B")
        .insert("c_layout", "R", "the same for C")
        .insert("stride_a", "0", "elements from one row or column of A to the next; 0 is dense")
        .insert("stride_b", "0", "the same for B")
        .insert("stride_c", "0", "the same for C")
        .insert("split_k", "1", "blocks that share a tile's sum; 0 chooses by rule")
        .insert("persistent", "0", "1 launches only as many blocks as can run at once")
        .insert("bias", "0", "1 adds a value to each column")
        .insert("activation", "none", "none, relu, gelu or silu")
        .insert("init", "0", "0 random, 1 a repeating ramp, 2 ones")
        .insert("timer", "gpu", "gpu or cpu");
    example::add_common_flags(flags, "fp16, bf16, fp32, fp8 or bf8; the last two give fp16", "50",
                              "100", "2",
                              "1 checks the result on the CPU, 2 on the device, 0 does not");
    const int status = example::run_main(flags, argc, argv, [&] {
        const std::string type = flags.get_choice("prec", {"fp16", "bf16", "fp32", "fp8", "bf8"});
        return (type == "fp16"   ? example::run_gemm<fp16_t, fp16_t>
                : type == "bf16" ? example::run_gemm<bf16_t, bf16_t>
                : type == "fp32" ? example::run_gemm<float, float>
                : type == "fp8"  ? example::run_gemm<fp8_t, fp16_t>
                                 : example::run_gemm<bf8_t, fp16_t>)(flags);
    });
    return status == 0 ? 0 : 1;
}
