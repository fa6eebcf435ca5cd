#include "fdtd/discretization.hpp"

#include "base/contract.hpp"
#include "fdtd/check_scene.hpp"
#include "fdtd/symmetry/shape_symmetry.hpp"

namespace weft::fdtd {

Discretization::Discretization(const Scene& scene, double max_cache_bytes)
    : scene_(scene), coefficients_(max_cache_bytes) {
  if (!(max_cache_bytes >= 0)) refuse_input("max_cache_bytes", "it is {}, and must be 0 or more", max_cache_bytes);
}

void Discretization::check_geometry() {
  const std::scoped_lock lock(mutex_);
  if (!is_checked_) check_scene_geometry(scene_);
  is_checked_ = true;
}

const YeeGrid& Discretization::grid(Rules rules) {
  const std::scoped_lock lock(mutex_);
  check_geometry();
  return grids_.try_emplace(rules, scene_, rules).first->second;
}

Clock Discretization::clock(Rules rules) {
  const std::scoped_lock lock(mutex_);
  if (!time_steps_.contains(rules)) {
    std::vector structures{&structure(rules)};
    if (!scene_.reference_shapes.empty()) structures.push_back(&structure(rules, ShapeList::reference));
    time_steps_[rules] = choose_time_step(scene_, structures);
  }
  return make_clock(time_steps_[rules], scene_.duration);
}

const Structure& Discretization::structure(Rules rules, ShapeList list) {
  const std::scoped_lock lock(mutex_);
  const auto of_shapes = [&](const std::vector<Shape>& shapes, std::string_view name) {
    return &structures_.try_emplace({rules, list}, grid(rules), scene_, shapes, name).first->second;
  };
  switch (list) {
    case ShapeList::main: return *of_shapes(scene_.shapes, "shapes");
    case ShapeList::reference: return *of_shapes(scene_.reference_shapes, "reference_shapes");
  }
  internal_error("unknown list of shapes {}", static_cast<int>(list));
}

const PmlMedia& Discretization::pml_media(Rules rules, ShapeList list) {
  const std::scoped_lock lock(mutex_);
  const std::pair key(rules, list);
  if (!pml_media_.contains(key)) pml_media_.emplace(key, sample_pml_media(structure(rules, list)));
  return pml_media_.at(key);
}

const std::vector<Note>& Discretization::check_symmetry(Rules rules, ShapeList list, u32 threads) {
  const std::scoped_lock lock(mutex_);
  const std::pair key(rules, list);
  if (!symmetry_notes_.contains(key)) {
    const bool is_main = list == ShapeList::main;
    symmetry_notes_.emplace(
        key, check_shape_symmetry(structure(rules, list), scene_, is_main ? scene_.shapes : scene_.reference_shapes,
                                  is_main ? "shapes" : "reference_shapes", threads));
  }
  return symmetry_notes_.at(key);
}

}  // namespace weft::fdtd
