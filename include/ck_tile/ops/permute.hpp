// No operator is here. The header exists because existing programs include it.
#pragma once

#include "ck_tile/ops/common.hpp"
