#pragma once

#include "ck_tile/block/reduce/block_reduce2d.hpp"
