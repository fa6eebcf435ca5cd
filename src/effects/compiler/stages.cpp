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
    for (const char* column : {"#pushed", "#decay"}) start_afresh(column);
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
        k_.store(k_.blueprint, "moving", name, k_.item, k_[name]);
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
    const auto sets_a_time = [](const Update& update) {
      const auto* set = std::get_if<Set>(&update);
      return set != nullptr && (set->attribute == "age" || set->attribute == "lifetime");
    };
    if (std::ranges::any_of(k_.blueprint.effect.update, sets_a_time))
      k_.assign("#death", either_of(condition, least_of(k_["#death"], age), k_["#death"]));
    k_.assign("lifetime", either_of(condition, least_of(k_["lifetime"], age), k_["lifetime"]));
  }

  void name_keys(const Update& update) {
    key_ = fmt::format("update[{}].", &update - k_.blueprint.effect.update.data());
  }

  template <class T>
  ExprRef value(const Expr<T>& expr, const char* key) {
    return k_.evaluate(expr, key_ + key);
  }

  ExprRef applied(std::string_view force, const ExprRef& velocity, std::vector<ExprRef> values) {
    values.insert(values.begin(),
                  ir::construct(library_parameter(force, 0), {k_["position"], velocity, k_["#span"], k_["time"]}));
    return k_.keep(library_call(force, std::move(values)));
  }

  ExprRef after_drag(const ExprRef& change) { return library_call("kept_share", {k_["#decay"]}) * change; }

  /// Pushes and drags act together, in whatever order they come, so a terminal speed is the same at any step rate.
  void push(std::string_view force, std::vector<ExprRef> values) {
    const ExprRef change = applied(force, ir::zero(floats_type(3)), std::move(values));
    k_.assign("velocity", k_["velocity"] + after_drag(change));
    k_.assign("#pushed", k_["#pushed"] + change);
  }

  void drag(const ExprRef& rate, const ExprRef& wind) {
    const ExprRef unpushed = applied("dragged", k_["velocity"] - after_drag(k_["#pushed"]), {rate, wind});
    k_.assign("#decay", k_["#decay"] + rate * k_["#span"]);
    k_.assign("velocity", unpushed + after_drag(k_["#pushed"]));
  }

  void set(const Set& update) {
    const TypeRef type = k_.blueprint.columns.at(update.attribute).type;
    k_.assign(update.attribute, k_.evaluate(update.value, key_ + update.attribute, type, update.attribute == "color"));
    if (update.attribute == "velocity") k_.assign("#pushed", ir::zero(type));
    if (update.attribute != "age" && update.attribute != "lifetime") return;
    // What has been killed stays dead.
    const ExprRef is_killed = is_below(k_["#death"], k_.blueprint.columns.at("#death").initial);
    k_.assign("lifetime", least_of(k_["lifetime"], k_["#death"]));
    k_.assign("age", either_of(is_killed, most_of(k_["age"], k_["#death"]), k_["age"]));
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
        [&](const Drag& u) {
          const ExprRef rate = value(u.value, "value");
          drag(rate, value(u.wind, "wind"));
        },
        [&](const Attract& u) {
          push("attracted", {value(u.position, "position"), value(u.strength, "strength"), value(u.radius, "radius")});
        },
        [&](const ConformToSphere& u) {
          k_.assign("velocity", applied("conformed", k_["velocity"],
                                        {value(u.center, "center"), value(u.radius, "radius"),
                                         value(u.acceleration, "acceleration"), value(u.max_speed, "max_speed"),
                                         value(u.reach, "reach")}));
        },
        [&](const Turbulence& u) {
          push("stirred", {value(u.strength, "strength"), value(u.size, "size"), value(u.rate, "rate")});
        },
        [&](const Kill& u) { kill(value(u.when, "when"), k_["age"]); },
        [&](const Set& u) { set(u); },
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
