#pragma once

#include <weft/fdtd.hpp>
#include <weft/formats/kept_results.hpp>

namespace weft::formats {

/// An FDTD scene or a gprMax model, to look at or to step by hand. It needs no end, and to be looked at it needs no
/// sources. Its errors have their places in the scene. One thread at a time may use it.
class LiveFields {
 public:
  explicit LiveFields(const SceneSource& source);
  LiveFields(LiveFields&&) noexcept;
  LiveFields& operator=(LiveFields&&) noexcept;
  ~LiveFields();

  const fdtd::Scene& scene() const;

  /// Returns the box of a table that has the keys of one.
  fdtd::Box box(const SceneValue& region) const;

  /// The centres of the domain's cells.
  fdtd::Lattice cells() const;
  /// As `fdtd::map_materials`, with sheets and wires.
  fdtd::MaterialMap materials(const fdtd::Lattice& points) const;

  /// Puts the scene on a device, at step 0. The rest need that.
  void start(const Device& device);
  fdtd::Simulation& simulation();

  /// One frame of the fields as they are. `region` is a table with the keys of a box, and `stride` and `components` as
  /// a monitor of snapshots has them. With no components, it has all that the grid has.
  fdtd::Frames fields(const SceneValue& region);

  /// What the monitors have so far.
  NamedResults results();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace weft::formats
