#include <weft/rigid/memory.hpp>

#include "rigid/shapes/prepared_shape.hpp"
#include "rigid/solver/joint.hpp"
#include "rigid/workspace.hpp"
#include "rigid/world/kept_definition.hpp"

namespace weft::rigid {
namespace {

size_t static_leaf_count(const Shape& shape) {
  if (const auto* mesh = std::get_if<Mesh>(&shape.form())) return mesh->triangles.size();
  if (const auto* field = std::get_if<HeightField>(&shape.form())) return 2 * field->heights.size();
  return 1;
}

/// Returns the number of colliders that a world makes for a body. It cuts a moving mesh, which keeps its pieces.
size_t collider_count(const BodyDef& body) {
  size_t count = 0;
  for (const Collider& collider : body.colliders) {
    const bool is_cut = body.motion != Motion::fixed && std::holds_alternative<Mesh>(collider.shape.form());
    try {
      count += is_cut ? ShapeInternals::pieces(collider.shape, true, InputChecker("shape")).size() : 1;
    } catch (const InputError&) {
      // An estimate refuses nothing. `World::add` will, with the body's name.
      ++count;
    }
  }
  return count;
}

}  // namespace

double device_bytes(std::span<const BodyDef> bodies, size_t joints) {
  // A leaf has two nodes, and the scratch buffers that build the tree take about as much as four more.
  constexpr size_t leaf_bytes = 6 * sizeof(BvhNode);
  size_t colliders = 0;
  size_t leaves = 0;
  size_t moving = 0;
  for (const BodyDef& body : bodies) {
    const size_t count = collider_count(body);
    colliders += count;
    if (body.motion != Motion::fixed) moving += count;
    for (const Collider& collider : body.colliders)
      leaves += body.motion == Motion::fixed ? static_leaf_count(collider.shape) : 0;
  }
  leaves += moving;
  const u32 contacts = Workspace::initial_contacts(moving);
  return Workspace::bytes_for(bodies.size(), {2 * contacts, contacts}) +
         static_cast<double>(bodies.size() * sizeof(Body) + joints * sizeof(Joint) +
                             colliders * (sizeof(ColliderData) + sizeof(Proxy)) + leaves * leaf_bytes);
}

double host_bytes(const BodyDef& body) {
  // This covers the allocator's headers, the body's entry in the registry, and its place in the lists to upload.
  constexpr size_t bookkeeping = 128;
  return static_cast<double>(sizeof(Body) + sizeof(KeptDefinition) + bookkeeping + body.name.size() +
                             body.colliders.size() * sizeof(Collider) +
                             collider_count(body) * 2 * sizeof(ColliderData));
}

size_t max_bodies(const Device& device) { return max_elements<Body>(device); }

}  // namespace weft::rigid
