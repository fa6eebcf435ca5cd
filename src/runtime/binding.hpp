#pragma once

#include "runtime/recorder.hpp"

namespace weft::detail {

/// Checks a dispatch's arguments against each other and the device, and places each view in a binding.
/// It keeps the values, from `Recorder::next_value` on. A call that the list already has is not checked again.
std::shared_ptr<BoundCall> bind_call(Recorder& recorder, const std::shared_ptr<const LoadedKernel>& kernel,
                                     const ArgumentList& arguments);

/// Names a binding for an error.
std::string binding_name(const LoadedKernel& kernel, std::size_t i);

/// Copies each uniform that was given as a view to scratch memory. There it starts where WebGPU can bind it, and no
/// binding that the kernel writes shares its buffer.
class StagedUniforms {
 public:
  StagedUniforms(const RecorderRef& recorder, const KernelInfo& kernel, const ArgumentList& given);

  /// These are the given ones, with the copies in place of their views.
  const ArgumentList& arguments() const { return staged_.empty() ? given_ : staged_; }
  const std::vector<RawView>& copies() const { return copies_; }

 private:
  const ArgumentList& given_;
  ArgumentList staged_;
  std::vector<RawView> copies_;
};

}  // namespace weft::detail
