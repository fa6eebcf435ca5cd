// The vocabulary of kernels. A kernel header includes this file; docs/kernel-language.md describes the language.
#pragma once

#include <weft/kernel/atomic.hpp>
#include <weft/kernel/bindings.hpp>
#include <weft/kernel/bits.hpp>
#include <weft/kernel/bucket_range.hpp>
#include <weft/kernel/collectives.hpp>
#include <weft/kernel/compute.hpp>
#include <weft/kernel/debug.hpp>
#include <weft/kernel/fixed_point_sum.hpp>
#include <weft/kernel/geometry.hpp>
#include <weft/kernel/math.hpp>
#include <weft/kernel/matrix.hpp>
#include <weft/kernel/operators.hpp>
#include <weft/kernel/packing.hpp>
#include <weft/kernel/random.hpp>
#include <weft/kernel/render.hpp>
#include <weft/kernel/scalars.hpp>
#include <weft/kernel/subgroup.hpp>
#include <weft/kernel/texture.hpp>
#include <weft/kernel/vector.hpp>
#include <weft/kernel/workgroup.hpp>

#ifdef WEFT_COMPILER
#include <weft/detail/std_on_device.hpp>
#endif
