#pragma once

// All that a plug-in's C++ source needs, with each backend that gpugauge_add_module found.

#include "gpugauge/check_close.hpp"
#include "gpugauge/module.hpp"
#include "gpugauge/random.hpp"

#ifdef GPUGAUGE_HAVE_CUDA
#include "gpugauge/cuda.hpp"
#endif
#ifdef GPUGAUGE_HAVE_OPENCL
#include "gpugauge/opencl.hpp"
#endif
