#include "effects/pool.hpp"

#include <weft/primitives.hpp>

#include "base/contract.hpp"
#include "base/spelling.hpp"
#include "contact_kernels.weft.hpp"
#include "effects/alias_table.hpp"
#include "effects/compiler/collisions.hpp"
#include "effects/compiler/faults.hpp"
#include "effects/flights.hpp"
#include "instance_kernels.weft.hpp"
#include "library/catalog_kernels.weft.hpp"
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

/// `extent` covers the items. A length that the host knows saves the dispatch that would make a grid from theirs.
void launch(Commands& commands, const EffectKernel& kernel, const weft::detail::Arguments<EffectLayout>& arguments,
            const weft::detail::RawView* extent = nullptr) {
  weft::detail::ArgumentList list;
  arguments.weft_collect(list);
  weft::detail::record_dispatch(weft::detail::Internals::state(commands), *kernel, list,
                                {weft::detail::Extent::Unit::items, decltype(catalog)::workgroup_size,
                                 extent != nullptr ? extent : &arguments.items.view});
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

Pool::Pool(const Device& device, const ParticleLayout& of, Program program, const Pool* parent_pool)
    : layout(of),
      parent(parent_pool),
      program_(std::move(program)),
      max_work_capacity_(checked_max_work_capacity(device, of)),
      stride_(static_cast<u32>(ir::round_up(of.effect.capacity, stride_alignment))),
      persistent_(device, size_t{stride_} * of.attribute_words(), of.effect.name),
      working_(device, size_t{stride_} * of.all_words(), of.effect.name + ", within a step"),
      counters_(device, 1),
      counts_(device, 1),
      triangles_(device, of.effect.emit.shape == Emitter::Shape::mesh ? make_alias_table(of.effect.emit.mesh)
                                                                      : std::vector<EmitterTriangle>()),
      maps_(device, values_of_maps(of), of.effect.name + ", its maps"),
      empty_(device, 0) {}

View<u32> Pool::count(u32 Counters::* member) const { return word_of_record<Counters>(counters_, member); }
View<u32> Pool::count(u32 StepCounts::* member) const { return word_of_record<StepCounts>(counts_, member); }

View<u32> Pool::column(const View<u32>& buffer, u32 stride, const std::string& name) const {
  return buffer.subspan(size_t{stride} * layout.first_word(name), size_t{stride} * layout.columns.at(name).type->words);
}

Particles Pool::arrays_in(const View<u32>& buffer, u32 stride, u32 most, const View<u32>& count) const {
  std::map<std::string, Particles::Array> arrays;
  for (const auto& [name, each] : layout.columns) {
    if (each.is_stored && each.is_named())
      arrays.emplace(name, Particles::Array{name_of(each.type),
                                            column(buffer, stride, name).first(size_t{most} * each.type->words)});
  }
  return {std::move(arrays), count};
}

View<u32> Pool::teleports() const {
  return layout.columns.at("#teleports").is_stored ? column(persistent_, stride_, "#teleports") : View<u32>(empty_);
}

Counters Pool::checked_counters() const {
  const Counters counters = counters_.read()[0];
  if (counters.fault == 0) return counters;
  count(&Counters::fault).write(std::array{0U});
  report_fault(layout, counters.fault);
}

template <class T>
Pool::Arguments Pool::arguments(const Tables& tables, const View<T>& each) const {
  return {.launch = LaunchParams{.persistent_stride = stride_, .capacity = layout.effect.capacity},
          .items = as_many_items(each),
          .counts = counts_,
          .instances = tables.instances,
          .properties = tables.properties,
          .persistent = persistent_,
          .working = empty_,
          .parent = empty_,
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
          .view = tables.view,
          .depths = tables.depths,
          .maps = maps_};
}

Pool::Work Pool::allocate_work(Commands& commands, const Round& round) const {
  const u64 capacity = layout.effect.capacity;
  const size_t words = layout.all_words();
  const auto fitted = [&](u64 work_capacity) {
    return static_cast<u32>(std::min<u64>(ir::round_up(work_capacity, stride_alignment), max_work_capacity_));
  };
  const u64 needed = work_capacity_needed(layout, round);
  // Memory that only a long step needs is not kept. The rest gets an eighth to spare, as births vary from step to step.
  const u32 work_capacity = fitted(needed);
  if (needed > max_kept_work_capacity(layout))
    return {commands.scratch<u32>(work_capacity * words), work_capacity, empty_, empty_};
  if (working_.size() < work_capacity * words) {
    const u64 margin = layout.trigger() != nullptr ? 0 : (needed - capacity) / 8;
    working_ = Buffer<u32>(working_.device(), fitted(needed + margin) * words, layout.effect.name + ", within a step");
  }
  return {working_, work_capacity, empty_, empty_};
}

Pool::Work Pool::record(Commands& commands, const Round& round, const Tables& tables, const Work* of_parent,
                        WorldAccess& world_access) const {
  WEFT_EXPECTS((of_parent == nullptr) == (parent == nullptr));
  Work work = allocate_work(commands, round);
  Arguments shared = arguments(tables, work.working.first(work.capacity).first(count(&StepCounts::present)));
  LaunchParams& launching = shared.launch.value;
  shared.working = work.working;
  launching.working_stride = work.capacity;
  launching.is_continued = round.is_continued ? 1 : 0;
  if (world_access.step != nullptr && round.pass.kind == Pass::Kind::step)
    launching.world_seconds = world_access.step->seconds;
  if (of_parent != nullptr) {
    shared.parent = of_parent->working;
    launching.parent_stride = of_parent->capacity;
  } else {
    launching.first_birth = round.first_birth;
  }
  record_births(commands, round, tables, shared, world_access);
  record_updates(commands, round.pass, work, shared, world_access);
  record_survivors(commands, round.pass, work);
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
    const Buffer<Batch> batches = uploaded(commands, pass.spaced_batches);
    firsts = commands.scratch<u32>(batches.size());
    commands.dispatch_over(space_batches,
                           {tables.instances, uploaded(commands, pass.spacings), tables.odometers, batches, firsts},
                           firsts);
    shared.batches = batches;
  } else {
    if (parent != nullptr || round.births == 0) return;
    shared.firsts = uploaded(commands, pass.firsts);
    shared.batches = uploaded(commands, pass.batches);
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
  commands.dispatch_over(find_sources, {shared.launch.value.first_birth, firsts, sources}, extent);
  shared.items = as_many_items(sources);
  shared.sources = sources;
  launch(commands, program_.birth, shared, &weft::detail::raw(extent));
}

void Pool::record_updates(Commands& commands, const Pass& pass, const Work& work, Arguments shared,
                          WorldAccess& world_access) const {
  const View<u32> present = count(&StepCounts::present);
  const u32 obstacles_each = count_collisions(layout.effect);
  if (has_any_of<CollideWithBodies>(layout.effect)) {
    shared.flights = commands.scratch<Flight>(work.capacity).first(present);
    shared.obstacles = commands.scratch<Obstacle>(size_t{work.capacity} * obstacles_each);
  }
  for (const auto& [kernel, ended_by] : program_.stages) {
    launch(commands, kernel, shared);
    if (ended_by == nullptr || pass.kind == Pass::Kind::clearing) continue;
    if (const auto* own = std::get_if<RunKernel>(ended_by)) {
      const View<f32> seconds = column(work.working, work.capacity, "#span").as<f32>().first(present);
      own->record({commands, arrays_in(work.working, work.capacity, work.capacity, present), seconds});
      continue;
    }
    WEFT_EXPECTS(is_any_of<CollideWithBodies>(*ended_by));
    record_flights(commands, layout.effect, weft::detail::typed<Flight>(shared.flights.view),
                   weft::detail::typed<Obstacle>(shared.obstacles.view), pass.kind == Pass::Kind::step, world_access);
  }
}

void Pool::record_survivors(Commands& commands, const Pass& pass, Work& work) const {
  const auto words = [&] {
    return commands.scratch<u32>(work.capacity / flags_per_word).first(count(&StepCounts::words));
  };
  const auto floats = [&](const std::string& name) { return column(work.working, work.capacity, name).as<f32>(); };
  work.flags = words();
  work.firsts = words();
  commands.dispatch_over(flag_survivors,
                         {counts_, floats("age"), floats("lifetime"), work.flags, work.firsts, count(&Counters::fault)},
                         work.flags);
  exclusive_scan(commands, work.firsts, work.firsts, count(&Counters::alive));
  commands.dispatch_groups(
      end_step, {StepEnd{layout.effect.capacity, pass.number}, counts_, work.flags, work.firsts, counters_}, 1);
}

void Pool::record_compaction(Commands& commands, const Work& work) const {
  Arguments compaction =
      arguments({empty_.as<InstanceState>(), empty_, empty_.as<ViewState>(), empty_.as<f32>(), empty_.as<Odometer>()},
                work.working.first(work.capacity).first(count(&StepCounts::present)));
  compaction.launch.value.working_stride = work.capacity;
  compaction.working = work.working;
  compaction.flags = work.flags;
  compaction.firsts = work.firsts;
  launch(commands, program_.compact, compaction);
}

void Pool::record_depths(Commands& commands, const Tables& tables, vec3f forward, const View<u32>& depths) const {
  Arguments finding = arguments(tables, depths);
  finding.launch.value.forward = forward;
  finding.results = depths;
  launch(commands, program_.depths, finding);
}

void Pool::record_sprites(Commands& commands, const Tables& tables, const View<Sprite>& sprites) const {
  Arguments writing = arguments(tables, sprites);
  writing.sprites = sprites;
  launch(commands, program_.sprites, writing);
}

}  // namespace weft::effects
