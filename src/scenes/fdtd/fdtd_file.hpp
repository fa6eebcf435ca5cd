#pragma once

#include <weft/fdtd.hpp>

#include "scenes/description/description.hpp"
#include "scenes/fdtd/fit_reports.hpp"
#include "scenes/origins.hpp"

namespace weft::formats {

/// A scene, and what else its file says.
struct FdtdFile {
  fdtd::Scene scene;
  Origins origins;
  std::map<std::string, Words> formats;  ///< By monitor, where they are given.
  std::vector<std::string> geometry_files;
  std::vector<Path> inputs;
  fdtd::Point source_step{};  ///< By these, a B-scan moves the sources and the probes from trace to trace.
  fdtd::Point probe_step{};
  std::optional<std::string> grid_file{};
  std::vector<fdtd::Note> warnings{};  ///< Their places are in the file.
  std::vector<FitReport> fits{};
};

/// Checks what was read from `file` against the key tables of an FDTD scene.
Description describe_fdtd(Entry root, const Path& file);

FdtdFile make_fdtd(const Description& description);

/// `make_fdtd` is these two. A scene that is only drawn needs no sources.
FdtdFile make_fdtd_parts(const Description& description);
void require_sources(const Description& description);

}  // namespace weft::formats
