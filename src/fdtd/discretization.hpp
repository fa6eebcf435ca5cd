#pragma once

#include <mutex>
#include <weft/fdtd/prepared_scene.hpp>

#include "fdtd/clock.hpp"
#include "fdtd/structure/coefficient_cache.hpp"
#include "fdtd/structure/pml_media.hpp"

namespace weft::fdtd {

/// Chooses between `Scene::shapes` and `Scene::reference_shapes`.
enum class ShapeList { main, reference };

/// All that follows from a scene without its sources and monitors. Each part is computed by the first call that asks
/// for it, which throws `InputError` if the scene is wrong. Several threads may call at once.
class Discretization {
 public:
  /// It refers to the scene, of which only the sources, the monitors, the Bloch vector and the end may change.
  Discretization(const Scene& scene, double max_cache_bytes);

  static Discretization& of(const PreparedScene& prepared);

  const Scene& scene() const { return scene_; }

  /// Checks the domain, the materials and the shapes. The calls below do this first.
  void check_geometry();

  const YeeGrid& grid(Rules rules = Rules::current);
  const Structure& structure(Rules rules = Rules::current, ShapeList list = ShapeList::main);
  const PmlMedia& pml_media(Rules rules, ShapeList list);

  /// Refuses shapes that lack the scene's symmetry, and returns notes on those that fall unevenly on the grid.
  const std::vector<Note>& check_symmetry(Rules rules, ShapeList list, u32 threads);

  /// The caller must have checked the scene's Courant number and duration, with `check_scene_run`.
  Clock clock(Rules rules);

  CoefficientCache& coefficients() { return coefficients_; }

 private:
  const Scene& scene_;
  std::recursive_mutex mutex_;
  bool is_checked_ = false;
  std::map<Rules, YeeGrid> grids_;
  std::map<Rules, double> time_steps_;
  std::map<std::pair<Rules, ShapeList>, Structure> structures_;
  std::map<std::pair<Rules, ShapeList>, PmlMedia> pml_media_;
  std::map<std::pair<Rules, ShapeList>, std::vector<Note>> symmetry_notes_;
  CoefficientCache coefficients_;
};

/// Wraps a scene for a single call. It copies nothing, and keeps no coefficients.
inline PreparedScene prepare_for_one_use(const Scene& scene) { return PreparedScene(std::cref(scene), 0); }

}  // namespace weft::fdtd
