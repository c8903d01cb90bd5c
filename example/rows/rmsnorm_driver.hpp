// Two programs differ only in the defaults of -fadd and -fquant, and share their compiled kernels.
#pragma once

namespace example {

int rmsnorm_main(int argc, char** argv, const char* fadd, const char* fquant);

} // namespace example
