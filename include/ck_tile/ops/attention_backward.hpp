#pragma once

#include "ck_tile/block.hpp"
#include "ck_tile/ops/attention/backward/backward.hpp"
