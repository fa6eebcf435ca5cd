// The fields have a mirror's symmetry if the drive Σ weight × signal of each node, less the parity times that of its
// image, is zero in every step. Where a source is its own image, the weights cancel signal by signal. Waveforms are
// functions, which cannot be compared, so any residual that is left is evaluated over the run.
#include "fdtd/symmetry/source_symmetry.hpp"

#include "fdtd/sources/excitation.hpp"
#include "fdtd/symmetry/mirrors.hpp"

namespace weft::fdtd {
namespace {

/// A drive may differ from its image by this share of its source's strongest. That allows for positions and amplitudes
/// that are written with six digits.
constexpr double drive_tolerance = 1e-4;

/// A residual below this share of the strongest signal of all is lost in the rounding of the fields.
constexpr double negligible_drive = 1e-9;

/// Residuals are judged after each block of this many steps, against the peaks so far.
constexpr u64 steps_in_block = 1024;

Mirror other_kind(Mirror mirror) { return mirror == Mirror::pec ? Mirror::pmc : Mirror::pec; }

/// Steps those of the generators whose signals are wanted, and keeps the peak of each signal.
class SignalReader {
 public:
  SignalReader(std::vector<SignalGenerator> generators, const std::vector<bool>& is_wanted) {
    for (SignalGenerator& generator : generators) {
      const size_t first = values.size();
      values.resize(first + generator.count);
      for (size_t i = first; i < std::min(values.size(), is_wanted.size()); ++i) {
        if (!is_wanted[i]) continue;
        wanted_.emplace_back(first, std::move(generator));
        break;
      }
    }
    peaks.resize(values.size());
  }

  std::vector<double> values;
  std::vector<double> peaks;

  void read(u64 step) {
    for (auto& [first, generator] : wanted_) {
      generator.evaluate(step, std::span(values).subspan(first, generator.count));
      for (size_t i = first; i < first + generator.count; ++i) peaks[i] = std::max(peaks[i], std::abs(values[i]));
    }
  }

 private:
  std::vector<std::pair<size_t, SignalGenerator>> wanted_;
};

}  // namespace

void SourceSymmetry::add_drive(const Subject& subject, const Node& node, Kind kind, u32 signal, double weight) {
  if (!is_needed_) return;
  if (subjects_.empty() || subjects_.back().place != subject.place) subjects_.push_back(subject);
  terms_.push_back({node, kind, signal, static_cast<u32>(subjects_.size() - 1), weight});
  if (signal == no_signal) return;
  largest_weights_.resize(std::max<size_t>(largest_weights_.size(), signal + 1));
  largest_weights_[signal] = std::max(largest_weights_[signal], std::abs(weight));
}

void SourceSymmetry::add_load(const Subject& subject, const Node& node, Kind kind, double value) {
  add_drive(subject, node, kind, no_signal, value);
}

/// `terms` are those of one kind at a node and, with their factors, at its image. They are sorted by signal.
SourceSymmetry::Residual SourceSymmetry::residual_of(std::span<const Term> terms) const {
  Residual residual{.node = terms.front().node};
  for (auto first = terms.begin(); first != terms.end();) {
    const u32 signal = first->signal;
    const auto end = std::find_if(first, terms.end(), [&](const Term& term) { return term.signal != signal; });
    double sum = 0;
    double scale = signal == no_signal ? 0 : largest_weights_[signal];
    for (const Term& term : std::span(first, end)) {
      sum += term.weight;
      scale = std::max(scale, std::abs(term.weight));
    }
    if (std::abs(sum) > drive_tolerance / 10 * scale) {
      if (signal != no_signal) residual.weights.emplace_back(signal, sum);
      for (const Term& term : std::span(first, end)) residual.subjects.push_back(term.subject);
    }
    first = end;
  }
  return residual;
}

/// Of residuals that are multiples of one another, as those of two opposite sheets are, it keeps the largest.
std::vector<SourceSymmetry::Residual> SourceSymmetry::residuals(u32 axis, Mirror mirror) const {
  GridAxis along = axes_[axis];
  along.mirror = mirror;
  std::vector<Term> terms = terms_;
  for (Term& term : terms) {
    size_t& node = term.node.index[axis];
    const bool half = is_staggered(term.node.component, axis);
    const double parity = term.signal == no_signal ? 1 : along.parity(half);
    const size_t image = along.image_of(node, half);
    term.weight *= node < image ? 1 : node > image ? -parity : 1 - parity;
    node = std::min(node, image);
  }
  const auto place_of = [](const Term& term) { return std::tie(term.node.index, term.node.component, term.kind); };
  std::ranges::stable_sort(terms, {}, [&](const Term& term) { return std::pair(place_of(term), term.signal); });

  std::vector<Residual> all;
  std::map<std::pair<u32, std::vector<std::pair<u32, float>>>, size_t> numbers;
  for (auto first = terms.begin(); first != terms.end();) {
    const auto end =
        std::find_if(first, terms.end(), [&](const Term& term) { return place_of(term) != place_of(*first); });
    Residual residual = residual_of({std::exchange(first, end), end});
    if (residual.subjects.empty()) continue;
    std::vector<std::pair<u32, float>> ratios;
    for (const auto& [signal, weight] : residual.weights)
      ratios.emplace_back(signal, static_cast<float>(weight / residual.weights[0].second));
    const auto [entry, is_new] = numbers.try_emplace({residual.subjects[0], ratios}, all.size());
    if (is_new) {
      all.push_back(std::move(residual));
    } else if (!ratios.empty() &&
               std::abs(residual.weights[0].second) > std::abs(all[entry->second].weights[0].second)) {
      all[entry->second] = std::move(residual);
    }
  }
  return all;
}

/// Returns those residuals that are not zero, from the first block of steps that has any.
std::vector<SourceSymmetry::Residual> SourceSymmetry::broken(std::vector<Residual> all,
                                                             std::vector<SignalGenerator> generators, u64 steps) const {
  std::vector<bool> is_wanted(largest_weights_.size());
  for (const Residual& residual : all) {
    for (const auto& [signal, weight] : residual.weights) is_wanted[signal] = true;
  }
  SignalReader signals(std::move(generators), is_wanted);
  std::vector<double> worst(all.size());
  std::vector<Residual> found;
  for (u64 first = 0; first < steps && !all.empty() && found.empty(); first += steps_in_block) {
    for (u64 step = first; step < std::min(first + steps_in_block, steps); ++step) {
      signals.read(step);
      for (size_t i = 0; i < all.size(); ++i) {
        double sum = 0;
        for (const auto& [signal, weight] : all[i].weights) sum += weight * signals.values[signal];
        worst[i] = std::max(worst[i], std::abs(sum));
      }
    }
    const double strongest = signals.peaks.empty() ? 0 : std::ranges::max(signals.peaks);
    for (size_t i = 0; i < all.size(); ++i) {
      double allowed = 0;
      for (const auto& [signal, weight] : all[i].weights)
        allowed = std::max(allowed, largest_weights_[signal] *
                                        (drive_tolerance * signals.peaks[signal] + negligible_drive * strongest));
      if (all[i].weights.empty() || worst[i] > allowed) found.push_back(all[i]);
    }
  }
  std::ranges::stable_sort(found, {}, [](const Residual& each) { return std::ranges::min(each.subjects); });
  return found;
}

void SourceSymmetry::refuse(const YeeGrid& grid, u32 axis, const Residual& residual,
                            const std::vector<Residual>& under_other_mirror) const {
  const u32 culprit = std::ranges::min(residual.subjects);
  const Subject& subject = subjects_[culprit];
  const GridAxis& along = axes_[axis];
  const std::string mirror = mirror_words(axis, along.length);
  const auto involves_culprit = [&](const Residual& each) { return std::ranges::count(each.subjects, culprit) != 0; };
  if (std::ranges::none_of(under_other_mirror, involves_culprit)) {
    const std::string parity = fmt::format("has the wrong parity for {}: it needs {} = \"{}\", not \"{}\"", mirror,
                                           "xyz"[axis], to_string(other_kind(along.mirror)), to_string(along.mirror));
    if (under_other_mirror.empty()) subject.refuse("{}", parity);
    const Subject& rival = subjects_[std::ranges::min(under_other_mirror[0].subjects)];
    subject.refuse("{}. That does not suit {} ({}), so the scene has no mirror there", parity, rival.words,
                   rival.place);
  }
  const Point point = grid.position(residual.node);
  Point image = point;
  image[axis] = along.length - point[axis];
  subject.refuse(
      "is not symmetric about {}: on the grid, {} is {} at {} unlike at {}. It must be its own image or have a twin "
      "that "
      "is {}, or else take that mirror out of the symmetry",
      mirror, to_string(residual.node.component), residual.weights.empty() ? "loaded" : "driven", grid.text_of(point),
      grid.text_of(image), residual.weights.empty() ? "like it" : "driven in the same run");
}

void SourceSymmetry::check(const YeeGrid& grid, const std::vector<SignalGenerator>& generators, u64 steps) {
  for (u32 a = 0; a < 3; ++a) {
    if (!axes_[a].is_mirrored()) continue;
    const std::vector<Residual> found = broken(residuals(a, axes_[a].mirror), generators, steps);
    if (!found.empty()) refuse(grid, a, found[0], broken(residuals(a, other_kind(axes_[a].mirror)), generators, steps));
  }
  terms_ = std::vector<Term>();
}

}  // namespace weft::fdtd
