#include "effects/pool.hpp"

#include <weft/primitives.hpp>

#include "body_kernels.weft.hpp"
#include "effects/facets.hpp"
#include "ir/spelling.hpp"
#include "library/catalog_kernels.weft.hpp"
#include "runtime/views.hpp"
#include "step_kernels.weft.hpp"

namespace weft::effects {
namespace {

/// Each column then starts on a whole element of any type, on a whole word of flags, and where a binding may.
constexpr u32 stride_step = 192;

u64 flight_bytes(const Blueprint& blueprint) {
  return has_any_of<CollideWithBodies>(blueprint.effect) ? sizeof(Flight) : 0;
}

u32 checked_stride(const Device& device, const Blueprint& blueprint) {
  const Limits& limits = device.info().limits;
  const u64 bytes = std::min({limits.binding_bytes, limits.buffer_bytes, u64{1} << 33});
  const u64 each = std::max<u64>(blueprint.all_words() * sizeof(u32), flight_bytes(blueprint));
  const u64 most = bytes / each / stride_step * stride_step;
  if (blueprint.effect.capacity > most)
    blueprint.refuse("its capacity is {}, and the device ({}) holds {} of its particles at most",
                     blueprint.effect.capacity, device.info().adapter, most);
  return static_cast<u32>(ir::round_up(blueprint.effect.capacity, stride_step));
}

void launch(Commands& commands, const KernelInfo* kernel, const weft::detail::Arguments<EffectLayout>& arguments) {
  weft::detail::ArgumentList list;
  arguments.weft_collect(list);
  weft::detail::record_dispatch(
      weft::detail::Internals::state(commands), *kernel, list,
      {weft::detail::Extent::Unit::items, decltype(catalog)::workgroup_size, &arguments.items.view});
}

}  // namespace

const View<u32>& Particles::words(const std::string& name, const std::string& type) const {
  const auto found = arrays_.find(name);
  if (found == arrays_.end()) {
    Words stored;
    for (const auto& [other, array] : arrays_) stored.push_back(other);
    fail("the attribute '{}' is not stored, as nothing sets it. Ask for {}", name, one_of(stored));
  }
  if (found->second.type != type)
    fail("the attribute '{}' is {}, and is asked for as {}", name, found->second.type, type);
  return found->second.words;
}

const rigid::WorldInternals::Scenery& Surroundings::scenery(Commands& commands) {
  if (!scenery_) scenery_ = rigid::WorldInternals::record_scenery(*world_, commands);
  return *scenery_;
}

double Pool::bytes_for(const Blueprint& blueprint) {
  const u64 words = blueprint.attribute_words() + blueprint.all_words() + 1;
  return static_cast<double>(blueprint.effect.capacity * (words * sizeof(u32) + flight_bytes(blueprint)));
}

Pool::Pool(const Device& device, const Blueprint& of, Program program, const Pool* parent)
    : blueprint(of),
      program_(std::move(program)),
      parent_(parent),
      stride_(checked_stride(device, of)),
      settled_(device, size_t{stride_} * of.attribute_words(), of.effect.name),
      moving_(device, size_t{stride_} * of.all_words(), of.effect.name + ", within a step"),
      tally_(device, 1),
      facets_(device,
              of.effect.emit.shape == Emitter::Shape::mesh ? facets_of(of.effect.emit.mesh) : std::vector<Facet>()),
      nothing_(device, 0) {}

View<u32> Pool::count(u32 Tally::* member) const {
  const Tally any;
  return tally_.as<u32>().subspan(static_cast<size_t>(&(any.*member) - &any.alive), 1);
}

View<u32> Pool::column(const View<u32>& buffer, const std::string& name) const {
  return buffer.subspan(size_t{stride_} * blueprint.first_word(name),
                        size_t{stride_} * blueprint.columns.at(name).type->words);
}

Particles Pool::arrays_in(const View<u32>& buffer, const View<u32>& count) const {
  std::map<std::string, Particles::Array> arrays;
  for (const auto& [name, each] : blueprint.columns) {
    if (each.is_stored && each.is_named())
      arrays.emplace(
          name, Particles::Array{name_of(each.type),
                                 column(buffer, name).first(size_t{blueprint.effect.capacity} * each.type->words)});
  }
  return {std::move(arrays), count};
}

View<u32> Pool::items(u32 Tally::* counted) const {
  return settled_.first(blueprint.effect.capacity).first(count(counted));
}

template <class T>
Pool::Arguments Pool::arguments(const Tables& tables, const View<T>& each, vec3f forward) const {
  return {.launch = Launch{forward, stride_, parent_ != nullptr ? parent_->stride_ : 0},
          .items = weft::detail::length_of(weft::detail::raw(each)),
          .tally = tally_,
          .instances = tables.instances,
          .properties = tables.properties,
          .settled = settled_,
          .moving = moving_,
          .parent = parent_ != nullptr ? parent_->moving_ : nothing_,
          .batches = nothing_.as<Batch>(),
          .contacts = nothing_.as<Impact>(),
          .facets = facets_,
          .firsts = nothing_,
          .sources = nothing_,
          .flags = nothing_,
          .flights = nothing_.as<Flight>(),
          .sprites = nothing_.as<Sprite>(),
          .results = nothing_};
}

void Pool::record(Commands& commands, const Pass& pass, const Tables& tables, Surroundings& surroundings) const {
  record_births(commands, pass, tables, surroundings);
  record_updates(commands, pass, tables, surroundings);
}

Pool::Sources Pool::record_sources(Commands& commands, const Pass& pass, const Tables& tables,
                                   Surroundings& surroundings) const {
  Sources sources{nothing_, nothing_.as<Batch>(), nothing_.as<Impact>()};
  if (parent_ != nullptr && pass.kind != Pass::Kind::clearing) {
    sources.firsts = commands.scratch<u32>(parent_->blueprint.effect.capacity).first(parent_->count(&Tally::present));
  } else if (parent_ == nullptr && pass.contact_seed) {
    const rigid::Step& step = *surroundings.step;
    const OnContact& spawner = *blueprint.trigger_as<OnContact>();
    const auto as_many = [&]<class T>(const View<T>& room) {
      return weft::detail::typed<T>(
          weft::detail::with_length_of(weft::detail::raw(room), weft::detail::raw(step.contacts)));
    };
    sources.contacts = as_many(commands.scratch<Impact>(step.contacts.size()));
    sources.firsts = as_many(commands.scratch<u32>(step.contacts.size()));
    commands.dispatch_over(describe_contacts,
                           {ContactFilter{spawner.min_speed, spawner.groups, *pass.contact_seed}, step.contacts,
                            step.points, surroundings.scenery(commands).contents.parts, step.bodies, sources.contacts},
                           step.contacts);
  } else {
    if (parent_ == nullptr && pass.births != 0)
      return {uploaded(commands, pass.firsts), uploaded(commands, pass.batches), sources.contacts};
    return sources;
  }
  Arguments counting = arguments(tables, sources.firsts);
  counting.contacts = sources.contacts;
  counting.results = sources.firsts;
  launch(commands, program_.count, counting);
  exclusive_scan(commands, sources.firsts, sources.firsts, count(&Tally::wanted), birth_sum);
  return sources;
}

void Pool::record_births(Commands& commands, const Pass& pass, const Tables& tables, Surroundings& surroundings) const {
  const u32 capacity = blueprint.effect.capacity;
  const Sources sources = record_sources(commands, pass, tables, surroundings);
  const u64 planned = parent_ == nullptr ? pass.births : 0;
  commands.dispatch_groups(admit_births, {Admission{capacity, pass.number, vec2u(planned, planned >> 32)}, tally_}, 1);
  if (sources.firsts.empty()) return;

  const View<u32> of_births =
      commands.scratch<u32>(sources.batches.empty() ? capacity : std::min<u64>(planned, capacity))
          .first(count(&Tally::born));
  commands.dispatch_over(find_sources, {sources.firsts, of_births}, of_births);
  Arguments bearing = arguments(tables, of_births);
  bearing.firsts = sources.firsts;
  bearing.batches = sources.batches;
  bearing.contacts = sources.contacts;
  bearing.sources = of_births;
  launch(commands, program_.birth, bearing);
}

void Pool::record_updates(Commands& commands, const Pass& pass, const Tables& tables,
                          Surroundings& surroundings) const {
  const View<u32> present = count(&Tally::present);
  Arguments updating = arguments(tables, items(&Tally::present));
  for (const auto& [kernel, then] : program_.stages) {
    const auto* bodies = std::get_if<CollideWithBodies>(then);
    if (bodies != nullptr && updating.flights.view.size == 0)
      updating.flights = commands.scratch<Flight>(blueprint.effect.capacity).first(present);
    launch(commands, kernel, updating);
    if (then == nullptr || pass.kind == Pass::Kind::clearing) continue;
    if (bodies == nullptr) {
      const View<f32> seconds = column(moving_, "#span").as<f32>().first(blueprint.effect.capacity).first(present);
      std::get<RunKernel>(*then).record({commands, arrays_in(moving_, present), seconds});
      continue;
    }
    const auto& [contents, space] = surroundings.scenery(commands);
    const auto flights = weft::detail::typed<Flight>(updating.flights.view);
    commands.dispatch_over(fly_particles, {bodies->groups, space.bound(), contents.bodies, flights}, flights);
  }
}

void Pool::record_settling(Commands& commands) const {
  const auto words = [&] { return commands.scratch<u32>(stride_ / flags_in_a_word).first(count(&Tally::words)); };
  const View<u32> flags = words();
  const View<u32> firsts = words();
  commands.dispatch_over(
      flag_survivors, {tally_, column(moving_, "age").as<f32>(), column(moving_, "lifetime").as<f32>(), flags, firsts},
      flags);
  exclusive_scan(commands, firsts, firsts, count(&Tally::alive));
  Arguments settling = arguments({nothing_.as<InstanceState>(), nothing_}, items(&Tally::present));
  settling.flags = flags;
  settling.firsts = firsts;
  launch(commands, program_.settle, settling);
}

void Pool::record_depths(Commands& commands, const Tables& tables, vec3f forward, const View<u32>& depths) const {
  Arguments finding = arguments(tables, depths, forward);
  finding.results = depths;
  launch(commands, program_.depths, finding);
}

void Pool::record_sprites(Commands& commands, const Tables& tables, const View<Sprite>& sprites) const {
  Arguments writing = arguments(tables, sprites);
  writing.sprites = sprites;
  launch(commands, program_.sprites, writing);
}

}  // namespace weft::effects
