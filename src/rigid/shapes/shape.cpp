#include <mutex>

#include "base/contract.hpp"
#include "base/overloaded.hpp"
#include "rigid/shapes/hull.hpp"
#include "rigid/shapes/mass.hpp"
#include "rigid/shapes/moving_mesh.hpp"
#include "rigid/shapes/triangles.hpp"

namespace weft::rigid {

struct Shape::State {
  explicit State(Shape::Form&& given) : form(std::move(given)) {}

  const Shape::Form form;
  std::mutex mutex;
  std::unique_ptr<const PreparedShape> as_given;
  std::unique_ptr<const PreparedShape> as_hull;
  /// These two are for a mesh that moves. It has no pieces if it needs too many, so that it is not cut again in vain.
  std::optional<std::vector<PreparedShape>> pieces;
  std::optional<MassProperties> mass;
};

namespace {

/// Within these sizes a volume, which goes as the cube, is far from the ends of a float's range.
constexpr f32 min_size = 1e-6F;
constexpr f32 max_size = 1e9F;

PreparedShape round_shape(ShapeType type, vec3f size, f32 inner_radius) {
  const Geometry geometry{size, inner_radius, type};
  return {.geometry = geometry, .mass = mass_of(bands_of(geometry))};
}

PreparedShape prepare_round_shape(ShapeType type, f32 radius, f32 height, std::optional<f32> top_radius,
                                  const InputChecker& checker) {
  WEFT_EXPECTS(type == ShapeType::capsule || type == ShapeType::cylinder);
  const f32 top = checker.within("its top radius", top_radius.value_or(0), 0, max_size);
  checker.within("its radius", radius, top < min_size ? min_size : 0, max_size);
  const vec3f size(radius, checker.within("its height", height, min_size, max_size) / 2, top_radius.value_or(radius));
  const f32 middle = (size.x + size.z) / 2;
  if (type == ShapeType::cylinder)
    return round_shape(type, size, min(size.y, middle * height / std::hypot(height, size.x - size.z)));
  if (abs(size.x - size.z) < height) return round_shape(type, size, middle);

  // One of the capsule's spheres holds the other.
  PreparedShape sphere = round_shape(ShapeType::sphere, vec3f(max(size.x, size.z)), max(size.x, size.z));
  sphere.mass.center = sphere.pose.position = {0, size.x > size.z ? -size.y : size.y, 0};
  return sphere;
}

PreparedShape prepare_box(vec3f size, const InputChecker& checker) {
  for (u32 a = 0; a < 3; ++a) checker.within("its size", size[a], min_size, max_size);
  const f32 volume = size.x * size.y * size.z;
  const vec3f moments = volume / 12 * ((size * size).yzx() + (size * size).zxy());
  return {.geometry = {size / 2, min({size.x, size.y, size.z}) / 2, ShapeType::box},
          .mass = {volume, {}, {moments.x, 0, 0, 0, moments.y, 0, 0, 0, moments.z}}};
}

PreparedShape prepare_form(const Shape::Form& form, const InputChecker& checker) {
  return std::visit(
      Overloaded{
          [&](const Sphere& sphere) {
            return round_shape(ShapeType::sphere,
                               vec3f(checker.within("its radius", sphere.radius, min_size, max_size)), sphere.radius);
          },
          [&](const Box& box) { return prepare_box(box.size, checker); },
          [&](const Capsule& given) {
            return prepare_round_shape(ShapeType::capsule, given.radius, given.height, given.top_radius, checker);
          },
          [&](const Cylinder& given) {
            return prepare_round_shape(ShapeType::cylinder, given.radius, given.height, given.top_radius, checker);
          },
          [&](const Cone& cone) {
            return prepare_round_shape(ShapeType::cylinder, cone.radius, cone.height, 0.0F, checker);
          },
          [&](const Hull& hull) { return prepare_hull(hull.points, checker); },
          [&](const Plane& plane) {
            return PreparedShape{{{1, 1, 1}, 1, ShapeType::plane},
                                 {{}, rotation_between({0, 1, 0}, checker.direction("its normal", plane.normal))}};
          },
          [&](const Mesh& mesh) { return prepare_triangles(mesh, ShapeType::mesh, checker); },
          [&](const HeightField& field) {
            return prepare_triangles(mesh_of(field, checker), ShapeType::height_field, checker);
          }},
      form);
}

}  // namespace

std::shared_ptr<Shape::State> Shape::make(Form form) { return std::make_shared<State>(std::move(form)); }
const Shape::Form& Shape::form() const { return state_->form; }

const PreparedShape& ShapeInternals::prepare(const Shape& shape, bool as_hull, const InputChecker& checker) {
  Shape::State& state = *shape.state_;
  const Mesh* hull_of = as_hull ? std::get_if<Mesh>(&state.form) : nullptr;
  const std::scoped_lock lock(state.mutex);
  std::unique_ptr<const PreparedShape>& known = hull_of != nullptr ? state.as_hull : state.as_given;
  if (!known) {
    PreparedShape made =
        hull_of != nullptr ? prepare_hull(corners_of(*hull_of, checker), checker) : prepare_form(state.form, checker);
    made.update_hash();
    known = std::make_unique<const PreparedShape>(std::move(made));
  }
  return *known;
}

std::span<const PreparedShape> ShapeInternals::pieces(const Shape& shape, bool moves, const InputChecker& checker) {
  Shape::State& state = *shape.state_;
  const Mesh* mesh = std::get_if<Mesh>(&state.form);
  if (mesh == nullptr || !moves) return {&prepare(shape, false, checker), 1};
  const std::scoped_lock lock(state.mutex);
  if (!state.pieces) state.pieces = pieces_of_mesh(*mesh, checker);
  if (state.pieces->empty()) refuse_too_many_pieces(checker);
  return *state.pieces;
}

MassProperties ShapeInternals::mass(const Shape& shape, const InputChecker& checker) {
  Shape::State& state = *shape.state_;
  const Mesh* mesh = std::get_if<Mesh>(&state.form);
  if (mesh == nullptr) return prepare(shape, false, checker).mass;
  const std::scoped_lock lock(state.mutex);
  if (!state.mass) state.mass = mass_of_mesh(*mesh, checker);
  return *state.mass;
}

MassProperties Shape::mass_properties() const { return ShapeInternals::mass(*this, InputChecker("shape")); }

}  // namespace weft::rigid
