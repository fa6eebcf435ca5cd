#include "rigid/world/contact_revision.hpp"

#include <weft/commands.hpp>

#include "runtime/staged.hpp"
#include "world/revision_kernels.weft.hpp"

namespace weft::rigid {

void revise_contacts(const ContactRevisions& revisions, const View<Contact>& contacts,
                     const View<ContactPoints>& points) {
  if (revisions.empty() || points.empty()) return;
  std::vector<ContactRevision> sorted;
  for (const auto& [body, revision] : revisions) sorted.push_back(revision);
  Commands commands(points.device());
  const Buffer<ContactRevision> list = staged(commands, sorted);
  commands.dispatch_over(apply_revisions, {list, contacts, points}, contacts);
  commands.submit();
}

}  // namespace weft::rigid
