#include "runtime/webgpu/handle.hpp"

#include <atomic>
#include <exception>

#include "base/fail.hpp"
#include "base/out_of_memory.hpp"
#include "runtime/process.hpp"

namespace weft::detail {
namespace {

/// wgpu-native calls back before it returns.
std::string pop_scope(WGPUDevice device) {
  std::string message;
  const auto note = [](WGPUPopErrorScopeStatus, WGPUErrorType type, WGPUStringView text, void* out, void*) {
    if (type != WGPUErrorType_NoError) *static_cast<std::string*>(out) = from_wgpu(text) + ' ';
  };
  wgpuDevicePopErrorScope(device, {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = note, .userdata1 = &message});
  return message;
}

std::string trimmed(const std::string& text) { return text.substr(0, text.find_last_not_of(" \n") + 1); }

constexpr std::uint32_t driver_is_unused = ~0U;
std::atomic<std::uint32_t> driver_fork_depth = driver_is_unused;

}  // namespace

std::string ascii_only(std::string_view label) {
  std::string text(label);
  std::ranges::replace_if(text, [](char c) { return c < ' ' || c > '~'; }, '?');
  return text;
}

void note_driver_in_use() {
  if (driver_fork_depth == driver_is_unused) driver_fork_depth = fork_depth();
}

bool driver_is_inherited() { return driver_fork_depth < fork_depth(); }

std::string from_wgpu(WGPUStringView text) {
  if (text.data == nullptr) return {};
  return text.length == WGPU_STRLEN ? std::string(text.data) : std::string(text.data, text.length);
}

std::string error_from(WGPUDevice device, const std::function<void()>& call) {
  wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
  call();
  return pop_scope(device);
}

void guarded(WGPUDevice device, const std::function<void()>& calls, const std::function<std::string()>& doing) {
  wgpuDevicePushErrorScope(device, WGPUErrorFilter_OutOfMemory);
  wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
  std::exception_ptr thrown;
  try {
    calls();
  } catch (...) {
    thrown = std::current_exception();
  }
  const std::string invalid = pop_scope(device);
  const std::string exhausted = pop_scope(device);
  if (thrown) std::rethrow_exception(thrown);
  // wgpu-native reports some failures to allocate as validation errors.
  if (!exhausted.empty() || invalid.find("Not enough memory") != std::string::npos)
    out_of_memory("cannot {}: {}", doing(), trimmed(exhausted + invalid));
  if (!invalid.empty()) fail("cannot {}: {}", doing(), trimmed(invalid));
}

}  // namespace weft::detail
