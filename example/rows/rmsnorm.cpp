#include "rows/rmsnorm_driver.hpp"

int main(int argc, char** argv) { return example::rmsnorm_main(argc, argv, "0", "0"); }
