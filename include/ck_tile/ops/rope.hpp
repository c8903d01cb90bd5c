#pragma once

#include "ck_tile/ops/rope/rope.hpp"
