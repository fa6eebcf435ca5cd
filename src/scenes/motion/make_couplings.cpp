#include "scenes/motion/make_couplings.hpp"

namespace weft::formats {
namespace {

std::array<vec3f, 2> two_points(const Entry& entry) {
  return {make_vector(entry.list()[0]), make_vector(entry.list()[1])};
}

f32 coupling_factor(const Entry& entry) {
  const f32 factor = make_float(entry);
  if (factor == 0) entry.refuse("cannot be 0");
  return factor;
}

rigid::JointDef make_pulley(const Entry& table, rigid::BodyId a, rigid::BodyId b, MotionFile& file) {
  const std::array origins{file.scene.bodies[a.index].position, file.scene.bodies[b.index].position};
  if (table.has("breaking_torque"))
    file.warnings.push_back({table["breaking_torque"].place(),
                             "'breaking_torque' has no effect, as a rope only pulls. 'breaking_force' breaks it"});
  return rigid::pulley_joint(a, b, table.has("anchors") ? two_points(table["anchors"]) : origins,
                             two_points(table["ground_anchors"]), make_float(table["ratio"]));
}

rigid::JointDef make_toothed(const Entry& table, rigid::BodyId a, rigid::BodyId b, const FreeAxes& axes,
                             MotionFile& file) {
  const bool is_rack = table.type() == "rack";
  const auto axis = [&](size_t i) {
    return table.has("axes") ? make_direction(table["axes"].list()[i])
                             : axes.of(table["bodies"].list()[i], is_rack && i == 1 ? "slider" : "hinge");
  };
  const std::array both{axis(0), axis(1)};
  if (is_rack) {
    if (!table.has("radius") && !table.has("ratio")) table.refuse("needs the pinion's 'radius', or a 'ratio'");
    const f32 ratio = table.has("radius") ? 1 / coupling_factor(table["radius"]) : coupling_factor(table["ratio"]);
    return rigid::rack_joint(a, b, both[0], both[1], ratio);
  }
  if (table.has("breaking_force"))
    file.warnings.push_back(
        {table["breaking_force"].place(),
         "'breaking_force' has no effect, as gears only turn each other. 'breaking_torque' breaks them"});
  return rigid::gear_joint(a, b, both[0], both[1], coupling_factor(table["ratio"]));
}

}  // namespace

FreeAxes::FreeAxes(const Entry& root, const BodyNames& names) : names_(names) {
  for (const Entry& table : root.items_at("joints")) {
    if ((table.type() == "hinge" || table.type() == "slider") && table.has("bodies"))
      joints_.emplace(body_named(names, table["bodies"].list().back()).index, &table);
  }
}

vec3f FreeAxes::of(const Entry& name, std::string_view type) const {
  std::vector<vec3f> found;
  for (auto [each, end] = joints_.equal_range(body_named(names_, name).index); each != end; ++each) {
    if (each->second->type() == type) found.push_back(normalize(make_direction((*each->second)["axis"])));
  }
  if (found.empty() || !std::ranges::all_of(found, [&](vec3f axis) { return distance(axis, found[0]) < 1e-3F; }))
    name.refuse("has {}, which is the last body of {} {}, so the joint needs the key 'axes'", in_quotes(name.text()),
                found.empty() ? "no" : "more than one", type);
  return found[0];
}

bool is_coupling(const Entry& joint) {
  return joint.type() == "gear" || joint.type() == "rack" || joint.type() == "pulley";
}

rigid::JointDef make_coupling(const Entry& table, const BodyNames& names, const FreeAxes& axes, MotionFile& file) {
  const rigid::BodyId a = body_named(names, table["bodies"].list()[0]);
  const rigid::BodyId b = body_named(names, table["bodies"].list()[1]);
  rigid::JointDef joint =
      table.type() == "pulley" ? make_pulley(table, a, b, file) : make_toothed(table, a, b, axes, file);
  rigid::Coupling coupling = joint.coupling.value_or(rigid::Coupling());
  if (table.type() == "pulley" && table.has("length")) coupling.length = make_float(table["length"]);
  if (const Entry* carriers = table.type() == "rack" ? nullptr : table.find("carriers"))
    coupling.carriers = {{body_named(names, carriers->list().front()), body_named(names, carriers->list().back())}};
  joint.coupling = coupling;
  return joint;
}

}  // namespace weft::formats
