#pragma once

#include <map>
#include <weft/buffer.hpp>

#include "rigid/world/revision_kernels.hpp"

namespace weft::rigid {

/// The keys are the bodies' indices.
using ContactRevisions = std::map<u32, ContactRevision>;

/// Submits one pass over the contacts for all the revisions, or nothing if there are none.
void revise_contacts(const ContactRevisions& revisions, const View<Contact>& contacts,
                     const View<ContactPoints>& points);

}  // namespace weft::rigid
