#include <weft/transfer.hpp>

#include "base/fail.hpp"
#include "runtime/binding.hpp"

namespace weft::detail {

StagedUniforms::StagedUniforms(const RecorderRef& recorder, const KernelInfo& kernel, const ArgumentList& given)
    : given_(given) {
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (given[i].use != ArgumentUse::uniform_view) continue;
    const RawView& view = *given[i].view;
    const std::string name = binding_name(*recorder->device->pipelines.load(kernel), i);
    check_device(*recorder->device, view, name);
    if (view.size != 1 || view.count)
      fail("{} is a Uniform, which takes one element, and was given {}: pick one with subspan(i, 1)", name,
           describe(view));
    if (staged_.empty()) staged_ = given;
    copies_.reserve(given.size());
    staged_[i].view = &copies_.emplace_back(take_scratch(recorder, 1, view.element_bytes));
    auto commands = Internals::make<Commands>(recorder);
    record_copy(commands, RawStrided{view}, RawStrided{copies_.back()});
  }
}

}  // namespace weft::detail
