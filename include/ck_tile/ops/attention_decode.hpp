#pragma once

#include "ck_tile/block.hpp"
#include "ck_tile/ops/attention/decode/decode.hpp"
#include "ck_tile/ops/attention/merge/merge.hpp"
