#pragma once

#include <weft/commands.hpp>

namespace weft {

/// `bins[b]` becomes the number of values from `lowest + b * width` up to `lowest + (b + 1) * width`. Values outside
/// all bins, and NaNs, are not counted. `width` is above 0, and the number of bins is known to the host.
void histogram(Commands& commands, const View<u32>& values, const View<u32>& bins, u32 lowest = 0, u32 width = 1);
void histogram(Commands& commands, const View<i32>& values, const View<u32>& bins, i32 lowest = 0, i32 width = 1);

/// Each edge is the `f32` nearest to its exact value, as `std::fma(b, width, lowest)` gives it, on every device. So
/// there are at most 2^22 bins.
void histogram(Commands& commands, const View<f32>& values, const View<u32>& bins, f32 lowest, f32 width);

/// `bins[b]` becomes the number of values from `edges[b]` up to `edges[b + 1]`, so there is one more edge than bins.
/// Edges may be equal or infinite. One that is below the edge before it, or is NaN, is reported like a failed
/// assertion. If the number of edges is on the device, the bins past the last edge become 0.
void histogram(Commands& commands, const View<u32>& values, const View<u32>& edges, const View<u32>& bins);
void histogram(Commands& commands, const View<i32>& values, const View<i32>& edges, const View<u32>& bins);
void histogram(Commands& commands, const View<f32>& values, const View<f32>& edges, const View<u32>& bins);

}  // namespace weft
