#pragma once

#include <weft/fdtd/results.hpp>
#include <weft/fdtd/scene.hpp>

#include "fdtd/solver/archive.hpp"

namespace weft::fdtd {

/// The name under which a run gives its column of the S-matrix. No monitor can have it.
inline constexpr std::string_view s_column_name;

/// Joins the results of the runs for S-parameters, of which there is one for each excited port. It does not refer to
/// the scene.
class PortSweep {
 public:
  /// The scene must have `s_parameters`, and have been checked.
  explicit PortSweep(const Scene& scene);

  size_t runs() const { return matrix_.excited.size(); }
  size_t runs_done() const { return done_.size(); }

  /// Returns a hash of what the runs' own fingerprints leave out: the names, and which ports are excited.
  u64 fingerprint() const { return fingerprint_; }

  void add(Results results) { done_.push_back(std::move(results)); }

  /// Returns the results of all runs that were added.
  Results joined() &&;

  void persist(Archive& archive);

 private:
  SMatrix matrix_;  ///< It has no values yet.
  std::map<std::string, std::vector<std::string>, std::less<>> result_names_;
  u64 fingerprint_;
  std::vector<Results> done_;
};

}  // namespace weft::fdtd
