#include "effects/compiler/kernel_writer.hpp"

#include "base/contract.hpp"
#include "base/spelling.hpp"

namespace weft::effects {

KernelWriter::KernelWriter(ParticleLayout& of, std::string kernel_name) : layout(of), name_(std::move(kernel_name)) {
  item = ir::add_local(start_, "item", ir::member(ir::make(Op::global_id), 0), ir::Space::let);
}

KernelWriter::KernelWriter(ParticleLayout& of, const ExprRef& place, ExprRef held)
    : layout(of), held_(std::move(held)) {
  item = ir::add_local(loads_, "item", place, ir::Space::let);
}

void KernelWriter::define(const std::string& name, Maker make) { makers_[name] = std::move(make); }

void KernelWriter::define_columns(std::string_view buffer) {
  for (const auto& entry : layout.columns) {
    define(entry.first, [this, buffer, &entry] {
      const auto& [name, column] = entry;
      return column.is_stored || !column.is_named() ? load(layout, buffer, name, item) : column.initial;
    });
  }
  define_life();
  define_extended("age", [this] {
    const ExprRef phase = ir::member(state("time"), 1) + (*this)["#time_in_step"];
    return Extended{{library_call("extended_age", {(*this)["age"], phase})}};
  });
}

void KernelWriter::use_initial_value(const std::string& column) {
  define(column, [value = layout.columns.at(column).initial] { return value; });
}

void KernelWriter::define_life(const std::string& prefix) {
  define_changing(prefix + "life", [this, prefix] {
    const ExprRef age = (*this)[prefix + "age"];
    return life_of(age, (*this)[prefix + "lifetime"]);
  });
}

void KernelWriter::define_instance() {
  KernelWriter& self = *this;
  define("#row", [&] { return self["instance"]; });
  define("#state", [&] { return element("instances", self["#row"]); });
  define("time", [&] { return ir::member(state("time"), 0) + (ir::member(state("time"), 1) + self["#time_in_step"]); });
  define_extended("time", [&] { return time_at(self["#time_in_step"]); });
  define("#pose", [&] { return library_call("pose_at", {self["#state"], self["#time_in_step"]}); });
  define("emitter.position", [&] { return field(self["#pose"], "position"); });
  define("#velocity", [&] { return library_call("velocity_at", {self["#state"], self["#time_in_step"]}); });
  define("emitter.velocity", [&] { return self["#velocity"]; });
  define("emitter.scale", [&] { return state("scale"); });
  for (const std::string member : {"position", "forward", "right", "up"}) {
    define("camera." + member, [&, member] {
      if (is_of_step) layout.reads_view = layout.reads_camera = true;
      return field(element("view", ir::u32_constant(0)), member);
    });
  }
  for (const auto& [name, slot] : layout.properties) {
    define(name, [&, own = slot] {
      const ExprRef first =
          emit_let(self["#row"] * ir::u32_constant(static_cast<u32>(layout.initial_properties.size())));
      return from_words(
          own.type, [&](u32 word) { return element("properties", first + ir::u32_constant(own.first_word + word)); });
    });
  }
}

Extended KernelWriter::time_at(const ExprRef& moment) {
  return {{library_call("extended_time", {state("time"), moment})}, true};
}

ExprRef KernelWriter::operator[](const std::string& name) {
  if (const auto known = values_.find(name); known != values_.end()) {
    if (!known->second) fail_at({}, "'{}' depends on itself", name);
    return known->second;
  }
  values_[name] = nullptr;
  ir::Block* const enclosing = std::exchange(block_, &loads_);
  ExprRef value = makers_.at(name)();
  block_ = enclosing;
  // The instance's state stays a place, so that only the members in use are loaded.
  if (name != "#state")
    value = ir::add_local(loads_, name, value, layout.columns.contains(name) ? ir::Space::var : ir::Space::let);
  return values_[name] = value;
}

void KernelWriter::assign(const std::string& name, const ExprRef& value) {
  Column& column = layout.columns.at(name);
  column.is_stored = column.is_stored || column.is_named();
  assigned_.insert(name);
  write((*this)[name], value);
}

ExprRef KernelWriter::word_of(const ParticleLayout& owner, std::string_view buffer, const std::string& column,
                              const ExprRef& at, u32 word) {
  if (buffer == "held") return ir::member(held_, owner.first_word(column) + word);
  const ColumnPlace place = owner.place_of(column);
  const ExprRef start = launch_param(std::string(buffer) + "_stride") * ir::u32_constant(place.first_word);
  return ir::index(ir::use(bank_binding(buffer, place.bank)),
                   start + at * ir::u32_constant(owner.columns.at(column).type->words) + ir::u32_constant(word));
}

ExprRef KernelWriter::load(ParticleLayout& from, std::string_view buffer, const std::string& column,
                           const ExprRef& at) {
  Column& loaded = from.columns.at(column);
  loaded.is_stored = true;
  return emit_let(from_words(loaded.type, [&](u32 word) { return word_of(from, buffer, column, at, word); }));
}

void KernelWriter::store(ParticleLayout& to, std::string_view buffer, const std::string& column, const ExprRef& at,
                         const ExprRef& value) {
  WEFT_EXPECTS(value->type == to.columns.at(column).type);
  to.columns.at(column).is_stored = true;
  for (u32 word = 0; word < value->type->words; ++word) {
    write(word_of(to, buffer, column, at, word),
          ir::bitcast(ir::u32_type(), value->type->is_scalar() ? value : ir::member(value, word)));
  }
}

void KernelWriter::write(const ExprRef& place, const ExprRef& value) { block_->push_back(ir::assign(place, value)); }

ir::Block KernelWriter::block_of(const std::function<void()>& work) {
  ir::Block inner;
  ir::Block* const enclosing = std::exchange(block_, &inner);
  work();
  block_ = enclosing;
  return inner;
}

void KernelWriter::only_if(const ExprRef& condition, const std::function<void()>& work) {
  block_->push_back(ir::branch(condition, block_of(work)));
}

void KernelWriter::preload(const ExprRef& condition, const std::function<void()>& if_true,
                           const std::function<void()>& if_false) {
  ir::Block first = block_of(if_true);
  loads_.push_back(ir::branch(condition, std::move(first), block_of(if_false)));
}

CompiledExpr KernelWriter::evaluate(const Formula& formula, std::string key, TypeRef type, bool is_color) {
  CompiledExpr compiled = compile({formula, layout.description(), std::move(key), type, is_color}, *this);
  compiled.value = emit_let(compiled.value);
  return compiled;
}

ExprRef KernelWriter::find(const std::string& name) {
  if (changing_.contains(name)) return changing_.at(name)();
  return makers_.contains(name) ? (*this)[name] : nullptr;
}

Extended KernelWriter::find_extended(const std::string& name) {
  return extended_.contains(name) ? extended_.at(name)() : Extended();
}

std::vector<std::string> KernelWriter::names() const {
  std::vector<std::string> known{"pi"};
  for (const auto& [name, maker] : changing_) known.push_back(name);
  for (const auto& [name, maker] : makers_) {
    if (name[0] != '#') known.push_back(name);
  }
  return known;
}

ExprRef KernelWriter::random_numbers(u32 site) {
  return emit_let(library_call("random_uniform4", {(*this)["#seed"], ir::u32_constant(site), (*this)["#epoch"]}));
}

ExprRef KernelWriter::emit_let(ExprRef value) {
  if (value->is_constant() || (value->variable && !value->variable->is_mutable())) return value;
  return ir::add_local(*block_, "t", std::move(value), ir::Space::let);
}

ExprRef KernelWriter::sample(const std::string& name, const ExprRef& point) {
  Words known;
  u32 first = 0;
  const Map* map = nullptr;
  for (const Map* each : layout.maps) {
    if (known.emplace_back(each->name) == name) map = each;
    if (map == nullptr) first += static_cast<u32>(each->values.size());
  }
  if (map == nullptr) fail_at({}, "the effect has no map '{}'. {}", name, suggestion(name, known));
  if (point->type->words == 2 && map->size.z != 1) fail_at({}, "the map '{}' has three axes, and needs a vec3f", name);
  const auto floats = [](vec3f v) {
    return ir::construct(floats_type(3), {f32_constant(v.x), f32_constant(v.y), f32_constant(v.z)});
  };
  const ExprRef whole = point->type->words == 3 ? point : ir::construct(floats_type(3), {point, f32_constant(0)});
  const ExprRef size = ir::constant(library_parameter("map_cells", 1), {map->size.x, map->size.y, map->size.z});
  const ExprRef cells = emit_let(library_call(
      "map_cells", {(whole - floats(map->low)) / floats(map->high - map->low), size, ir::bool_constant(map->repeats)}));
  const vec3u strides(1, map->size.x, map->size.x * map->size.y);
  const std::function<ExprRef(u32, const ExprRef&)> blended = [&](u32 axis, const ExprRef& at) {
    if (axis == 3) return emit_let(element("maps", at));
    if (map->size[axis] == 1) return blended(axis + 1, at);
    const auto side = [&](std::string_view which) {
      return blended(axis + 1, emit_let(at + ir::member(field(cells, which), axis) * ir::u32_constant(strides[axis])));
    };
    const ExprRef low = side("low");
    return emit_let(low + ir::member(field(cells, "weight"), axis) * (side("high") - low));
  };
  return blended(0, ir::u32_constant(first));
}

ir::Block KernelWriter::take_statements() {
  ir::append(loads_, std::move(statements_));
  return std::move(loads_);
}

EffectKernel KernelWriter::finish() {
  start_.push_back(ir::branch(is_less(item, ir::make(Op::size, {binding("items")})), take_statements()));
  return make_kernel(name_, std::move(start_), effect_bindings(bank_bindings(layout)));
}

std::vector<ir::VariableRef> bank_bindings(const ParticleLayout& layout) {
  std::vector<ir::VariableRef> banks;
  for (const auto& [set, owner] : {std::pair{"persistent", &layout}, {"working", &layout}, {"parent", layout.parent}}) {
    for (u32 bank = 0; owner != nullptr && bank < owner->count_banks(); ++bank)
      banks.push_back(bank_binding(set, bank));
  }
  return banks;
}

}  // namespace weft::effects
