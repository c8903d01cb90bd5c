#pragma once

#include "ck_tile/ops/moe/moe.hpp"
