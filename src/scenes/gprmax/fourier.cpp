// Eigen's FFT takes p steps for each value and each prime factor p of the length. So a length with a large factor
// becomes a convolution of a longer and easier one (Bluestein, IEEE Trans. Audio Electroacoust. 18(4), 1970):
//
//   X[k] = w[k] Σ (x[j] w[j]) conj(w[k - j])        w[j] = exp(-iπ j² / n)
#include "scenes/gprmax/fourier.hpp"

#include <bit>
#include <numbers>
#include <unsupported/Eigen/FFT>

#include "base/contract.hpp"

namespace weft::formats::gprmax {
namespace {

using Line = std::vector<std::complex<double>>;

/// The convolution is two transforms of up to four times the length, which cost about as much as a factor of this size.
constexpr std::size_t max_direct_factor = 40;

bool has_large_factor(std::size_t length) {
  for (std::size_t factor = 2; factor <= max_direct_factor; ++factor) {
    while (length % factor == 0) length /= factor;
  }
  return length != 1;
}

class LineTransform {
 public:
  explicit LineTransform(std::size_t length) {
    if (!has_large_factor(length)) return;
    padded_.resize(std::bit_ceil(2 * length));
    for (std::size_t j = 0; j < length; ++j) {
      const double half_turns = static_cast<double>(j * j % (2 * length)) / static_cast<double>(length);
      chirp_.push_back(std::polar(1.0, -std::numbers::pi * half_turns));
      padded_[j] = padded_[(padded_.size() - j) % padded_.size()] = std::conj(chirp_[j]);
    }
    fft_.fwd(chirp_spectrum_, padded_);
  }

  void apply(Line& line) {
    if (chirp_.empty()) {
      fft_.fwd(spectrum_, line);
      return line.swap(spectrum_);
    }
    std::ranges::fill(padded_, 0);
    for (std::size_t j = 0; j < line.size(); ++j) padded_[j] = line[j] * chirp_[j];
    fft_.fwd(spectrum_, padded_);
    for (std::size_t k = 0; k < spectrum_.size(); ++k) spectrum_[k] *= chirp_spectrum_[k];
    fft_.inv(padded_, spectrum_);
    for (std::size_t k = 0; k < line.size(); ++k) line[k] = padded_[k] * chirp_[k];
  }

 private:
  Eigen::FFT<double> fft_;
  Line chirp_;  ///< It is empty if the transform is direct.
  Line chirp_spectrum_;
  Line padded_;
  Line spectrum_;
};

}  // namespace

void fourier_transform(std::span<std::complex<double>> values, const std::array<std::size_t, 3>& size) {
  WEFT_EXPECTS(!values.empty() && values.size() == size[0] * size[1] * size[2]);
  std::size_t stride = values.size();
  for (const std::size_t length : size) {
    stride /= length;
    if (length == 1) continue;
    LineTransform transform(length);
    Line line(length);
    for (std::size_t number = 0; number < values.size() / length; ++number) {
      const std::size_t first = number / stride * stride * length + number % stride;
      for (std::size_t i = 0; i < length; ++i) line[i] = values[first + i * stride];
      transform.apply(line);
      for (std::size_t i = 0; i < length; ++i) values[first + i * stride] = line[i];
    }
  }
}

}  // namespace weft::formats::gprmax
