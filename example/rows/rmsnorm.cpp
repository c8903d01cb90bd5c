#include "rows/norm.hpp"

int main(int argc, char** argv) { return example::norm_main<false>(argc, argv); }
