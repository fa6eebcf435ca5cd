// The files that gprMax writes, in its layouts.
#pragma once

#include <weft/formats/kept_results.hpp>

#include "files/pictures/image.hpp"
#include "scenes/gprmax/model.hpp"

namespace weft::formats::gprmax {

/// For each receiver, and each of its outputs, a sample for each iteration.
using Traces = std::vector<std::vector<std::vector<float>>>;

Traces receiver_traces(const Model& model, size_t trace, const fdtd::Results& results);

/// Returns the receivers, the lines and the snapshots, by their names in gprMax.
NamedResults named_outputs(const Model& model, size_t trace, const std::shared_ptr<const fdtd::Results>& results);

/// Returns the bytes of a .out file.
std::string trace_file(const Model& model, size_t trace, const fdtd::Results& results, const Traces& traces);

/// Reads back what `trace_file` has written for the receivers.
Traces read_traces(const Model& model, const Path& file);

/// These return a _merged.out file, and a picture of the B-scan. The picture shows the first receiver's strongest
/// output among those of its first kind: E, H or current.
std::string merged_file(const Model& model, const std::vector<Traces>& scan);
Image scan_picture(const Model& model, const std::vector<Traces>& scan);

/// These return the bytes of a .vti file, or of a .vtp file for a view of edges.
std::string snapshot_file(const Model& model, const View& view, const fdtd::Frames& frames);
std::string geometry_file(const Model& model, const View& view, size_t trace);

/// The bytes of the two files of a `#geometry_objects_write`.
struct GeometryObjectsFiles {
  std::string cells;      ///< For NAME.h5.
  std::string materials;  ///< For NAME_materials.txt.
};

GeometryObjectsFiles geometry_objects_files(const Model& model, const View& view);

}  // namespace weft::formats::gprmax
