#pragma once

#include <set>

#include "fdtd/structure/effective_medium.hpp"

namespace weft::fdtd {

/// The media that fill the whole cross-section of the domain, at each node along one axis. They are the grid's own
/// effective media, so smoothing, sheets and snapped conductors are in them. It does not refer to the structure.
class LayerStack {
 public:
  /// Makes a stack of the background alone, which has no end.
  LayerStack(const Structure& structure, u32 axis);

  /// Finds the layers that a wave with E along `polarization` meets, and the walls that end them. `box` holds what is
  /// to be told from the layers, and is infinite where it is open.
  LayerStack(const Structure& structure, u32 axis, u32 polarization, const Box& box);

  /// Returns an endless stack of the medium that this one has at a plane.
  LayerStack filled_as_at(size_t plane) const;

  /// Past its ends, the stack goes on as it ends.
  const EffectiveMedium& at(Component component, std::ptrdiff_t index) const;

  /// Returns whether it is the background all along.
  bool is_background() const { return is_background_; }

  /// Returns the wall at its low or its high end, if it has one.
  std::optional<Boundary> wall(size_t side) const { return walls_[side]; }

  /// Returns whether a shape is one of the layers, or a part of one.
  bool includes(const GeometricObject& object) const { return shapes_.contains(object.subject.place); }

  /// Returns the first node that lacks the medium which the stack has at its height.
  std::optional<Node> first_mismatch(const Structure& structure, std::span<const Node> nodes, u32 threads) const;

  /// Describes what makes a node differ from the stack, for a message that goes on from "meets".
  std::string describe_mismatch(const Structure& structure, const Node& node) const;

 private:
  u32 axis_;
  size_t first_ = 0;                                   ///< The index of the first node in the lists.
  std::array<std::vector<EffectiveMedium>, 6> media_;  ///< There is a list for each component.
  std::array<std::optional<Boundary>, 2> walls_{};
  std::set<std::string> shapes_;  ///< The places of the shapes in the scene.
  bool is_background_ = true;
};

/// Returns whether two media give a component the same update, but for rounding.
bool is_same_medium(const Structure& structure, Component component, const EffectiveMedium& first,
                    const EffectiveMedium& second);

}  // namespace weft::fdtd
