// The real and imaginary parts of the currents at all frequencies form a matrix of low rank. Its singular vectors are
// the patterns. Each pattern's complex factor H(f) is matched by a real filter,
//
//   H(f) ≈ Σ aₖ exp(2πi f τₖ)      so that its signal is      Σ aₖ s(t - τₖ)
//
// for the waveform s. The taps lie a quarter of the shortest period apart. Of all filters that fit, a ridge regression
// takes the smallest, which does least at other frequencies.
#include "fdtd/sources/spectral_currents.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

#include "fdtd/sources/excitation.hpp"

namespace weft::fdtd {
namespace {

/// Patterns below this share of the strongest are left out. They would launch less than -90 dB.
constexpr double min_singular_value = 2e-5;

/// Returns how long a waveform stays at nothing, up to `most`. A filter can look ahead by so much.
double quiet_start(const Waveform& waveform, double most) {
  constexpr int samples = 64;
  for (int i = 0; i < samples; ++i) {
    if (std::abs(waveform.value(most * (i + 1) / samples)) > 2e-5 * waveform.peak.value_or(0))
      return most * i / samples;
  }
  return most;
}

double total_square(const SpectralCurrents& currents) {
  double sum = 0;
  for (const ComplexVector& column : currents.columns) {
    for (const Complex& value : column) sum += std::norm(value);
  }
  return sum;
}

}  // namespace

SpectralCurrents symmetric_part(const YeeGrid& grid, SpectralCurrents currents) {
  for (u32 a = 0; a < 3; ++a) {
    const GridAxis& axis = grid.axes[a];
    if (!axis.is_mirrored()) continue;
    std::map<Node, size_t> numbers;
    for (const Node& node : currents.nodes) numbers.emplace(node, numbers.size());
    std::vector<std::pair<size_t, double>> images;
    for (size_t i = 0; i < currents.nodes.size(); ++i) {
      Node image = currents.nodes[i];
      const bool half = is_staggered(image.component, a);
      image.index[a] = axis.image_of(image.index[a], half);
      const auto [entry, is_new] = numbers.try_emplace(image, currents.nodes.size());
      if (is_new) currents.nodes.push_back(image);
      images.emplace_back(entry->second, axis.parity(half));
    }
    for (ComplexVector& column : currents.columns) {
      column.resize(images.size());
      const ComplexVector given = column;
      for (size_t i = 0; i < images.size(); ++i)
        column[i] = (given[i] + images[i].second * given[images[i].first]) / 2.0;
    }
  }
  return currents;
}

CurrentSynthesis::CurrentSynthesis(const SpectralCurrents& currents) : frequencies_(currents.frequencies) {
  for (const Field field : {Field::electric, Field::magnetic}) find_patterns(currents, field);
}

void CurrentSynthesis::find_patterns(const SpectralCurrents& currents, Field field) {
  std::vector<size_t> rows;
  for (size_t i = 0; i < currents.nodes.size(); ++i) {
    if (field_of(currents.nodes[i].component) == field) rows.push_back(i);
  }
  const Eigen::Index count = std::ssize(frequencies_);
  Eigen::MatrixXd parts(std::ssize(rows), 2 * count);
  for (Eigen::Index f = 0; const ComplexVector& column : currents.columns) {
    for (Eigen::Index i = 0; const size_t row : rows) {
      parts(i, f) = column[row].real();
      parts(i++, count + f) = column[row].imag();
    }
    ++f;
  }
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> gram(parts.transpose() * parts);
  const Eigen::VectorXd& squares = gram.eigenvalues();
  for (Eigen::Index r = 2 * count; r-- > 0 && squares[r] > squared(min_singular_value) * squares[2 * count - 1];) {
    const Eigen::VectorXd mixture = gram.eigenvectors().col(r);
    const double size = std::sqrt(squares[r]);
    const Eigen::VectorXd weights = parts * mixture / size;
    Pattern& pattern = patterns_.emplace_back(Pattern{.field = field});
    for (Eigen::Index i = 0; const size_t row : rows) pattern.weights.emplace_back(currents.nodes[row], weights[i++]);
    for (Eigen::Index f = 0; f < count; ++f) pattern.response.push_back(size * Complex(mixture[f], mixture[count + f]));
  }
}

double CurrentSynthesis::fit(Interval delays) {
  const auto taps = static_cast<Eigen::Index>(4 * (delays.to - delays.from) * std::ranges::max(frequencies_)) + 2;
  delays_.clear();
  for (Eigen::Index k = 0; k < taps; ++k)
    delays_.push_back(std::lerp(delays.from, delays.to, real(k) / real(taps - 1)));
  const Eigen::Index rows = 2 * std::ssize(frequencies_);
  Eigen::MatrixXd phases(rows, taps);
  for (Eigen::Index k = 0; const double delay : delays_) {
    for (Eigen::Index row = 0; const double frequency : frequencies_) {
      phases(row++, k) = std::cos(two_pi * frequency * delay);
      phases(row++, k) = std::sin(two_pi * frequency * delay);
    }
    ++k;
  }
  Eigen::MatrixXd kernel = phases * phases.transpose();
  kernel.diagonal().array() += 1e-9 * real(taps);
  const Eigen::LLT<Eigen::MatrixXd> factors(kernel);
  double error = 0;
  double total = 0;
  for (Pattern& pattern : patterns_) {
    const Eigen::VectorXd wanted =
        Eigen::Map<const Eigen::VectorXd>(reinterpret_cast<const double*>(pattern.response.data()), rows);
    const Eigen::VectorXd filter = phases.transpose() * Eigen::VectorXd(factors.solve(wanted));
    pattern.taps.assign(filter.begin(), filter.end());
    error += (phases * filter - wanted).squaredNorm();
    total += wanted.squaredNorm();
  }
  return total == 0 ? 0 : std::sqrt(error / total);
}

void CurrentSynthesis::add_to(SourceBuilder& builder, double delay) const {
  const double dt = builder.clock.step;
  std::vector<double> peaks;
  std::vector<std::pair<Field, std::vector<double>>> filters;
  double unit = 0;
  for (const Pattern& pattern : patterns_) {
    double& peak = peaks.emplace_back();
    for (const auto& each : pattern.weights) peak = std::max(peak, std::abs(each.second));
    for (double& tap : filters.emplace_back(pattern.field, pattern.taps).second) tap *= -speed_of_light * dt * peak;
    unit = std::max(unit, speed_of_light * dt * peak * largest_magnitude(pattern.response));
  }
  const auto evaluate = [=, delays = delays_, value = builder.waveform.value, end = builder.waveform.end](
                            u64 n, std::span<double> out) {
    std::ranges::fill(out, 0);
    for (const Field field : {Field::electric, Field::magnetic}) {
      const double now = (real(n) + (field == Field::electric ? 0.5 : 0)) * dt - delay;
      for (size_t k = 0; k < delays.size(); ++k) {
        if (now < delays[k] || now - delays[k] > end) continue;
        const double delayed = value(now - delays[k]);
        for (size_t r = 0; r < filters.size(); ++r)
          out[r] += filters[r].first == field ? filters[r].second[k] * delayed : 0;
      }
    }
  };
  const u32 first = builder.add_signals(std::max(static_cast<u32>(filters.size()), 1U), unit, 0, evaluate);
  for (u32 r = 0; r < patterns_.size(); ++r) {
    for (const auto& [node, weight] : patterns_[r].weights) {
      if (std::abs(weight) > 1e-7 * peaks[r]) builder.add_current(node, weight / peaks[r], first + r);
    }
  }
  builder.excitation.end = std::max(builder.excitation.end, builder.waveform.end + delays_.back() + delay);
}

void add_spectral_currents(SourceBuilder& builder, const SpectralCurrents& currents, double longest_delay) {
  // What a solver or rounding has left of the wrong symmetry is removed. More than that is the scene's fault.
  std::optional<SpectralCurrents> symmetric;
  if (builder.grid.is_mirrored()) symmetric = symmetric_part(builder.grid, currents);
  CurrentSynthesis synthesis(symmetric && total_square(*symmetric) > (1 - 1e-5) * total_square(currents) ? *symmetric
                                                                                                         : currents);
  const double period = 1 / std::ranges::min(currents.frequencies);
  const double lead = quiet_start(builder.waveform, 1.5 * period);
  double error = infinity;
  for (const double periods : {3, 6, 12, 24}) {
    error = synthesis.fit({-lead, longest_delay + periods * period - lead});
    if (error < 5e-4) break;
  }
  if (error > 0.01) {
    builder.excitation.notes.push_back(
        {builder.subject.place,
         fmt::format("{} changes too fast over its frequencies, as it does near a cutoff, so it is off by {:.0f}%. "
                     "Narrow the band",
                     builder.subject.words, 100 * error)});
  }
  synthesis.add_to(builder);
}

}  // namespace weft::fdtd
