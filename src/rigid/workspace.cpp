#include "rigid/workspace.hpp"

#include "base/fail.hpp"
#include "base/machine.hpp"
#include "base/out_of_memory.hpp"

namespace weft::rigid {
namespace {

/// Frees the old buffer before it makes the new one, to keep the peak of memory low.
template <class T>
void reallocate(Buffer<T>& buffer, size_t size) {
  if (buffer.size() >= size) return;
  const Device device = buffer.device();
  const std::string label(buffer.label());
  buffer = Buffer<T>(device, 0, label);
  buffer = Buffer<T>(device, size, label);
}

template <class T>
u32 within_binding(const Device& device, u32 wanted, u32 needed, std::string_view what) {
  const size_t most = max_elements<T>(device);
  if (needed > most)
    fail("a step needs room for {} {}, and the device ({}) holds at most {}. Do many bodies overlap?", needed, what,
         device.info().adapter, most);
  return static_cast<u32>(std::min<size_t>(wanted, most));
}

/// No buffer of the direct solver may pass 1 GiB.
DirectSizes direct_limits_of(const Device& device) {
  const auto most = [&]<class T>(std::type_identity<T>) {
    return static_cast<u32>(std::min(max_elements<T>(device), (size_t{1} << 30) / sizeof(T)));
  };
  return {most(std::type_identity<DirectIsland>()), most(std::type_identity<DirectNode>()),
          most(std::type_identity<DirectLink>()),   most(std::type_identity<u32>()),
          most(std::type_identity<DirectBlock>()),  most(std::type_identity<RowGroup>())};
}

DirectSizes direct_room(DirectSizes wanted, DirectSizes present, DirectSizes limits) {
  for (u32 DirectSizes::* size : direct_size_members)
    wanted.*size = min(max(wanted.*size, present.*size), limits.*size);
  return wanted;
}

}  // namespace

Workspace::Workspace(const Device& device)
    : counts(device, std::array{Counts()}, "rigid counts"),
      counters(device, 1, "rigid counters"),
      report(device, 1, "rigid report"),
      buckets(device, 2 * batch_count, "rigid buckets"),
      ranges(device, 2 * refined_ranges, "rigid batches"),
      events(device, 0, "rigid events"),
      graph_nodes(device, 0, "rigid graph nodes"),
      surveys(device, 0, "rigid island surveys"),
      clamps(device, 0, "rigid clamps"),
      sums(device, 0, "rigid sums"),
      solver_bodies(device, 0, "rigid solver bodies"),
      poses(device, 0, "rigid solver poses"),
      substep_memories(device, 0, "rigid substep memories"),
      pairs(device, 0, "rigid pairs"),
      slots(device, 0, "rigid slots"),
      used_slots(device, 0, "rigid used slots"),
      manifolds(device, 0, "rigid manifolds"),
      edges(device, 0, "rigid graph edges"),
      batches(device, 0, "rigid batch numbers"),
      order(device, 0, "rigid order"),
      is_kept(device, 0, "rigid kept contacts"),
      fast_contacts(device, 0, "rigid fast contacts"),
      table(device, 0, "rigid contact table"),
      contacts(device, 0, "rigid contacts"),
      points(device, 0, "rigid contact points"),
      direct_islands(device, 0, "rigid direct islands"),
      direct_nodes(device, 0, "rigid direct nodes"),
      direct_links(device, 0, "rigid direct links"),
      direct_words(device, 0, "rigid direct words"),
      direct_blocks(device, 0, "rigid direct blocks"),
      direct_groups(device, 0, "rigid direct rows"),
      direct_limits_(direct_limits_of(device)) {}

double Workspace::bytes_for(size_t bodies, const Capacity& capacity) {
  constexpr double each_body = sizeof(GraphNode) + sizeof(IslandSurvey) + sizeof(Clamp) + sizeof(SplitSums) +
                               sizeof(SolverBody) + sizeof(SolverPose) + sizeof(SubstepMemory);
  constexpr double each_pair = sizeof(ContactKey) + 2 * sizeof(u32);
  constexpr double each_contact =
      sizeof(Manifold) + sizeof(GraphEdge) + 9 * sizeof(u32) + sizeof(Contact) + sizeof(ContactPoints);
  return each_body * static_cast<double>(bodies) + each_pair * capacity.pairs + each_contact * capacity.contacts +
         double{sizeof(EventRecord)} * capacity.events + double{sizeof(DirectNode)} * capacity.direct.nodes +
         double{sizeof(DirectBlock)} * capacity.direct.blocks + double{sizeof(RowGroup)} * capacity.direct.groups;
}

void Workspace::grow(Capacity wanted, const Capacity& needed) {
  const Device device = counts.device();
  wanted = {
      within_binding<ContactKey>(device, max(wanted.pairs, capacity_.pairs), needed.pairs, "pairs of colliders"),
      within_binding<ContactPoints>(device, max(wanted.contacts, capacity_.contacts), needed.contacts, "contacts"),
      within_binding<EventRecord>(device, max(wanted.events, capacity_.events), needed.events, "events"),
      min(max(wanted.batches, capacity_.batches), split_batch + 1),
      wanted.has_hub_batch || capacity_.has_hub_batch,
      wanted.has_backup || capacity_.has_backup,
      max(wanted.batch_refinement, capacity_.batch_refinement),
      max(wanted.direct_refinement, capacity_.direct_refinement),
      direct_room(wanted.direct, capacity_.direct, direct_limits_)};
  // A device on the CPU takes main memory, of which a fifth is left for the rest of the program.
  const double bytes = bytes_for(graph_nodes.size(), wanted);
  if (!device.info().traits.has_own_memory && bytes > 0.8 * static_cast<double>(weft::detail::main_memory_bytes()))
    weft::detail::out_of_memory("a step needs {} for its contacts, and the machine has {}. Do many bodies overlap?",
                                weft::detail::bytes_text(bytes),
                                weft::detail::bytes_text(static_cast<double>(weft::detail::main_memory_bytes())));

  // If an allocation fails, the world sees a capacity of 0, and comes here again before its next step.
  capacity_.pairs = capacity_.contacts = capacity_.events = 0;
  capacity_.direct = {};
  reallocate(events, wanted.events);
  reallocate(pairs, wanted.pairs);
  for (Buffer<u32>* buffer : {&slots, &used_slots}) reallocate(*buffer, wanted.pairs);
  reallocate(manifolds, wanted.contacts);
  reallocate(edges, wanted.contacts);
  for (Buffer<u32>* buffer : {&batches, &order, &is_kept, &fast_contacts}) reallocate(*buffer, wanted.contacts);
  // The hash table is at most two thirds full, which keeps its probes short.
  reallocate(table, std::bit_ceil(size_t{wanted.contacts} * 3 / 2 + 2));
  reserve(contacts, wanted.contacts, contacts.size());
  reserve(points, wanted.contacts, points.size());
  reallocate(direct_islands, wanted.direct.islands);
  reallocate(direct_nodes, wanted.direct.nodes);
  reallocate(direct_links, wanted.direct.links);
  reallocate(direct_words, wanted.direct.words);
  reallocate(direct_blocks, wanted.direct.blocks);
  reallocate(direct_groups, wanted.direct.groups);
  capacity_ = wanted;
}

void Workspace::set_refinements(u32 batch, u32 direct) {
  capacity_.batch_refinement = batch;
  capacity_.direct_refinement = direct;
}

void Workspace::fit_bodies(size_t count) {
  reserve(graph_nodes, count);
  reserve(surveys, count);
  reserve(clamps, count);
  reserve(sums, count);
  reserve(solver_bodies, count);
  reserve(poses, count);
  reserve(substep_memories, count);
}

View<u32> Workspace::count(u32 Counts::* member) const {
  constexpr Counts numbered{0, 1, 2, 3, 4, 5, 6};
  static_assert(sizeof(Counts) == 7 * sizeof(u32));
  return counts.as<u32>().subspan(numbered.*member, 1);
}

}  // namespace weft::rigid
