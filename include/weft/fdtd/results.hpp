#pragma once

#include <complex>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <variant>
#include <weft/fdtd/circuits.hpp>
#include <weft/table.hpp>

namespace weft::fdtd {

/// Components on a lattice, at each of some times or frequencies.
template <class T>
struct FieldSeries {
  Lattice lattice;
  std::vector<Component> components;
  std::vector<double> at;  ///< The times of E, which H is half a step behind, or the frequencies.
  std::vector<T> values;

  /// The values of `components[component]` for `at[frame]`.
  std::span<const T> field(std::size_t frame, std::size_t component = 0) const {
    return std::span(values).subspan((frame * components.size() + component) * lattice.count(), lattice.count());
  }
};

using Frames = FieldSeries<float>;
using Phasors = FieldSeries<std::complex<float>>;

/// Something that the user should know, about a member of the scene such as `shapes[2]`, or about the whole.
struct Note {
  std::string place;
  std::string text;
};

enum class Ending {
  duration,     ///< The time is up.
  decayed,      ///< The fields have fallen as far as was asked.
  noise_floor,  ///< They have fallen to the level of rounding, and cannot fall as far as was asked.
  steady,       ///< They no longer fall: what is left is static, or has no loss.
  unfinished,   ///< It was stopped, or can go on.
};

std::string_view to_string(Ending ending);

struct Results {
  Ending ending = Ending::unfinished;
  std::uint64_t steps = 0;
  double seconds = 0;  ///< The wall time of the steps.
  double level = 0;    ///< The root of the fields' energy when it was last checked, as a share of its peak.
  std::vector<Note> notes;
  std::map<std::string, std::variant<Table, Frames, Phasors>, std::less<>> monitors;
  /// For a scene that asks for them. The steps and seconds above are then sums over the ports' runs, and the ending and
  /// the level are those of the run that decayed least.
  std::optional<SMatrix> s_parameters{};

  /// These throw if there is no result of that name and kind.
  const Table& table(std::string_view name) const;
  const Frames& frames(std::string_view name) const;
  const Phasors& phasors(std::string_view name) const;
};

}  // namespace weft::fdtd
