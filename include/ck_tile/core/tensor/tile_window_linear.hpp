#pragma once

#include "ck_tile/core/tensor/tile_window.hpp"
