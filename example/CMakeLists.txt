add_custom_target(examples)

function(ck_tile_add_example target source)
    add_executable(${target})
    ck_tile_kernel_sources(${target} ${source})
    add_dependencies(examples ${target})
    ck_tile_add_test(example/${target} "${PROJECT_SOURCE_DIR}/test/build/run-example"
                     $<TARGET_FILE:${target}>)
endfunction()

ck_tile_add_example(test_copy copy/copy.cpp)
set_target_properties(test_copy PROPERTIES OUTPUT_NAME test_copy_kernel)
ck_tile_add_example(tile_example_add add/add.cpp)
ck_tile_add_example(tile_example_batched_transpose batched_transpose/batched_transpose.cpp)

# PyTorch builds the extension. This target checks its kernels where there is no PyTorch.
add_library(pytorch_kernels OBJECT EXCLUDE_FROM_ALL)
ck_tile_kernel_sources(pytorch_kernels pytorch/kernels.cu)
