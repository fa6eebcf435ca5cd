#pragma once

#include <weft/effects/system.hpp>

#include "render/atlas.hpp"

namespace weft::render {

/// The particles of all visible effects, as one picture shows them. Their sizes are in metres.
struct ShownParticles {
  struct Part {
    std::string effect;
    const effects::Look* look;
    Style style;
    size_t first = 0;
    size_t count = 0;

    size_t splats() const { return count * std::max<size_t>(look->mesh.triangles.size(), 1); }
  };

  std::vector<Part> parts;  ///< There is one for each style.
  Buffer<effects::Sprite> sprites;
  Buffer<u32> style_indices;
  Buffer<Style> styles;
};

/// Returns nothing if no visible particle lives. The buffers are scratch memory.
std::optional<ShownParticles> record_shown_particles(Commands& commands, effects::System& system, Atlas& atlas,
                                                     const PinholeCamera& camera, const effects::Viewpoint& viewpoint);

}  // namespace weft::render
