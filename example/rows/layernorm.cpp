#include "rows/norm.hpp"

int main(int argc, char** argv) { return example::norm_main<true>(argc, argv, "0", "0"); }
