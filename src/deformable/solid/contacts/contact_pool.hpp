// Where the contacts of a round are kept, and what is remembered of the last round's. Each belongs to a vertex, an
// edge, a triangle or a pin. They lie in no fixed order, and nothing depends on it.
#pragma once

#include "deformable/solid/contacts/contact.hpp"

namespace weft::deformable::solid {

struct NewContact {
  Contact contact;
  ContactSource source;
};

/// Gives a contact its offset for a separation. It goes on from the overlap and the slip that it had, and any further
/// overlap is excused.
inline void set_separation(Contact& contact, f32 separation, f32 separation_rate, const ContactMemory& memory,
                           f32 substep) {
  const vec3f normal = contact.normal;
  const f32 before = dot(vec3f(memory.offset), memory.direction());
  const vec3f slip = vec3f(memory.offset) - before * memory.direction();
  contact.offset = (separation - dot(slip, normal)) * normal + slip;
  contact.excused = max(min(before, 0.0F) - separation, 0.0F);
  if (!contact.has(Contact::firm)) contact.stiffening = memory.stiffening();
  if (memory.is_there() || may_push_soon(separation, 1.5F * separation_rate, substep))
    contact.flags |= Contact::counted;
}

/// Each owner's memories are a linked list. A link is an index plus 1, or 0 at the end.
struct Memories {
  Storage<u32> heads;
  Storage<u32> links;
  Storage<ContactMemory> items;

  ContactMemory recall(u32 owner, vec2u key) const {
    ContactMemory found;
    for (u32 link = heads[owner]; link != 0; link = links[link - 1])
      if (items[link - 1].key == key) found = items[link - 1];
    return found;
  }
};

struct ContactPool {
  Uniform<u32> step;
  Uniform<u32> first_owner;  ///< Among all `Owners`, of the kind that the kernel counts from 0.
  Memories memories;
  MutStorage<Atomic<u32>> size;
  MutStorage<Contact> contacts;
  MutStorage<ContactSource> sources;
  MutStorage<Faults> faults;
  PushSums sums;

  /// Returns the start and the end of a run of so many new contacts, or of as many as there is room for.
  vec2u take(u32 count) const {
    const u32 first = size[0].fetch_add(count);
    const vec2u run = min(vec2u(first, first + count), vec2u(contacts.size()));
    if (run.y - run.x < count) faults[0].crowded_step.fetch_max(~*step);
    return run;
  }

  void put(u32 place, u32 owner, NewContact made) const {
    made.source.owner = *first_owner + owner;
    contacts[place] = made.contact;
    sources[place] = made.source;
    if (!made.contact.has(Contact::counted) || made.contact.has(Contact::firm)) return;
    sums.count(made.contact, 1);
    if (made.source.body_mobility > 0) sums.bodies[made.contact.body].contacts[0].fetch_add(1);
  }

  void add(u32 owner, const NewContact& made) const {
    const vec2u run = take(1);
    if (run.x < run.y) put(run.x, owner, made);
  }
};

}  // namespace weft::deformable::solid
