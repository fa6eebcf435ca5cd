// The modes of a guide, by the grid's own differences (Zhu and Brown, Opt. Express 10(17), 2002). A mode is so one of
// the stepped grid, and not only close to one. Its fields vary as exp(iβ w) along the normal w, where a difference over
// a cell Δ gives iK = 2i sin(βΔ/2) / Δ. With the inverse permittivity ξ, the wavenumber k of vacuum, and
// g = η₀ H × normal, Maxwell's equations become
//
//   (k² μ + Grad ξ_w Div - ξ P) g = K² ξ g          P = Rot μ_w⁻¹ Curl μ
//   e = ξ (K² + P) g / K k        E_w = i ξ_w Div g / k        η₀ H_w = -i μ_w⁻¹ Curl μ g / K
//
// Here Curl f = ∂f_v/∂u - ∂f_u/∂v and Rot = (∂/∂v, -∂/∂u). Only ξ appears, so a perfect conductor is a plain zero.
//
// A PML stretches an axis i by sᵢ. That is the same as a medium whose ε and μ along i are multiplied by s_u s_v / sᵢ²,
// with fields that are multiplied by sᵢ (Teixeira and Chew, IEEE Microw. Guided Wave Lett. 7(11), 1997).
//
// By reciprocity, the left eigenvector is area × (K² + P) g. That gives the group index dK/dk with no further solve.
#include "fdtd/modes/mode_solver.hpp"

#include <numeric>

#include "fdtd/modes/eigensolver.hpp"

namespace weft::fdtd {
namespace {

using Entries = std::vector<Eigen::Triplet<Complex>>;

SparseOperator operator_of(size_t rows, size_t columns, const Entries& entries) {
  SparseOperator matrix(static_cast<Eigen::Index>(rows), static_cast<Eigen::Index>(columns));
  matrix.setFromTriplets(entries.begin(), entries.end());
  return matrix;
}

void add_entry(Entries& entries, size_t row, size_t column, Complex value) {
  entries.emplace_back(static_cast<int>(row), static_cast<int>(column), value);
}

SparseOperator diagonal_operator(const ComplexVector& values) {
  Entries entries;
  for (size_t i = 0; i < values.size(); ++i) add_entry(entries, i, i, values[i]);
  return operator_of(values.size(), values.size(), entries);
}

ComplexVector transverse_field(ComplexVector along_u, const ComplexVector& along_v) {
  along_u.insert(along_u.end(), along_v.begin(), along_v.end());
  return along_u;
}

ComplexVector plain_vector(const Eigen::VectorXcd& vector) { return {vector.begin(), vector.end()}; }

/// Returns the product of the stretches along some axes, at each node of a component. With no PML, all are 1.
ComplexVector stretches_of(const CrossSection& section, const SectionStretch* stretch, Component component,
                           std::initializer_list<u32> axes) {
  ComplexVector all;
  for_each_index({}, section.size_of(component), [&](const Index& at) {
    Complex& product = all.emplace_back(1);
    for (const u32 a : axes)
      product *= stretch != nullptr ? (*stretch)[a][is_staggered(component, a) ? 1 : 0][at[a]] : 1;
  });
  return all;
}

/// The operators that do not depend on the frequency.
struct SectionOperators {
  SparseOperator div, grad, curl, rot;
  SparseOperator off_diagonal;
  Eigen::VectorXcd areas;

  SectionOperators(const CrossSection& section, const SectionMedia& media) {
    const size_t edges = section.edge_count();
    const Component vertex = component_of(Field::electric, section.normal);
    const Component face = component_of(Field::magnetic, section.normal);
    std::array<Entries, 4> entries;
    /// For each vertex and slot, the edges that meet there, with their lengths over the width of its cell.
    std::vector<std::array<std::vector<std::pair<size_t, double>>, 2>> meeting(section.count_of(vertex));
    for (u32 slot = 0; slot < 2; ++slot) {
      for_neighbours(section, slot, vertex, section.across(slot), [&](size_t edge, size_t node, auto... widths) {
        const auto [sign, of_edge, of_node] = std::array{widths...};
        add_entry(entries[0], node, edge, -sign / of_node);
        add_entry(entries[1], edge, node, sign / of_edge);
        meeting[node][slot].emplace_back(edge, of_edge / of_node);
      });
      for_neighbours(section, slot, face, section.across(1 - slot), [&](size_t edge, size_t node, auto... widths) {
        const auto [sign, of_edge, of_node] = std::array{widths...};
        add_entry(entries[2], node, edge, -CrossSection::sign_of_h(slot) * sign / of_node);
        add_entry(entries[3], edge, node, -CrossSection::sign_of_h(slot) * sign / of_edge);
      });
    }
    div = operator_of(meeting.size(), edges, entries[0]);
    grad = operator_of(edges, meeting.size(), entries[1]);
    curl = operator_of(section.count_of(face), edges, entries[2]);
    rot = operator_of(edges, section.count_of(face), entries[3]);

    Entries couplings;
    for (size_t node = 0; node < meeting.size(); ++node) {
      for (u32 slot = 0; slot < 2 && media.off_diagonal[node] != 0; ++slot) {
        for (const auto& driven : meeting[node][slot]) {
          for (const auto& [edge, share] : meeting[node][1 - slot])
            add_entry(couplings, driven.first, edge, media.off_diagonal[node] * share / 4);
        }
      }
    }
    off_diagonal = operator_of(edges, edges, couplings);
    const std::vector<double> all = section.areas();
    areas = Eigen::Map<const Eigen::VectorXd>(all.data(), std::ssize(all)).cast<Complex>();
  }

  /// Calls `visit(edge, node, sign of the link, edge's width, node's width)` for the neighbours along an axis.
  template <class Visit>
  static void for_neighbours(const CrossSection& section, u32 slot, Component other, u32 axis, const Visit& visit) {
    const Component e = section.e(slot);
    if (!section.has(e) || !section.has(other)) return;
    Index layer = section.size_of(e);
    layer[axis] = 1;
    for (const CrossSection::Link& link : section.links(axis)) {
      for_each_index({}, layer, [&](Index edge) {
        Index node = edge;
        std::tie(edge[axis], node[axis]) =
            is_staggered(e, axis) ? std::pair(link.cell, link.plane) : std::pair(link.plane, link.cell);
        visit(section.first_edge(slot) + section.number_of(e, edge), section.number_of(other, node), link.sign,
              section.line(axis, e).widths[edge[axis]], section.line(axis, other).widths[node[axis]]);
      });
    }
  }
};

/// The eigenproblem `a g = K² b g` at one frequency.
struct ModeProblem {
  double k;
  SparseOperator to_normal_e, to_normal_h, p, a, b;

  ModeProblem(const CrossSection& section, const SectionMedia& media, const SectionOperators& by, double frequency,
              const SectionStretch* stretch)
      : k(grid_wavenumber(frequency, media.time_step)) {
    // It returns what the PML multiplies 1 / ε or μ by.
    const auto factors_of = [&](Component component) {
      ComplexVector all = stretches_of(section, stretch, component, {0, 1, 2});
      const ComplexVector own = stretches_of(section, stretch, component, {axis_of(component), axis_of(component)});
      for (size_t i = 0; i < all.size(); ++i) all[i] = is_electric(component) ? own[i] / all[i] : all[i] / own[i];
      return all;
    };
    const auto medium_of = [&](Component component) {
      ComplexVector values = media.at(component, frequency);
      std::ranges::transform(values, factors_of(component), values.begin(), std::multiplies());
      return values;
    };
    const SparseOperator mu = diagonal_operator(transverse_field(medium_of(section.h(0)), medium_of(section.h(1))));
    ComplexVector inverse_mu = medium_of(component_of(Field::magnetic, section.normal));
    for (Complex& value : inverse_mu) value = 1.0 / value;
    ComplexVector diagonal = transverse_field(medium_of(section.e(0)), medium_of(section.e(1)));
    const ComplexVector factors = transverse_field(factors_of(section.e(0)), factors_of(section.e(1)));
    Entries cut;
    for (const auto& [row, column, value] : media.of_cut_edges(frequency)) {
      diagonal[row] = 0;
      add_entry(cut, row, column, value * std::sqrt(factors[row]) * std::sqrt(factors[column]));
    }
    b = diagonal_operator(diagonal) + operator_of(diagonal.size(), diagonal.size(), cut) + by.off_diagonal;
    to_normal_e = product(diagonal_operator(medium_of(component_of(Field::electric, section.normal))), by.div);
    to_normal_h = product(diagonal_operator(inverse_mu), product(by.curl, mu));
    p = product(by.rot, to_normal_h);
    a = k * k * mu + product(by.grad, to_normal_e) - product(b, p);
  }

  static SparseOperator product(const SparseOperator& left, const SparseOperator& right) { return left * right; }

  /// Returns K k D.
  Eigen::VectorXcd displacement(const Eigenpair& pair) const { return pair.value * pair.vector + p * pair.vector; }
};

/// Any mixture of modes with one eigenvalue is a mode. This picks those that are polarised most purely. The slight ramp
/// parts those of equal guides that lie far apart.
void separate_polarizations(std::span<Eigenpair> equals, const CrossSection& section, const ModeProblem& problem,
                            const Eigen::VectorXcd& areas) {
  Eigen::VectorXcd preference = Eigen::VectorXd::LinSpaced(areas.size(), 1e-3, 0).cast<Complex>();
  preference.head(static_cast<Eigen::Index>(section.first_edge(1))).array() += 1;
  Eigen::MatrixXcd g(areas.size(), std::ssize(equals));
  Eigen::MatrixXcd e = g;
  for (Eigen::Index i = 0; i < g.cols(); ++i) {
    g.col(i) = equals[static_cast<size_t>(i)].vector;
    e.col(i) = areas.cwiseProduct(problem.b * problem.displacement(equals[static_cast<size_t>(i)]));
  }
  const Eigen::MatrixXcd preferred = e.transpose() * preference.asDiagonal() * g;
  const std::vector<Eigenpair> mixtures = dense_eigenpairs((preferred + preferred.transpose()) / 2, e.transpose() * g);
  for (size_t i = 0; i < equals.size(); ++i) equals[i].vector = g * mixtures[i].vector;
}

/// A mode's stronger component of E is positive on the whole, or if its lobes cancel, in the first strong one.
double conventional_sign(const ComplexVector& e, size_t first_along_v) {
  const std::array parts{std::span(e).first(first_along_v), std::span(e).subspan(first_along_v)};
  const auto total = [](std::span<const Complex> part, const auto& of) {
    return std::transform_reduce(part.begin(), part.end(), 0.0, std::plus(), of);
  };
  const auto energy = [](Complex value) { return std::norm(value); };
  const std::span<const Complex> part = total(parts[0], energy) > 0.99 * total(parts[1], energy) ? parts[0] : parts[1];
  double lean = total(part, [](Complex value) { return value.real(); });
  if (std::abs(lean) < 0.1 * total(part, [](Complex value) { return std::abs(value); })) {
    const double strong = 0.7 * largest_magnitude(part);
    lean = std::ranges::find_if(part, [&](Complex value) { return std::abs(value) >= strong; })->real();
  }
  return lean < 0 ? -1 : 1;
}

/// Turns the fields of the equivalent medium into those of the grid.
void undo_stretch(GuidedMode& mode, const CrossSection& section, const SectionStretch* stretch) {
  const std::vector<double> areas = section.areas();
  for (u32 slot = 0; slot < 2; ++slot) {
    const ComplexVector of_e = stretches_of(section, stretch, section.e(slot), {section.across(slot)});
    const ComplexVector of_h = stretches_of(section, stretch, section.e(slot), {section.across(1 - slot)});
    for (size_t i = 0; i < of_e.size(); ++i) {
      const size_t edge = section.first_edge(slot) + i;
      mode.area_e.push_back(areas[edge] * of_h[i] * mode.e[edge]);
      mode.area_g.push_back(areas[edge] * of_e[i] * mode.g[edge]);
      mode.e[edge] /= of_e[i];
      mode.g[edge] /= of_h[i];
    }
  }
}

std::vector<GuidedMode> modes_near(const CrossSection& section, const SectionMedia& media,
                                   const SectionStretch* stretch, double frequency, double shift, size_t count) {
  const SectionOperators operators(section, media);
  const ModeProblem problem(section, media, operators, frequency, stretch);
  std::vector<Eigenpair> pairs = eigenpairs_near(problem.a, problem.b, shift, count);
  for (auto first = pairs.begin(); first != pairs.end();) {
    const auto differs = [&](const Eigenpair& pair) { return std::abs(pair.value - first->value) > 1e-7 * shift; };
    const auto end = std::find_if(first + 1, pairs.end(), differs);
    if (end - first > 1) separate_polarizations({first, end}, section, problem, operators.areas);
    first = end;
  }

  constexpr double nudge = 1e-4;
  const ModeProblem below(section, media, operators, frequency * (1 - nudge), stretch);
  const ModeProblem above(section, media, operators, frequency * (1 + nudge), stretch);
  std::vector<GuidedMode> modes;
  for (const Eigenpair& pair : pairs) {
    const Eigen::VectorXcd& g = pair.vector;
    const Complex root = std::sqrt(pair.value);
    const Complex wavenumber = root.real() + root.imag() < 0 ? -root : root;
    const Eigen::VectorXcd displacement = problem.displacement(pair);
    const Eigen::VectorXcd e = problem.b * displacement / (wavenumber * problem.k);
    const auto residual = [&](const ModeProblem& at) -> Eigen::VectorXcd { return at.a * g - pair.value * (at.b * g); };
    const auto overlap = [&](const Eigen::VectorXcd& first, const Eigen::VectorXcd& second) {
      return operators.areas.cwiseProduct(first).cwiseProduct(second).sum();
    };
    const Complex change =
        overlap(displacement, residual(above) - residual(below)) / overlap(displacement, problem.b * g);
    GuidedMode& mode =
        modes.emplace_back(GuidedMode{plain_vector(e),
                                      plain_vector(g),
                                      plain_vector(imaginary_unit / problem.k * (problem.to_normal_e * g)),
                                      plain_vector(-imaginary_unit / wavenumber * (problem.to_normal_h * g)),
                                      {},
                                      {},
                                      wavenumber,
                                      change / (2.0 * wavenumber * (above.k - below.k))});
    const Complex unit = 1.0 / std::sqrt(overlap(e, g) / (2 * vacuum_impedance));
    const double sign = conventional_sign(plain_vector(unit * e), section.first_edge(1));
    for (const auto field : GuidedMode::fields) scale_by(mode.*field, sign * unit);
    undo_stretch(mode, section, stretch);
  }
  return modes;
}

}  // namespace

std::vector<GuidedMode> solve_modes(const CrossSection& section, const SectionMedia& media, double frequency,
                                    size_t count) {
  // A TEM mode has the greatest index itself, so the shift lies a little above.
  const double shift = 1.01 * squared(grid_wavenumber(frequency, media.time_step)) * media.max_index_squared(frequency);
  return modes_near(section, media, nullptr, frequency, shift, count);
}

std::optional<GuidedMode> continue_through_pml(const CrossSection& section, const SectionMedia& media,
                                               const SectionStretch& stretch, double frequency,
                                               const GuidedMode& boxed) {
  // The PML has many modes of its own, of which a few may lie nearer than the guide's.
  constexpr size_t candidates = 5;
  const CrossSection& inner = *section.without_pml;
  const double shift = 1.001 * (boxed.wavenumber * boxed.wavenumber).real();
  std::optional<GuidedMode> best;
  double best_likeness = 0.7;
  for (GuidedMode& mode : modes_near(section, media, &stretch, frequency, shift, candidates)) {
    Complex likeness;
    inner.for_edges([&](u32 slot, Index at, size_t i) {
      const Component e = inner.e(slot);
      for (u32 a = 0; a < 3; ++a) at[a] += inner.line(a, e).nodes[0] - section.line(a, e).nodes[0];
      likeness +=
          boxed.area_e[i] * mode.g[section.first_edge(slot) + section.number_of(e, at)] / (2 * vacuum_impedance);
    });
    if (!(std::abs(likeness.real()) > best_likeness)) continue;
    best_likeness = std::abs(likeness.real());
    for (const auto field : GuidedMode::fields) scale_by(mode.*field, std::copysign(1.0, likeness.real()));
    best = std::move(mode);
  }
  return best;
}

}  // namespace weft::fdtd
