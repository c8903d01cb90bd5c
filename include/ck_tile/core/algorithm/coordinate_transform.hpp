#pragma once

#include "ck_tile/core/layout/transforms.hpp"
