#pragma once

#include "ck_tile/host/reference/reference_elementwise.hpp"
