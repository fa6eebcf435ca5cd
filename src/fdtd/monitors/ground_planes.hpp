#pragma once

#include "fdtd/monitors/monitor_plan.hpp"

namespace weft::fdtd {

/// An endless plane that bounds the space into which a box radiates: a wall of the domain, or a conductor's flat face.
struct GroundPlane {
  u32 axis;
  size_t side;  ///< It is 0 if the plane lies below the open space, and 1 if above.
  size_t plane;
  double coordinate;
  bool is_magnetic = false;
  bool is_shape = false;

  /// Returns how far a vector or an offset from the plane reaches into the open space.
  double height_of(double along_axis) const { return side == 0 ? along_axis : -along_axis; }
};

/// Returns the planes around a box that lies on the grid's planes, with at most one on each axis. They are the domain's
/// walls, and those conductors on which the box ends that fill the plane outside it. Refuses the monitor if space is
/// not open in any direction of an axis.
std::vector<GroundPlane> find_ground_planes(const MonitorContext& context, const Box& box);

/// Refuses the monitor if the wave could not exist beside the grounds. Returns false if it lights a ground from behind,
/// so that all the field in the open space is scattered.
bool lights_open_space(const IncidentWave& wave, const std::vector<GroundPlane>& grounds, const Subject& monitor);

/// Returns whether a wave's layers differ from the background anywhere in front of the grounds.
bool has_layers_in_open_space(const Structure& structure, const LayerStack& layers, const IncidentWave& wave,
                              const std::vector<GroundPlane>& grounds);

}  // namespace weft::fdtd
