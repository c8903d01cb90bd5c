#pragma once

#include "ck/tensor_description/tensor_descriptor.hpp"
