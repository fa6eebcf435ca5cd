// Groups the edges that a lossy or dispersive surface cuts by their cells. interfaces.cpp says what for.
#pragma once

#include "fdtd/structure/interface_edges.hpp"

namespace weft::fdtd {

/// The cut edges of one cell, where the surface slants.
struct SurfacePatch {
  struct Lane {
    u32 edge;
    double normal;  ///< The component of the surface's normal along the edge.
    double weight;  ///< The cell's share of the edge's cross-section. It is 0 for an image in a mirror.
  };

  Index cell;
  MaterialPair materials;
  std::vector<Lane> lanes;
};

struct SurfacePatches {
  std::vector<SurfacePatch> slanted;   ///< They are in the order of their cells in memory.
  std::vector<double> series_weights;  ///< The share of each edge's cross-section in which its parts are in series.
};

/// With `adds_images`, the edges are those on one side of the scene's mirrors, and their images complete the cells.
SurfacePatches find_surface_patches(const YeeGrid& grid, const std::vector<InterfaceEdge>& edges, bool adds_images);

}  // namespace weft::fdtd
