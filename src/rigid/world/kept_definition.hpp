// The part of a `BodyDef` that a world keeps on the host, so that it can make the body anew after a change. The rest
// is the body's state on the device, and its name and its motion in the registry.
#pragma once

#include <weft/rigid/body_def.hpp>

#include "rigid/device_types.hpp"

namespace weft::rigid {

/// Which events a body asks for of its contacts.
struct ContactReports {
  bool beginning_and_ending = false;
  bool persisting = false;
  f32 min_impulse = 0;

  bool any() const { return beginning_and_ending || persisting; }

  /// A least impulse is for the sum over a pair of bodies, which only the host can take. So it needs records of each
  /// step, as contacts that persist do.
  u32 collider_flags() const {
    if (!any()) return 0;
    return ColliderData::reports_contacts | (persisting || min_impulse > 0 ? ColliderData::reports_each_step : 0U);
  }

  static constexpr u32 all_collider_flags = ColliderData::reports_contacts | ColliderData::reports_each_step;
};

struct KeptDefinition {
  std::vector<Collider> colliders;
  std::optional<f32> mass;
  std::optional<vec3f> center_of_mass;
  std::optional<vec3f> inertia;
  Quat inertia_rotation;
  bool can_sleep = true;
  ContactReports reports;
};

inline ContactReports reports_of(const BodyDef& def) {
  return {def.reports_contacts, def.reports_persisting_contacts, def.min_contact_impulse};
}

inline KeptDefinition keep(const BodyDef& def) {
  return {def.colliders,        def.mass,      def.center_of_mass, def.inertia,
          def.inertia_rotation, def.can_sleep, reports_of(def)};
}

/// Returns the definition of such a body at rest at the origin.
inline BodyDef definition_from(const KeptDefinition& kept, const std::string& name, Motion motion) {
  return {.name = name,
          .motion = motion,
          .colliders = kept.colliders,
          .mass = kept.mass,
          .center_of_mass = kept.center_of_mass,
          .inertia = kept.inertia,
          .inertia_rotation = kept.inertia_rotation,
          .can_sleep = kept.can_sleep,
          .reports_contacts = kept.reports.beginning_and_ending,
          .reports_persisting_contacts = kept.reports.persisting,
          .min_contact_impulse = kept.reports.min_impulse};
}

}  // namespace weft::rigid
