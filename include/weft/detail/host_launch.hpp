// The loop that runs a kernel on the `host` device. It is compiled with the user's program, so the kernel is inlined
// into it, and a debugger steps through the user's own code.
#pragma once

#include <cstring>
#include <memory>
#include <weft/detail/compiled.hpp>
#include <weft/detail/host_stage.hpp>
#include <weft/kernel.hpp>

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error \
    "-ffast-math and its parts would change what a kernel means on the host device alone: isnan would be false, and compensated sums would vanish. Add -fno-fast-math to the files that include a .weft.hpp."
#endif

namespace weft::detail {

/// Calls `invoke(context, local_index)` for each invocation of a workgroup, each on a fiber of its own.
void host_run_together(u32 invocations, void (*invoke)(void*, u32), void* context);

/// Calls `invoke(context)`, and throws an `AssertionFailure` if it fails an `assert` or a check of the standard
/// library.
void host_run_asserting(void (*invoke)(void*), void* context);

#ifdef WEFT_GUARDED_HOST
inline constexpr bool guards_every_kernel = true;
#else
inline constexpr bool guards_every_kernel = false;
#endif

/// The memory of the workgroup that a thread is running.
template <class Shared>
class HostWorkgroupMemory {
 public:
  Shared start_group() const {
    if constexpr (Shared::start == Memory::zeroed) std::memset(block_->bytes.data(), 0, sizeof(Contents));
    return Shared(reinterpret_cast<Contents*>(block_->bytes.data()));
  }

 private:
  using Contents = typename Shared::value_type;
  struct Block {
    alignas(Contents) std::array<std::byte, sizeof(Contents)> bytes;
  };
  std::unique_ptr<Block> block_ = std::make_unique<Block>();
};

template <>
class HostWorkgroupMemory<void> {
 public:
  static std::nullptr_t start_group() { return nullptr; }
};

template <class Kernel, bool Asserts, class Shared>
void invoke_on_host(const typename Kernel::Layout& layout, const HostLaunch& launch, vec3u group, vec3u local,
                    Shared shared) {
  constexpr vec3u size = Kernel::workgroup_size;
  const u32 index = local.x + size.x * (local.y + size.y * local.z);
  const vec3u global(group.x * size.x + local.x, group.y * size.y + local.y, group.z * size.z + local.z);
  const u32 width = launch.subgroup_size;
  const Invocation invocation{
      global, local, group, launch.groups, index, width, index & (width - 1), index >> std::countr_zero(width)};
  try {
    if constexpr (Asserts) {
      auto invoke = [&] { invoke_on_host<Kernel, false>(layout, launch, group, local, shared); };
      host_run_asserting([](void* context) { (*static_cast<decltype(invoke)*>(context))(); }, &invoke);
    } else if constexpr (std::is_null_pointer_v<Shared>) {
      Kernel::function(layout, invocation);
    } else {
      Kernel::function(layout, invocation, shared);
    }
  } catch (AssertionFailure& failure) {
    failure.global_id = {global.x, global.y, global.z};
    throw;
  }
}

template <class Kernel, bool Cooperates, bool Asserts = false>
WEFT_FLATTEN void run_on_host(const HostLaunch& shared_launch, u32 first, u32 end) {
  constexpr vec3u size = Kernel::workgroup_size;
  const HostLaunch launch = shared_launch;  // The kernel's stores cannot alias a copy.
  const HostBinding* next = launch.bindings;
  const auto layout = Arguments<typename Kernel::Layout>::weft_bind(next);
  const HostWorkgroupMemory<typename Kernel::Shared> memory;

  vec3u group = launch.group_at(first);
  for (u32 number = first; number < end; ++number, launch.advance(group)) {
    const auto shared = memory.start_group();
    if constexpr (Cooperates) {
      auto invoke = [&](u32 i) {
        constexpr vec3u shape = Kernel::workgroup_size;
        invoke_on_host<Kernel, Asserts || guards_every_kernel>(
            layout, launch, group, {i % shape.x, i / shape.x % shape.y, i / shape.x / shape.y}, shared);
      };
      host_run_together(
          size.x * size.y * size.z, [](void* context, u32 i) { (*static_cast<decltype(invoke)*>(context))(i); },
          &invoke);
    } else {
      for (u32 z = 0; z < size.z; ++z) {
        for (u32 y = 0; y < size.y; ++y) {
          for (u32 x = 0; x < size.x; ++x)
            invoke_on_host<Kernel, Asserts || guards_every_kernel>(layout, launch, group, {x, y, z}, shared);
        }
      }
    }
  }
}

}  // namespace weft::detail
