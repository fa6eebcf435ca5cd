// A step is leapfrog: half of the way, the forces, and the other half. That is exact under a constant acceleration, and
// keeps the energy of an orbit. Collisions and kills come after it.
#include "effects/compiler/program.hpp"
#include "ir/overloaded.hpp"

namespace weft::effects {
namespace {

using ir::make;

/// A lifetime that ends within this share of a step after the step's end, ends in it. Else rounding would decide.
constexpr f32 early_death = 1e-3F;

/// And the members of a `Flight` that they come back from.
constexpr std::array<std::pair<const char*, const char*>, 5> flight_columns{{{"#leg_position", "from"},
                                                                             {"#leg_velocity", "from_velocity"},
                                                                             {"position", "to"},
                                                                             {"velocity", "to_velocity"},
                                                                             {"#leg_seconds", "seconds"}}};

template <class... Kinds>
bool is_any_of(const Update& update) {
  return (std::holds_alternative<Kinds>(update) || ...);
}

bool is_force(const Update& update) {
  if (const auto* set = std::get_if<Set>(&update)) return set->attribute == "velocity";
  return !is_any_of<Kill, CollideWithPlane, CollideWithBodies, RunKernel>(update);
}

/// Null stands for half of the way.
std::vector<const Update*> in_order(const std::vector<Update>& updates) {
  const auto end_of_forces = std::find_if(updates.rbegin(), updates.rend(), is_force).base();
  std::vector<const Update*> order{nullptr};
  std::vector<const Update*> later{nullptr};
  for (auto update = updates.begin(); update != updates.end(); ++update) {
    const bool waits = update >= end_of_forces || is_any_of<Kill, CollideWithPlane, CollideWithBodies>(*update);
    (waits ? later : order).push_back(&*update);
  }
  order.insert(order.end(), later.begin(), later.end());
  return order;
}

class StageWriter {
 public:
  /// `before` is what ended the last stage.
  StageWriter(Blueprint& blueprint, const Update* before)
      : k_(blueprint, "update_particles"), is_first_(before == nullptr) {
    k_.define_columns(is_first_ ? "settled" : "moving");
    k_.define("#moment", [this] { return k_.state("seconds"); });
    k_.define("#epoch", [this] { return k_.state("epoch"); });
    k_.define_changing("dt", [this] { return k_["#span"]; });
    k_.define_surroundings();
    if (is_first_) begin_step();
    if (const auto* bodies = std::get_if<CollideWithBodies>(before)) {
      for (const auto& [column, member] : flight_columns) start_afresh(column);
      land(k_.keep(element("flights", k_.item)), bodies->kills);
    }
  }

  Stage write(std::span<const Update* const> updates, const Update* then) {
    k_.only_if(is_below(f32_constant(0), k_.state("seconds")), [&] {
      for (const Update* update : updates) {
        if (update == nullptr)
          k_.assign("position", k_["position"] + f32_constant(0.5F) * k_["#span"] * k_["velocity"]);
        if (update != nullptr) apply(*update);
      }
    });
    if (const auto* bodies = std::get_if<CollideWithBodies>(then)) {
      name_keys(*then);
      k_.write(element("flights", k_.item), flight(*bodies));
    }
    if (then != nullptr && is_any_of<RunKernel>(*then)) k_.blueprint.columns.at("#span").is_stored = true;
    for (const auto& [name, column] : k_.blueprint.columns) {
      if (column.is_stored && (is_first_ || k_.has_assigned(name)) && (name != "#delay" || has_children()))
        k_.store("moving", name, k_.item, k_[name]);
    }
    return {&k_.finish(), then};
  }

 private:
  bool has_children() const { return !k_.blueprint.effect.children.empty(); }

  /// So that it is not loaded, nor stored for that.
  void start_afresh(const std::string& column) {
    k_.define(column, [value = k_.blueprint.columns.at(column).initial] { return value; });
  }

  void begin_step() {
    for (const auto& [name, column] : k_.blueprint.columns) {
      if (column.kind == Column::Kind::passing) start_afresh(name);
    }
    const ExprRef zero = f32_constant(0);
    k_.only_if(make(Op::greater_equal, {k_.item, tallied("old")}),
               [&] { k_.assign("#delay", k_.load(k_.blueprint, "moving", "#delay", k_.item)); });
    const ExprRef rest = k_.keep(k_.state("seconds") - k_["#delay"]);
    const ExprRef lifetime = k_["lifetime"];
    k_.assign("#span", most_of(least_of(lifetime - k_["age"], rest), zero));
    for (const auto& [copy, original] : {std::pair{"#start_age", "age"},
                                         {"#start_position", "position"},
                                         {"#leg_position", "position"},
                                         {"#leg_velocity", "velocity"},
                                         {"#leg_seconds", "#span"}})
      k_.assign(copy, k_[original]);
    const ExprRef age = k_.keep(k_["age"] + rest);
    const ExprRef lives = is_below(age + f32_constant(early_death) * rest, lifetime);
    k_.assign("age", either_of(lives, age, most_of(age, lifetime)));
    kill(is_below(ir::u32_constant(0), k_.state("is_cleared")), k_["age"]);
  }

  void kill(const ExprRef& condition, const ExprRef& age) {
    k_.assign("lifetime", either_of(condition, least_of(k_["lifetime"], age), k_["lifetime"]));
  }

  void name_keys(const Update& update) {
    key_ = fmt::format("update[{}].", &update - k_.blueprint.effect.update.data());
  }

  template <class T>
  ExprRef value(const Expr<T>& expr, const char* key) {
    return k_.evaluate(expr, key_ + key);
  }

  void push(std::string_view force, std::vector<ExprRef> values) {
    values.insert(values.begin(), ir::construct(library_parameter(force, 0),
                                                {k_["position"], k_["velocity"], k_["#span"], k_["time"]}));
    k_.assign("velocity", library_call(force, std::move(values)));
  }

  template <class Collision>
  ExprRef flight(const Collision& collision) {
    const TypeRef type = library_parameter("off_plane", 0);
    return ir::construct(type,
                         {k_["#leg_position"], k_["#leg_velocity"], k_["position"], k_["velocity"], k_["#leg_seconds"],
                          value(collision.bounce, "bounce"), value(collision.friction, "friction"),
                          ir::u32_constant(collision.kills), ir::zero(type->fields.back().type)});
  }

  void land(const ExprRef& flight, bool kills) {
    for (const auto& [column, member] : flight_columns) k_.assign(column, field(flight, member));
    const ExprRef impact = field(flight, "impact");
    const ExprRef strikes = k_.keep(is_below(f32_constant(0), field(impact, "speed")));
    k_.assign("hits", k_["hits"] + ir::convert(ir::u32_type(), strikes));
    if (kills) kill(strikes, least_of(k_["#start_age"] + k_["#span"] - field(impact, "seconds_left"), k_["age"]));
    if (!has_children()) return;
    k_.only_if(make(Op::equal, {k_["#hit_speed"], f32_constant(0)}), [&] {
      for (const std::string member : {"position", "normal", "velocity", "speed", "seconds_left"})
        k_.assign("#hit_" + member, field(impact, member));
    });
  }

  void apply(const Update& update) {
    name_keys(update);
    const Overloaded each{
        [&](const Accelerate& u) { push("accelerated", {value(u.value, "value")}); },
        [&](const AccelerateRadially& u) { push("pushed_out", {value(u.value, "value"), value(u.origin, "origin")}); },
        [&](const AccelerateTangentially& u) {
          push("pushed_around", {value(u.value, "value"), value(u.origin, "origin"), value(u.axis, "axis")});
        },
        [&](const Drag& u) { push("dragged", {value(u.value, "value"), value(u.wind, "wind")}); },
        [&](const Attract& u) {
          push("attracted", {value(u.position, "position"), value(u.strength, "strength"), value(u.radius, "radius")});
        },
        [&](const ConformToSphere& u) {
          push("conformed",
               {value(u.center, "center"), value(u.radius, "radius"), value(u.acceleration, "acceleration"),
                value(u.max_speed, "max_speed"), value(u.reach, "reach")});
        },
        [&](const Turbulence& u) {
          push("stirred", {value(u.strength, "strength"), value(u.size, "size"), value(u.rate, "rate")});
        },
        [&](const Kill& u) { kill(value(u.when, "when"), k_["age"]); },
        [&](const Set& u) {
          k_.assign(u.attribute, k_.evaluate(u.value, key_ + u.attribute, k_.blueprint.columns.at(u.attribute).type,
                                             u.attribute == "color"));
        },
        [&](const CollideWithPlane& u) {
          land(k_.keep(library_call("off_plane", {flight(u), value(u.point, "point"), value(u.normal, "normal")})),
               u.kills);
        },
        [](const auto& /*ends_a_stage*/) {}};
    std::visit(each, update);
  }

  KernelWriter k_;
  bool is_first_;
  std::string key_;
};

}  // namespace

std::vector<Stage> compile_stages(Blueprint& blueprint) {
  const std::vector<const Update*> order = in_order(blueprint.effect.update);
  const auto ends_a_stage = [](const Update* update) {
    return update != nullptr && is_any_of<CollideWithBodies, RunKernel>(*update);
  };
  std::vector<Stage> stages;
  for (auto first = order.begin();; ++first) {
    const auto last = std::find_if(first, order.end(), ends_a_stage);
    stages.push_back(StageWriter(blueprint, stages.empty() ? nullptr : stages.back().then)
                         .write({first, last}, last == order.end() ? nullptr : *last));
    if (last == order.end()) return stages;
    first = last;
  }
}

}  // namespace weft::effects
