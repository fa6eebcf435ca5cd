// All of Weft's runtime and primitives. <weft/webgpu.hpp> adds the meeting points with other WebGPU code.
#pragma once

#include <weft/buffer.hpp>
#include <weft/commands.hpp>
#include <weft/device.hpp>
#include <weft/draw.hpp>
#include <weft/error.hpp>
#include <weft/infinity.hpp>
#include <weft/kernel.hpp>
#include <weft/primitives.hpp>
#include <weft/texture.hpp>
#include <weft/transfer.hpp>
