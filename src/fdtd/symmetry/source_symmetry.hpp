#pragma once

#include "fdtd/clock.hpp"
#include "fdtd/grid/yee_grid.hpp"

namespace weft::fdtd {

struct SignalGenerator;

/// Lists what sources, ports and elements put on the nodes of the whole grid, and checks that the mirrors map it onto
/// itself. So it does not matter whether a source is its own image or that of another. With no mirror it lists nothing.
class SourceSymmetry {
 public:
  /// Only terms of one kind are compared with one another. A kind is any name that lasts, such as a literal.
  using Kind = std::string_view;

  explicit SourceSymmetry(const YeeGrid& grid) : axes_(grid.axes), is_needed_(grid.is_mirrored()) {}

  /// Lists `weight × signal`, which a mirror turns as it turns the node's field.
  void add_drive(const Subject& subject, const Node& node, Kind kind, u32 signal, double weight);

  /// Lists a constant, such as a conductivity, which the node's image must have too.
  void add_load(const Subject& subject, const Node& node, Kind kind, double value);

  /// Refuses the first subject that breaks the symmetry within so many steps, and then empties the list.
  void check(const YeeGrid& grid, const std::vector<SignalGenerator>& generators, u64 steps);

 private:
  static constexpr u32 no_signal = ~0U;

  struct Term {
    Node node;
    Kind kind;
    u32 signal;
    u32 subject;
    double weight;
  };

  /// A sum of signals that is zero if the terms of a node are the image of those opposite. It is empty if their loads
  /// differ.
  struct Residual {
    std::vector<std::pair<u32, double>> weights;
    Node node;
    std::vector<u32> subjects;
  };

  std::vector<Residual> residuals(u32 axis, Mirror mirror) const;
  Residual residual_of(std::span<const Term> terms) const;
  std::vector<Residual> broken(std::vector<Residual> all, std::vector<SignalGenerator> generators, u64 steps) const;
  [[noreturn]] void refuse(const YeeGrid& grid, u32 axis, const Residual& residual,
                           const std::vector<Residual>& under_other_mirror) const;

  std::array<GridAxis, 3> axes_;
  bool is_needed_;
  std::vector<Subject> subjects_;
  std::vector<Term> terms_;
  std::vector<double> largest_weights_;  ///< There is one for each signal.
};

}  // namespace weft::fdtd
