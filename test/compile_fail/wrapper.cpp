// Mistakes with ck::wrapper that must not compile.
#include "ck/wrapper/operations/copy.hpp"
#include "ck/wrapper/operations/gemm.hpp"

using namespace ck;
using namespace ck::wrapper;

template <index_t... Vs>
using Numbers = Tuple<Number<Vs>...>;

__global__ void kernel(float* data, index_t i) {
    constexpr auto global = MemoryTypeEnum::Global;
    const auto nested = make_tensor<global>(data, make_layout(Tuple<Numbers<2, 2>, Number<8>>{}));
    auto registers =
        make_register_tensor<MemoryTypeEnum::Vgpr, float>(make_layout(Numbers<4, 8>{}));
#if CASE == 0
    copy<Numbers<1, 0>, 0, 4>(nested, registers);
    nested(i, slice(Number<8>{}))(0) = registers(Number<31>{});
#elif CASE == 1 // CASE 1: the GEMM functions of ck::wrapper are not provided
    using Traits = BlockwisGemmXdlTraits_32x32Xdl_2x2XdlPerWave_4K1;
    blockwise_gemm_xdl<float, 256, Traits>(nested, nested, registers);
#elif CASE == 2 // CASE 2: a single slice cannot cover a nested mode
    nested(slice(), i);
#elif CASE == 3 // CASE 3: a slice must not end past the length of its mode
    nested(i, slice(Number<9>{}));
#elif CASE == 4 // CASE 4: an index needs one entry per mode
    nested(i, i, i) = 0;
#elif CASE == 5 // CASE 5: the indices of a register tensor must be Numbers
    registers(i) = 0;
#elif CASE == 6 // CASE 6: a vector copy needs two equal shapes
    copy<Numbers<1, 0>, 0, 4>(make_tensor<global>(data, make_layout(Numbers<8, 4>{})), registers);
#elif CASE == 7 // CASE 7: with no gap or repeat
    blockwise_copy<Numbers<1, 0>, 0, 1>(nested, nested,
                                        make_layout(Numbers<2, 2>{}, Numbers<1, 1>{}));
#endif
}
