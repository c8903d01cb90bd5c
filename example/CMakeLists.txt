add_custom_target(examples)

function(ck_tile_add_example target)
    add_executable(${target})
    ck_tile_kernel_sources(${target} ${ARGN})
    add_dependencies(examples ${target})
    ck_tile_add_test(example/${target} "${PROJECT_SOURCE_DIR}/test/build/run-example"
                     $<TARGET_FILE:${target}>)
endfunction()

ck_tile_add_example(test_copy copy/copy.cpp)
set_target_properties(test_copy PROPERTIES OUTPUT_NAME test_copy_kernel)
ck_tile_add_example(tile_example_add add/add.cpp)
ck_tile_add_example(tile_example_batched_transpose batched_transpose/batched_transpose.cpp)
ck_tile_add_example(tile_example_permute permute/permute.cpp)
ck_tile_add_example(tile_example_elementwise elementwise/elementwise.cpp)
ck_tile_add_example(tile_example_reduce rows/reduce.cpp)
ck_tile_add_example(tile_example_softmax rows/softmax.cpp)
ck_tile_add_example(tile_example_layernorm2d_fwd rows/layernorm.cpp)
add_library(rmsnorm_driver OBJECT)
ck_tile_kernel_sources(rmsnorm_driver rows/rmsnorm_driver.cpp)
ck_tile_add_example(tile_rmsnorm2d_fwd rows/rmsnorm.cpp)
ck_tile_add_example(tile_add_rmsnorm2d_rdquant_fwd rows/add_rmsnorm_quant.cpp)
target_link_libraries(tile_rmsnorm2d_fwd PRIVATE rmsnorm_driver)
target_link_libraries(tile_add_rmsnorm2d_rdquant_fwd PRIVATE rmsnorm_driver)
ck_tile_add_example(tile_example_quantize rows/quantize.cpp)
ck_tile_add_example(tile_example_act_and_mul rows/act_and_mul.cpp)
ck_tile_add_example(tile_example_layernorm2d_bwd rows/backward.cpp)
ck_tile_add_example(tile_example_rope rope/rope.cpp)
ck_tile_add_example(tile_example_topk_softmax moe/routing.cpp)
ck_tile_add_example(tile_example_gemm_basic gemm/gemm.cpp)
ck_tile_add_example(tile_example_gemm_quant gemm/quant.cpp)
ck_tile_add_example(tile_example_grouped_gemm gemm/grouped.cpp)
add_library(fmha_forward OBJECT)
ck_tile_kernel_sources(fmha_forward fmha/instances/forward_fp16.cpp fmha/instances/forward_bf16.cpp)
ck_tile_add_example(tile_example_fmha_fwd fmha/fmha_fwd.cpp fmha/instances/decode_fp16.cpp
                    fmha/instances/decode_bf16.cpp)
ck_tile_add_example(tile_example_fmha_bwd fmha/fmha_bwd.cpp fmha/instances/backward_fp16.cpp
                    fmha/instances/backward_bf16.cpp)
target_link_libraries(tile_example_fmha_fwd PRIVATE fmha_forward)
target_link_libraries(tile_example_fmha_bwd PRIVATE fmha_forward)
ck_tile_add_example(tutorial_copy tutorial/copy.cpp)
ck_tile_add_example(tutorial_transpose tutorial/transpose.cpp)
ck_tile_add_example(tutorial_gemm tutorial/gemm.cpp)
ck_tile_add_example(tutorial_attention tutorial/attention.cpp)
ck_tile_add_example(tutorial_rows tutorial/rows.cpp)

if(ck_tile_backend STREQUAL "cpu")
    add_test(NAME example/tutorial
             COMMAND python3 "${PROJECT_SOURCE_DIR}/test/example/test_tutorial.py"
                     "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
endif()

# A plain host program on every back end: without -xc++, hipcc would compile it for a GPU.
add_executable(tile_example_explain explain/explain.cpp)
target_include_directories(tile_example_explain PRIVATE . "${PROJECT_SOURCE_DIR}/include")
target_compile_features(tile_example_explain PRIVATE cxx_std_20)
target_compile_options(tile_example_explain PRIVATE -xc++ -Wall -Wextra)
add_dependencies(examples tile_example_explain)
add_test(NAME example/tile_example_explain
         COMMAND python3 "${PROJECT_SOURCE_DIR}/test/example/test_explain.py"
                 $<TARGET_FILE:tile_example_explain>)

# What script/run-examples builds.
add_custom_target(first_examples)
add_dependencies(first_examples test_copy tile_example_add tile_example_batched_transpose
                 tutorial_copy tutorial_transpose tile_example_explain)

# PyTorch builds the extension. This target checks its kernels where there is no PyTorch.
add_library(pytorch_kernels OBJECT EXCLUDE_FROM_ALL)
ck_tile_kernel_sources(pytorch_kernels pytorch/kernels.cu)
# The examples already compile these files' kernels for the GPUs.
if(ck_tile_backend STREQUAL "cpu")
    ck_tile_kernel_sources(pytorch_kernels pytorch/permute.cu pytorch/row_sum.cu pytorch/softmax.cu
                           pytorch/layer_norm.cu pytorch/rms_norm.cu pytorch/gemm.cu)
endif()
