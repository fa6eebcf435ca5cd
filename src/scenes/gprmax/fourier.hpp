#pragma once

#include <array>
#include <complex>
#include <span>

namespace weft::formats::gprmax {

/// Replaces values on three axes, of which the last runs fastest, with their discrete Fourier transform. It takes a
/// time of the order n log n for any sizes.
void fourier_transform(std::span<std::complex<double>> values, const std::array<std::size_t, 3>& size);

}  // namespace weft::formats::gprmax
