#include "runtime/checked_wgsl.hpp"

#include "ir/wgsl/lower.hpp"
#include "runtime/kernel_limits.hpp"
#include "runtime/shader_dump.hpp"

namespace weft::detail {

ir::Shader checked_wgsl(const LoadedKernel& kernel, ir::Module module, const ir::Target& target,
                        const DeviceInfo& device) {
  ir::Shader shader = ir::lower_to_wgsl(std::move(module), target);
  check_kernel_limits(kernel, shader, device);
  dump_shader_if_asked(shader, wgsl_dump);
  return shader;
}

}  // namespace weft::detail
