// The incident field of a plane wave in layers, from an auxiliary grid that runs through them (Winton, Kosmas and
// Rappaport, IEEE Trans. Antennas Propag. 53(5), 2005). Its nodes v hold E and h in turn, and each steps as in yee.hpp:
//
//   v += Cb (-S (v_next - v_previous) - ΔP) - (1 - Ca) v
//
// A second line, the feed, has only the medium at the entry, and its first E is the waveform. The first line takes the
// feed's wave in through a total-field/scattered-field face, so the layers' echo passes the entry freely. An end with
// no wall has a long CPML, which matches any medium.
//
// For fields that go as zⁿ, with z = exp(-iω dt), a node's step becomes a v = v_previous - v_next, where a is its
// immittance. So the ratios t = v / v_previous obey t = 1 / (a + t_next), from the far end back, and cannot overflow in
// a metal as the fields would.
#include "fdtd/sources/incident_wave.hpp"

#include "base/contract.hpp"
#include "fdtd/structure/poles.hpp"

namespace weft::fdtd {
namespace {

/// The CPML has so many cells, and its σ rises with the cube of the depth. Its echo is below 1e-7.
constexpr std::ptrdiff_t tail_cells = 96;
constexpr double tail_strength = 0.25;

/// The CPML starts so many cells past the domain, so that no face of a box reaches it.
constexpr std::ptrdiff_t tail_gap = 2;

/// The tiny term keeps subnormal numbers away.
double flushed(double value) { return (value + 1e-200) - 1e-200; }

}  // namespace

IncidentLine::LineNode IncidentLine::make_node(const Structure& structure, Component component,
                                               const EffectiveMedium& medium, double width, double depth,
                                               double time_step) {
  LineNode node{.courant = speed_of_light * time_step / width};
  if (medium.conductivity == infinity) return node;
  double eps_or_mu = medium.eps_or_mu;
  for (const auto& [material, weight] : medium.weights) {
    if (!is_electric(component) || !medium.has_poles || weight == 0) continue;
    for (const Pole& pole : structure.materials[material].poles) {
      const DiscretePole discrete = discretize_pole(pole, time_step);
      eps_or_mu += weight * discrete.permittivity;
      node.poles.push_back({discrete.term, weight});
    }
  }
  const double damping =
      medium.conductivity * time_step / (2 * (is_electric(component) ? vacuum_permittivity : vacuum_permeability));
  node.cb = 1 / (eps_or_mu + damping);
  node.one_minus_ca = 2 * damping * node.cb;
  const double x = depth * node.courant;
  node.stretch = x / (1 + x);
  return node;
}

IncidentLine::IncidentLine(const Structure& structure, const IncidentWave& wave, const LayerStack& layers,
                           double time_step)
    : wave_(wave), axis_(structure.grid.axes[wave.axis]), time_step_(time_step) {
  const auto cells = static_cast<std::ptrdiff_t>(axis_.cells);
  const auto cell_width = [&](std::ptrdiff_t cell) {
    return axis_.width(static_cast<size_t>(std::clamp<std::ptrdiff_t>(cell, 0, cells - 1)), true);
  };
  const auto index_at = [&](std::ptrdiff_t plane) {
    return std::sqrt(layers.at(wave.e(), plane).eps_or_mu * layers.at(wave.h(), plane).eps_or_mu);
  };
  const auto depth_at = [&](std::ptrdiff_t halves, std::ptrdiff_t plane) {
    return halves <= 0 ? 0 : tail_strength * std::pow(real(halves) / real(2 * tail_cells), 3) / index_at(plane);
  };
  // Places count half cells from plane 0. A monitor's box may pass a periodic face, so there the line is longer.
  const std::ptrdiff_t gap = axis_.is_periodic() ? cells : tail_gap;
  const std::ptrdiff_t low = 2 * (static_cast<std::ptrdiff_t>(axis_.pml[0]) - gap);
  const std::ptrdiff_t high = 2 * (cells - static_cast<std::ptrdiff_t>(axis_.pml[1]) + gap);
  const std::ptrdiff_t first = layers.wall(0) ? 0 : low - 2 * tail_cells;
  const std::ptrdiff_t last = layers.wall(1) ? 2 * cells : high + 2 * tail_cells;
  for (std::ptrdiff_t place = first; place <= last; ++place) {
    const std::ptrdiff_t i = place >> 1;
    const Component component = place % 2 == 0 ? wave.e() : wave.h();
    const double width = place % 2 == 0 ? (cell_width(i - 1) + cell_width(i)) / 2 : cell_width(i);
    const double depth = depth_at(std::max(low - place, place - high), i);
    stack_.push_back(make_node(structure, component, layers.at(component, i), width, depth, time_step));
    if (depth == 0) crossing_steps_ += index_at(i) / (2 * stack_.back().courant);
  }
  for (size_t side = 0; side < 2; ++side) {
    LineNode& end = side == 0 ? stack_.front() : stack_.back();
    if (layers.wall(side) == Boundary::pmc) end.courant *= 2;
    if (layers.wall(side) != Boundary::pmc) end = {};
  }
  const auto entry = static_cast<std::ptrdiff_t>(axis_.nearest_plane(wave.entry));
  entry_ = static_cast<size_t>(wave.direction > 0 ? 2 * entry - first : last - 2 * entry);
  if (wave.direction < 0) std::ranges::reverse(stack_);

  const std::ptrdiff_t before = wave.direction > 0 ? entry - 1 : entry;
  feed_.push_back(stack_[entry_]);
  for (std::ptrdiff_t place = 1; place < 2 * (tail_gap + tail_cells); ++place) {
    const bool is_e = place % 2 == 0;
    feed_.push_back(make_node(structure, is_e ? wave.e() : wave.h(),
                              is_e ? layers.at(wave.e(), entry) : layers.at(wave.h(), before),
                              cell_width(2 * entry - 1 - before), depth_at(place - 2 * tail_gap, entry), time_step));
  }
  feed_.emplace_back();
  WEFT_EXPECTS(feed_.front().cb != 0 && entry_ >= 2);
}

double IncidentLine::LineNode::step_poles() {
  double sum = 0;
  for (PoleState& pole : poles) {
    const auto change_by = [&](const vec3f& row) { return row.x * pole.p + row.y * pole.r + row.z * value; };
    const double change = change_by(pole.term.p_change);
    if (pole.term.has_rate) pole.r = flushed(pole.r + change_by(pole.term.r_change));
    pole.p = flushed(pole.p + change);
    sum += pole.weight * change;
  }
  return sum;
}

/// With no frequency shift, the CPML of cpml.cpp has b = 1 - 2g and c = -2g (1 - g).
void IncidentLine::LineNode::step(double difference) {
  if (stretch != 0) {
    difference = (1 - stretch) * difference + psi;
    psi = flushed(psi - 2 * stretch * difference);
  }
  const double curl = -courant * difference - step_poles();
  value = flushed(value + cb * curl - one_minus_ca * value);
}

std::complex<double> IncidentLine::LineNode::immittance(std::complex<double> root_of_z) const {
  WEFT_EXPECTS(cb != 0);
  const std::complex<double> rise = root_of_z * root_of_z - 1.0;
  std::complex<double> response = (rise + one_minus_ca) / cb;
  for (const PoleState& pole : poles) {
    const auto& [p_change, r_change] = std::pair(pole.term.p_change, pole.term.r_change);
    // The rate, which a Debye pole lacks, is (r_change.x p + r_change.z E) times this.
    const std::complex<double> lag = 1.0 / (rise - double{r_change.y});
    const std::complex<double> p = (double{p_change.z} + double{p_change.y} * r_change.z * lag) /
                                   (rise - double{p_change.x} - double{p_change.y} * r_change.x * lag);
    response += pole.weight * rise * p;
  }
  return response / (root_of_z * courant) * (rise + 2 * stretch) / ((1 - stretch) * rise);
}

/// Steps every other node from `first` on. The node `corrected` has `correction` added to its difference.
void IncidentLine::step_nodes(Nodes& nodes, size_t first, size_t corrected, double correction) {
  for (size_t i = first; i < nodes.size(); i += 2) {
    const double difference = (i + 1 < nodes.size() ? nodes[i + 1].value : 0) - (i > 0 ? nodes[i - 1].value : 0);
    nodes[i].step(i == corrected ? difference + correction : difference);
  }
}

void IncidentLine::step(double next, std::span<double> e, std::span<double> h) {
  WEFT_EXPECTS(!e.empty() && h.size() == e.size() + 1 && entry_ + 2 * e.size() <= stack_.size() + 1);
  step_nodes(feed_, 1, 0, 0);
  // The h before the feed is the one that would bring its first E to the next value.
  LineNode& start = feed_.front();
  const double sent_e = start.value;
  const double curl = (next - sent_e + start.one_minus_ca * sent_e) / start.cb;
  const double sent_h = feed_[1].value + (curl + start.step_poles()) / start.courant;
  step_nodes(feed_, 2, 0, 0);
  start.value = next;

  const double sign = wave_.sign_of_h();
  if (e.size() == 1) {
    e[0] = sent_e;
    h[0] = sign * sent_h;
    h[1] = sign * feed_[1].value;
    return;
  }
  step_nodes(stack_, 1, entry_ - 1, -sent_e);
  for (size_t i = 0; i < e.size(); ++i) e[i] = stack_[entry_ + 2 * i].value;
  for (size_t i = 0; i < h.size(); ++i)
    h[i] = entry_ + 2 * i <= stack_.size() ? sign * stack_[entry_ + 2 * i - 1].value : 0;
  h[0] += sign * sent_h;
  step_nodes(stack_, 0, entry_, -sent_h);
}

double IncidentLine::peak() const {
  double most = 0;
  for (const LineNode& node : stack_) most = node.stretch == 0 ? std::max(most, std::abs(node.value)) : most;
  return most;
}

std::complex<double> IncidentLine::root_of_z(double frequency) const {
  return std::polar(1.0, -std::numbers::pi * frequency * time_step_);
}

/// Returns t for the nodes from `first` on, and 0 for the others and for one past the end.
std::vector<std::complex<double>> IncidentLine::forward_ratios(const Nodes& nodes, size_t first,
                                                               std::complex<double> root_of_z) {
  std::vector<std::complex<double>> ratios(nodes.size() + 1);
  for (size_t i = nodes.size(); i-- > first;) {
    if (nodes[i].cb != 0) ratios[i] = 1.0 / (nodes[i].immittance(root_of_z) + ratios[i + 1]);
  }
  return ratios;
}

IncidentLine::Solution IncidentLine::solve(double frequency) const {
  const std::complex<double> root = root_of_z(frequency);
  const std::vector<std::complex<double>> ratios = forward_ratios(stack_, entry_, root);
  // The echo has this ratio of the h before the entry to the E on it.
  std::complex<double> echo;
  for (size_t i = 0; i < entry_; ++i) echo = stack_[i].cb == 0 ? 0 : 1.0 / (echo - stack_[i].immittance(root));
  const std::complex<double> sent_h = 1.0 / forward_ratios(feed_, 0, root)[0];

  Solution solution;
  solution.line_ = this;
  std::vector<std::complex<double>>& v = solution.values_;
  v.resize(stack_.size());
  v[entry_] = wave_.amplitude * (sent_h - echo) / (1.0 / ratios[entry_] - echo);
  for (size_t i = entry_ + 1; i < v.size(); ++i) v[i] = ratios[i] * v[i - 1];
  // Followed back into a metal, the field grows without bound. It ends where a float could no longer cancel it.
  const double most = 1e6 * std::abs(wave_.amplitude);
  for (size_t i = entry_; i > 0 && stack_[i].cb != 0 && std::abs(v[i]) < most; --i)
    v[i - 1] = v[i + 1] + stack_[i].immittance(root) * v[i];
  return solution;
}

std::complex<double> IncidentLine::Solution::at(Component component, double coordinate) const {
  const IncidentWave& wave = line_->wave_;
  const Nodes& nodes = line_->stack_;
  if (component != wave.e() && component != wave.h()) return 0;
  const double halves =
      2 * wave.direction * (line_->axis_.plane_number(coordinate) - line_->axis_.plane_number(wave.entry));
  const auto i = static_cast<size_t>(std::clamp(std::round(real(line_->entry_) + halves), 0.0, real(nodes.size() - 1)));
  if (is_electric(component)) {
    WEFT_EXPECTS(i % 2 == 0);
    return values_[i];
  }
  const double unit = wave.sign_of_h() / vacuum_impedance;
  if (i % 2 == 1) return unit * values_[i];
  // H is odd about a magnetic wall, and even about an electric one.
  if (i == 0 || i + 1 == nodes.size()) return nodes[i].courant != 0 ? 0 : unit * values_[i == 0 ? 1 : i - 1];
  const double before = nodes[i - 1].courant;
  const double after = nodes[i + 1].courant;
  return unit * (before * values_[i - 1] + after * values_[i + 1]) / (before + after);
}

double IncidentLine::intensity(double frequency) const {
  const std::vector<std::complex<double>> ratios = forward_ratios(feed_, 0, root_of_z(frequency));
  return squared(wave_.amplitude) / (4 * vacuum_impedance) * (1.0 / ratios[0] + ratios[1]).real();
}

}  // namespace weft::fdtd
