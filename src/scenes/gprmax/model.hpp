// A gprMax model as a scene, by the conventions of gprMax 3.1.7.
#pragma once

#include "scenes/gprmax/model_grid.hpp"
#include "scenes/origins.hpp"

namespace weft::formats::gprmax {

enum class SourceType { voltage, hertzian, magnetic, line };

struct Source {
  const Command* command;
  SourceType type;
  size_t axis;
  Cell cell;
  double resistance = 0;
  double start = 0;
  double stop = infinity;
  fdtd::Waveform waveform;

  /// Returns gprMax's name for the type, such as "HertzianDipole".
  std::string_view type_name() const;
};

struct Receiver {
  const Command* command;
  Cell cell;
  std::string name;
  std::vector<size_t> outputs;  ///< Indices into `output_names`.
  /// Whether an array has put it on the far face of a 2D model's thin cell, where gprMax has no fields.
  bool is_on_far_face = false;
};

inline const Words output_names{"Ex", "Ey", "Ez", "Hx", "Hy", "Hz", "Ix", "Iy", "Iz"};

/// A snapshot, a geometry view, or a box whose geometry is saved.
struct View {
  const Command* command;
  Cell from;
  Cell to;
  Cell stride;
  std::string name;
  size_t step = 0;       ///< The step at which a snapshot is taken.
  bool is_fine = false;  ///< Whether a geometry view shows edges and not cells.
};

/// One node of H in the loop that measures a current.
struct LoopSegment {
  Cell cell;
  size_t component;
  double length;  ///< Negative where the loop runs down its axis.
};

class Model {
 public:
  /// `max_cache_bytes` is the memory in which the grid's coefficients may be kept from one run to the next.
  Model(const Path& file, const std::vector<std::string>& overrides, double max_cache_bytes = 0);
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;

  Commands commands;
  ModelGrid grid;
  Origins origins;
  fdtd::Scene scene;

  /// Returns `scene` for checks, runs and geometry views, which so share the work of laying it on the grid.
  const fdtd::PreparedScene& prepared() const { return prepared_.value(); }

  /// Whether it is read as Weft's first release read it, for a run that began there. That release numbered receivers in
  /// the file's order, gave a 2D array one layer, dropped each cell whose centre is on a triangle's side, kept poles
  /// from the background, let a conductor among voxels keep all its edges, made wires of all the rigid edges of a
  /// geometry file, and rounded a view's count of blocks down.
  bool is_first_release = false;

  std::string title;
  double time_step = 0;
  size_t iterations = 0;  ///< The samples of a trace, which is one more than the steps.
  Cell source_step{};
  Cell receiver_step{};
  std::vector<fdtd::Material> materials;  ///< In the order of gprMax's numbers.
  std::vector<Source> sources;            ///< In the order of `SourceType`.
  std::vector<Receiver> receivers;
  std::vector<View> snapshots;
  std::vector<View> geometry_views;
  std::vector<View> geometry_objects;  ///< The boxes of `#geometry_objects_write`.

  /// These return where a source or a receiver is in a trace, which counts from 0.
  Cell cell_of(const Source& source, size_t trace) const;
  Cell cell_of(const Receiver& receiver, size_t trace) const;

  /// If the checkpoint that `options` would resume is of this model as the first release read it, reads it in that way
  /// and adds a warning. All ranks of a team call it.
  void match_checkpoint(const Device& device, const fdtd::RunOptions& options);

  /// The main memory that the model and the files of so many traces take, besides the scene's monitors.
  double output_bytes(size_t traces) const;

  /// Gives the scene the sources and the monitors of a trace.
  void set_trace(size_t trace);

  /// The nodes that a receiver's output is a sum of. Those that are zero are left out.
  std::vector<LoopSegment> nodes_of(const Cell& cell, size_t output) const;

  /// The names of the scene's results.
  static std::string probe_name(const Cell& cell, size_t component);
  static std::string line_name(size_t source) { return fmt::format("line {}", source); }
  static std::string snapshot_name(const View& view) { return view.name + ".vti"; }

 private:
  void read(bool as_first_release);
  void read_time();
  void read_receivers();
  void read_receiver(const Command& command);
  void read_receiver_array(const Command& command);
  View read_view(const Command& command) const;
  View read_saved_box(const Command& command) const;

  double max_cache_bytes_;
  std::optional<fdtd::PreparedScene> prepared_;
};

/// These fill in parts of a model.
void read_pml(Model& model);
void read_geometry(Model& model);
void read_sources(Model& model);
fdtd::Source scene_source(const Model& model, size_t source, size_t trace);

}  // namespace weft::formats::gprmax
