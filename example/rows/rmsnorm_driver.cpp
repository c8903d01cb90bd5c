#include "rows/rmsnorm_driver.hpp"
#include "rows/norm.hpp"

int example::rmsnorm_main(int argc, char** argv, const char* fadd, const char* fquant) {
    return norm_main<false>(argc, argv, fadd, fquant);
}
