#pragma once

#include <weft/effects.hpp>

#include "rigid/rigid_test.hpp"

namespace weft::effects {

using rigid::is_near;
namespace t = terms;

inline const Accelerate gravity{{0, -9.81, 0}};

class WithSystem : public test::OnDevice {
 protected:
  InstanceId play(const Effect& effect, const InstanceDef& instance = {}) {
    system.add(effect);
    return system.start(effect.name, instance);
  }

  void run(int steps) {
    for (int i = 0; i < steps; ++i) system.step();
  }

  template <class T>
  std::vector<T> values(const std::string& effect, const Attribute<T>& attribute) {
    const auto stored = system.particles(effect)[attribute].read();
    return {stored.begin(), stored.end()};
  }

  u32 alive(const std::string& effect) { return system.statistics(effect).alive; }

  System system{device};
};

}  // namespace weft::effects
