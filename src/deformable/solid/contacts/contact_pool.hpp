// Where the contacts of a round are kept. Each belongs to a vertex, an edge, a triangle or a pin, which owns a run of
// the pool. The runs lie in no fixed order, and nothing depends on it.
#pragma once

#include "deformable/solid/contacts/contact.hpp"

namespace weft::deformable::solid {

/// A vertex between two layers of cloth needs up to three with each.
inline constexpr u32 most_contacts_each = 6;

/// A contact that may be wanted. Of too many, those that come nearest in the round are kept.
struct Candidate {
  Contact contact;
  f32 nearest = 1e30F;  ///< The least separation that it will have, if the velocities stay.

  bool is_there() const { return nearest < 1e30F; }
};

/// The keys of an owner's nearest candidates, in order.
class Shortlist {
 public:
  void offer(vec2u key, const Candidate& candidate) {
    if (!candidate.is_there()) return;
    const Entry entry{key, candidate.nearest};
    u32 place = size_;
    for (; place > 0 && entry.precedes(entries_[place - 1]); --place)
      if (place < most_contacts_each) entries_[place] = entries_[place - 1];
    if (place < most_contacts_each) entries_[place] = entry;
    size_ = min(size_ + 1, most_contacts_each);
  }

  u32 size() const { return size_; }
  vec2u key(u32 place) const { return entries_[place].key; }

 private:
  struct Entry {
    vec2u key;
    f32 nearest = 0;

    bool precedes(Entry other) const {
      if (nearest != other.nearest) return nearest < other.nearest;
      return key.x != other.key.x ? key.x < other.key.x : key.y < other.key.y;
    }
  };

  std::array<Entry, most_contacts_each> entries_{};
  u32 size_ = 0;
};

/// Gives a contact its offset for a separation. It goes on from the overlap and the slip that it had, and any further
/// overlap is excused.
inline void set_separation(Contact& contact, f32 separation, f32 separation_rate, const ContactMemory& memory,
                           f32 substep) {
  const vec3f normal = contact.normal;
  const f32 before = dot(vec3f(memory.offset), vec3f(memory.normal));
  const vec3f slip = vec3f(memory.offset) - before * vec3f(memory.normal);
  contact.offset = (separation - dot(slip, normal)) * normal + slip;
  contact.excused = max(min(before, 0.0F) - separation, 0.0F);
  if (memory.is_there() || may_push_soon(separation, 1.5F * separation_rate, substep))
    contact.flags |= Contact::counted;
}

struct ContactPool {
  Uniform<u32> step;
  Storage<ContactMemory> memories;  ///< Of the last round's contacts.
  MutStorage<vec2u> runs;           ///< The start and the end of each owner's.
  MutStorage<Atomic<u32>> size;
  MutStorage<Contact> contacts;
  MutStorage<Faults> faults;
  PushSums sums;

  ContactMemory recall(u32 owner, vec2u key) const {
    ContactMemory found;
    for (u32 k = runs[owner].x; k < runs[owner].y; ++k)
      if (memories[k].key == key && memories[k].is_there()) found = memories[k];
    return found;
  }

  /// Replaces an owner's contacts with `make(0)` to `make(count − 1)`, which may still recall the old ones.
  template <class Make>
  void replace(u32 owner, u32 count, const Make& make) const {
    vec2u run;
    if (count > 0) {
      const u32 first = size[0].fetch_add(count);
      run = min(vec2u(first, first + count), vec2u(contacts.size()));
      if (run.y - run.x < count) faults[0].crowded_step.fetch_max(~*step);
    }
    WEFT_NO_UNROLL
    for (u32 k = run.x; k < run.y; ++k) {
      const Contact contact = make(k - run.x);
      contacts[k] = contact;
      if (contact.has(Contact::counted) && !contact.has(Contact::firm)) sums.count(contact, 0);
    }
    if (runs[owner] != run) runs[owner] = run;
  }
};

}  // namespace weft::deformable::solid
