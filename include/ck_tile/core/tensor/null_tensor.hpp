#pragma once

#include "ck_tile/core/tensor/static_distributed_tensor.hpp"
