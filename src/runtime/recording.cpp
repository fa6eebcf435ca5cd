#include "base/fail.hpp"
#include "runtime/process_exit.hpp"
#include "runtime/recorder.hpp"

namespace weft {
namespace detail {

struct KeptList {
  std::shared_ptr<DeviceState> device;
  CommandList list;
  std::vector<TimedSpan> spans;
};

namespace {

KeptList& kept_list_of(const std::shared_ptr<KeptList>& state) {
  if (!state) fail("a Recording was used after it was moved from");
  return *state;
}

}  // namespace
}  // namespace detail

Recording Commands::finish() {
  detail::Recorder& recorder = detail::recorder_of(state_);
  const auto kept = std::make_shared<detail::KeptList>(detail::KeptList{recorder.device});
  kept->list = recorder.take_list_to_keep(kept->spans);
  return Recording(kept);
}

Device Recording::device() const { return detail::Internals::make<Device>(detail::kept_list_of(state_).device); }

void Recording::replay() const {
  detail::KeptList& kept = detail::kept_list_of(state_);
  if (!drops_late_work(*kept.device)) kept.device->submit(kept.list, kept.spans);
}

}  // namespace weft
