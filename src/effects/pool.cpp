#include "effects/pool.hpp"

#include <weft/primitives.hpp>

#include "base/contract.hpp"
#include "base/spelling.hpp"
#include "collision_kernels.weft.hpp"
#include "contact_kernels.weft.hpp"
#include "effects/alias_table.hpp"
#include "effects/compiler/collisions.hpp"
#include "effects/compiler/faults.hpp"
#include "instance_kernels.weft.hpp"
#include "library/catalog_kernels.weft.hpp"
#include "runtime/staged.hpp"
#include "runtime/views.hpp"
#include "step_kernels.weft.hpp"

namespace weft::effects {
namespace {

template <class Record>
View<u32> word_of_record(const View<Record>& record, u32 Record::* member) {
  const Record any;
  const auto bytes = reinterpret_cast<const char*>(&(any.*member)) - reinterpret_cast<const char*>(&any);
  return record.template as<u32>().subspan(static_cast<size_t>(bytes) / sizeof(u32), 1);
}

/// Returns a view with an element for each place in the working buffer.
View<u32> places_in(const Pool::Work& work) { return work.working.banks[0].first(work.working.stride); }

ColumnStore kept_columns(const Device& device, const ParticleLayout& layout, u64 particles, bool is_working) {
  const std::string name = layout.effect.name + (is_working ? ", within a step" : "");
  return ColumnStore::make(layout.bank_words(is_working), static_cast<u32>(ir::round_up(particles, stride_alignment)),
                           [&](size_t words) { return Buffer<u32>(device, words, name); });
}

template <class T>
View<u32> as_many_items(const View<T>& each) {
  return weft::detail::length_of(weft::detail::raw(each));
}

std::vector<vec4f> values_of_maps(const ParticleLayout& layout) {
  std::vector<vec4f> values;
  for (const Map* map : layout.maps) values.insert(values.end(), map->values.begin(), map->values.end());
  return values;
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

Pool::Pool(const Device& device, ParticleLayout& of, Program program, const Pool* parent_pool)
    : layout(of),
      parent(parent_pool),
      pushes(has_mass(of.effect) ? std::make_unique<Pushes>(device) : nullptr),
      program_(std::move(program)),
      max_work_capacity_(checked_max_work_capacity(device, of)),
      persistent_(kept_columns(device, of, of.effect.capacity, false)),
      working_(kept_columns(device, of, of.effect.capacity, true)),
      counters_(device, 1),
      counts_(device, 1),
      triangles_(device, of.effect.emit.shape == Emitter::Shape::mesh ? make_alias_table(of.effect.emit.mesh)
                                                                      : std::vector<EmitterTriangle>()),
      maps_(device, values_of_maps(of), of.effect.name + ", its maps"),
      empty_(device, 0) {
  if (const std::optional<InPlacePlan> plan = plan_in_place(device, of)) in_place_.emplace(device, of, *plan);
}

View<u32> Pool::count(u32 Counters::* member) const { return word_of_record<Counters>(counters_, member); }
View<u32> Pool::count(u32 StepCounts::* member) const { return word_of_record<StepCounts>(counts_, member); }

Particles Pool::arrays_in(const ColumnStore& store, u32 most, const View<u32>& count) const {
  std::map<std::string, Particles::Array> arrays;
  for (const auto& [name, each] : layout.columns) {
    if (each.is_stored && each.is_named())
      arrays.emplace(name, Particles::Array{name_of(each.type),
                                            store.column(layout, name).first(size_t{most} * each.type->words)});
  }
  return {std::move(arrays), count};
}

View<u32> Pool::teleports() const {
  return layout.columns.at("#teleports").is_stored ? persistent_.column(layout, "#teleports") : View<u32>(empty_);
}

Counters Pool::checked_counters() const {
  const Counters counters = counters_.read()[0];
  if (counters.fault == 0) return counters;
  count(&Counters::fault).write(std::array{0U});
  report_fault(layout, counters.fault);
}

struct Pool::Arguments : weft::detail::Arguments<EffectLayout> {
  std::vector<View<u32>> banks;

  weft::detail::ArgumentList list() const {
    weft::detail::ArgumentList all;
    weft_collect(all);
    for (const View<u32>& bank : banks) all.push_back({&weft::detail::raw(bank), {}});
    return all;
  }
};

void Pool::launch(Commands& commands, const EffectKernel& kernel, const Arguments& arguments,
                  const weft::detail::RawView* extent) {
  weft::detail::record_dispatch(weft::detail::Internals::state(commands), *kernel, arguments.list(),
                                {weft::detail::Extent::Unit::items, decltype(catalog)::workgroup_size,
                                 extent != nullptr ? extent : &arguments.items.view});
}

template <class T>
Pool::Arguments Pool::arguments(const Tables& tables, const View<T>& each, const Work* work,
                                const Work* of_parent) const {
  std::vector<View<u32>> banks = persistent_.banks;
  const auto add_banks = [&](const Work* given, const Pool* pool) {
    for (size_t bank = 0; pool != nullptr && bank < pool->working_.banks.size(); ++bank)
      banks.push_back(given != nullptr ? given->working.banks[bank] : View<u32>(empty_));
    return given != nullptr ? given->working.stride : 0;
  };
  const LaunchParams launching{.persistent_stride = persistent_.stride,
                               .working_stride = add_banks(work, this),
                               .parent_stride = add_banks(of_parent, parent),
                               .capacity = layout.effect.capacity};
  return {{.launch = launching,
           .items = as_many_items(each),
           .counts = counts_,
           .instances = tables.instances,
           .properties = tables.properties,
           .batches = empty_.as<Batch>(),
           .contacts = empty_.as<ContactEvent>(),
           .triangles = triangles_,
           .firsts = empty_,
           .sources = empty_,
           .flags = empty_,
           .flights = empty_.as<Flight>(),
           .obstacles = empty_.as<Obstacle>(),
           .sprites = empty_.as<Sprite>(),
           .results = empty_,
           .order = empty_,
           .view = tables.view,
           .depths = tables.depths,
           .maps = maps_},
          std::move(banks)};
}

ColumnStore Pool::allocate_working(Commands& commands, const Round& round) const {
  const auto fitted = [&](u64 work_capacity) {
    return static_cast<u32>(std::min<u64>(ir::round_up(work_capacity, stride_alignment), max_work_capacity_));
  };
  const u64 needed = work_capacity_needed(layout, round);
  // Memory that only a long step needs is not kept. The rest gets an eighth to spare, as births vary from step to step.
  if (needed > max_kept_work_capacity(layout))
    return ColumnStore::make(layout.bank_words(true), fitted(needed),
                             [&](size_t words) { return commands.scratch<u32>(words); });
  if (working_.stride < fitted(needed)) {
    const u64 margin = layout.trigger() != nullptr ? 0 : (needed - layout.effect.capacity) / 8;
    working_ = kept_columns(empty_.device(), layout, fitted(needed + margin), true);
  }
  return {working_.banks, fitted(needed)};
}

Pool::Work Pool::record(Commands& commands, const Round& round, const Tables& tables, const Work* of_parent,
                        WorldAccess& world_access) const {
  WEFT_EXPECTS((of_parent == nullptr) == (parent == nullptr));
  Work work{allocate_working(commands, round), empty_, empty_};
  const View<u32> present = places_in(work).first(count(&StepCounts::present));
  Arguments shared = arguments(tables, present, &work, of_parent);
  LaunchParams& launching = shared.launch.value;
  launching.is_continued = round.is_continued ? 1 : 0;
  if (world_access.step != nullptr && round.pass.kind == Pass::Kind::step)
    launching.world_seconds = world_access.step->seconds;
  if (of_parent == nullptr) launching.first_birth = round.first_birth;
  record_births(commands, round, tables, shared, world_access);
  const StepEnd end{layout.effect.capacity, round.pass.number};
  if (in_place_) {
    has_several_instances_ = has_several_instances_ || round.pass.slots > 1;
    launching.has_several_instances = has_several_instances_ ? 1 : 0;
    in_place_->record(commands, shared.list(), present, end, counts_, counters_);
  } else {
    record_updates(commands, round.pass, work, shared, world_access);
    record_survivors(commands, end, work);
  }
  return work;
}

void Pool::record_sources(Commands& commands, const Round& round, const Tables& tables, Arguments& shared,
                          WorldAccess& world_access) const {
  const Pass& pass = round.pass;
  View<u32> firsts = empty_;
  if (parent != nullptr && pass.kind != Pass::Kind::clearing) {
    firsts = commands.scratch<u32>(shared.launch.value.parent_stride).first(parent->count(&Counters::kept));
  } else if (parent == nullptr && pass.contact_seed) {
    WEFT_EXPECTS(world_access.step != nullptr && layout.trigger_as<OnContact>() != nullptr);
    const rigid::Step& step = *world_access.step;
    const OnContact& spawner = *layout.trigger_as<OnContact>();
    const auto as_many = [&]<class T>(const View<T>& buffer) {
      return weft::detail::typed<T>(
          weft::detail::with_length_of(weft::detail::raw(buffer), weft::detail::raw(step.contacts)));
    };
    const View<ContactEvent> contacts = as_many(commands.scratch<ContactEvent>(step.contacts.size()));
    firsts = as_many(commands.scratch<u32>(step.contacts.size()));
    commands.dispatch_over(describe_contacts,
                           {ContactFilter{spawner.min_speed, spawner.groups, *pass.contact_seed}, step.contacts,
                            step.points, world_access.colliders(commands).query, step.bodies, contacts},
                           step.contacts);
    shared.contacts = contacts;
  } else if (parent == nullptr && round.is_by_distance) {
    const Buffer<Batch> batches = staged(commands, pass.spaced_batches);
    firsts = commands.scratch<u32>(batches.size());
    commands.dispatch_over(
        space_batches, {tables.instances, staged(commands, pass.spacings), tables.odometers, batches, firsts}, firsts);
    shared.batches = batches;
  } else {
    if (parent != nullptr || round.births == 0) return;
    shared.firsts = staged(commands, pass.firsts);
    shared.batches = staged(commands, pass.batches);
    return;
  }
  if (layout.trigger() != nullptr) {
    Arguments counting = shared;
    counting.items = as_many_items(firsts);
    counting.results = firsts;
    launch(commands, program_.count, counting);
  }
  exclusive_scan(commands, firsts, firsts, count(&StepCounts::wanted), birth_sum);
  shared.firsts = firsts;
}

void Pool::record_births(Commands& commands, const Round& round, const Tables& tables, Arguments shared,
                         WorldAccess& world_access) const {
  const u32 capacity = layout.effect.capacity;
  const u32 work_capacity = layout.is_mortal() ? shared.launch.value.working_stride : capacity;
  record_sources(commands, round, tables, shared, world_access);
  const u64 planned = parent == nullptr ? round.births : 0;
  const BirthLimits birth_limits{vec2u(planned, planned >> 32), capacity, work_capacity,
                                 shared.launch.value.is_continued};
  commands.dispatch_groups(admit_births, {birth_limits, counters_, counts_}, 1);
  const View<u32> firsts = weft::detail::typed<u32>(shared.firsts.view);
  if (firsts.empty()) return;

  const View<u32> most = commands.scratch<u32>(planned == 0 ? work_capacity : std::min<u64>(planned, work_capacity));
  const View<u32> sources = most.first(count(&StepCounts::born));
  const View<u32>& extent = planned == 0 ? sources : most;
  // With one batch, `firsts` is just a 0, and that is every birth's source.
  const bool has_one_source = planned != 0 && firsts.size() == 1;
  if (!has_one_source) commands.dispatch_over(find_sources, {shared.launch.value.first_birth, firsts, sources}, extent);
  shared.items = as_many_items(sources);
  shared.sources = has_one_source ? firsts : most;
  launch(commands, program_.birth, shared, &weft::detail::raw(extent));
}

void Pool::record_updates(Commands& commands, const Pass& pass, const Work& work, Arguments shared,
                          WorldAccess& world_access) const {
  const View<u32> present = count(&StepCounts::present);
  const u32 obstacles_each = count_collisions(layout.effect);
  if (has_any_of<CollideWithBodies>(layout.effect)) {
    shared.flights = commands.scratch<Flight>(work.working.stride).first(present);
    shared.obstacles = commands.scratch<Obstacle>(size_t{work.working.stride} * obstacles_each);
  }
  for (const auto& [kernel, ended_by] : program_.stages) {
    launch(commands, kernel, shared);
    if (ended_by == nullptr || pass.kind == Pass::Kind::clearing) continue;
    if (const auto* own = std::get_if<RunKernel>(ended_by)) {
      const View<f32> seconds = work.working.column(layout, "#span").as<f32>().first(present);
      own->record({commands, arrays_in(work.working, work.working.stride, present), seconds});
      continue;
    }
    WEFT_EXPECTS(is_any_of<CollideWithBodies>(*ended_by));
    record_flights(commands, pass, weft::detail::typed<Flight>(shared.flights.view),
                   weft::detail::typed<Obstacle>(shared.obstacles.view), world_access);
  }
}

void Pool::record_flights(Commands& commands, const Pass& pass, const View<Flight>& flights,
                          const View<Obstacle>& obstacles, WorldAccess& world_access) const {
  const auto& [query, bodies, rewound] = world_access.colliders(commands);
  const rigid::DeformableQueryViews& deformables = world_access.deformables(commands);
  const bool pushes_bodies = pushes && pass.kind == Pass::Kind::step && !bodies.empty();
  const Buffer<ParticlePush> hits = commands.scratch<ParticlePush>(pushes_bodies ? flights.size() * pushes_each : 0);
  commands.dispatch_over(
      fly_particles,
      {has_radius(layout.effect), pushes_bodies, !deformables.empty(), count_collisions(layout.effect), query,
       deformables, bodies, world_access.unpushed(), rewound, obstacles, flights, hits},
      flights);
  if (pushes_bodies) pushes->record(commands, flights, hits, world_access);
}

void Pool::record_survivors(Commands& commands, StepEnd end, Work& work) const {
  for (View<u32>* words : {&work.flags, &work.firsts})
    *words = commands.scratch<u32>(work.working.stride / flags_per_word).first(count(&StepCounts::words));
  const auto floats = [&](const std::string& name) { return work.working.column(layout, name).as<f32>(); };
  commands.dispatch_over(flag_survivors,
                         {counts_, floats("age"), floats("lifetime"), work.flags, work.firsts, count(&Counters::fault)},
                         work.flags);
  exclusive_scan(commands, work.firsts, work.firsts, count(&Counters::alive));
  commands.dispatch_groups(end_step, {end, counts_, work.flags, work.firsts, counters_}, 1);
}

void Pool::record_compaction(Commands& commands, const Work& work) const {
  if (in_place_) return;
  Arguments compaction = arguments(no_tables(empty_), places_in(work).first(count(&StepCounts::present)), &work);
  compaction.flags = work.flags;
  compaction.firsts = work.firsts;
  launch(commands, program_.compact, compaction);
}

void Pool::record_depths(Commands& commands, const Tables& tables, vec3f forward, const View<u32>& depths,
                         const View<u32>& order) const {
  Arguments finding = arguments(tables, depths);
  finding.launch.value.forward = forward;
  finding.results = depths;
  finding.order = order;
  launch(commands, program_.depths, finding);
}

void Pool::record_sprites(Commands& commands, const Tables& tables, const View<Sprite>& sprites) const {
  Arguments writing = arguments(tables, sprites);
  writing.sprites = sprites;
  launch(commands, program_.sprites, writing);
  commands.dispatch_over(check_sprites, {sprites, count(&Counters::fault)}, sprites);
}

}  // namespace weft::effects
