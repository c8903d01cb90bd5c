// The row-wise operators at one type, for script/check-asm.
#include "ck_tile/ops/layernorm2d.hpp"
#include "ck_tile/ops/reduce.hpp"
#include "ck_tile/ops/rmsnorm2d.hpp"
#include "ck_tile/ops/softmax.hpp"

void launch_each(const ck_tile::norm_args<ck_tile::bf16_t>& args) {
    ck_tile::reduce_rows(args.x, args.y, args.m, args.n, -1, ck_tile::ReduceOp::Add{});
    ck_tile::softmax(args.x, args.y, args.m, args.n);
    ck_tile::layernorm(args);
    ck_tile::rmsnorm(args);
}
