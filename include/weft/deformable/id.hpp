#pragma once

#include <weft/rigid/body.hpp>

namespace weft::deformable {

enum class Kind : u32 { cloth, soft_body, fluid };

/// Names a cloth, a soft body or a fluid for as long as it is in its system, and no other ever. The default names none.
struct Id {
  u32 serial = 0;

  friend constexpr bool operator==(Id, Id) = default;
  friend constexpr auto operator<=>(Id, Id) = default;
  constexpr explicit operator bool() const { return serial != 0; }
};

}  // namespace weft::deformable
