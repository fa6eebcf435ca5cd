#pragma once

#include <weft/fdtd.hpp>

#include "scenes/results/output_folder.hpp"

namespace weft::formats {

class Hdf5Writer;

/// The extensions that a monitor's result can be written with.
const Words& formats_of(const fdtd::Monitor& monitor);

/// One result on its way into a folder.
struct ResultTarget {
  OutputFolder& folder;
  const fdtd::PreparedScene& prepared;
  std::string name;
  Words formats;  ///< If it is empty, the default formats are written.
  bool is_finished;
  std::string monitor = name;  ///< The name of what has given the result, where the files have another.

  const fdtd::Scene& scene() const { return prepared.scene(); }
};

/// Gives the file its format's version, and says whether it is partial.
void mark_result(Hdf5Writer& file, const ResultTarget& target);

void write_result(const ResultTarget& target, const Table& table);
void write_result(const ResultTarget& target, const fdtd::Frames& frames);
void write_result(const ResultTarget& target, const fdtd::Phasors& phasors);

/// `formats_for` returns the formats of a result, given its name and that of its monitor.
void write_results(OutputFolder& folder, const fdtd::PreparedScene& scene, const fdtd::Results& results,
                   const std::function<Words(const std::string&, const std::string&)>& formats_for);

/// Writes the permittivity at the cells' centres, in the format that the name's extension gives. A picture of a 3D
/// scene shows its middle in z.
void write_geometry(OutputFolder& folder, const fdtd::PreparedScene& scene, const std::string& name);

/// Writes a picture of the grid's lines over the geometry. A 3D scene gets one across each axis, through its finest
/// cells.
void write_grid(OutputFolder& folder, const fdtd::PreparedScene& scene, const std::string& name);

}  // namespace weft::formats
