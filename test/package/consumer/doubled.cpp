#include "scale.hpp"

void consumer::doubled(half_t* x, index_t count) { scale(x, count, 2); }
