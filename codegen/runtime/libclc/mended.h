// What stands in for a function of libclc. `codegen/lower/src/vulkan/maths/library.rs` prefers `mended_pow` to `pow`.
#pragma once

#include "../floats.h"

// This mangles a name as OpenCL C does.
#define OPENCL __attribute__((overloadable))
