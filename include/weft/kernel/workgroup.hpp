// Memory and barriers that the invocations of one workgroup share. All of them must reach a barrier together.
#pragma once

#include <weft/detail/host_hooks.hpp>

namespace weft {

enum class Memory {
  zeroed,         ///< All bytes are zero at the start. Default member values do not apply.
  uninitialized,  ///< The kernel writes before it reads, and saves the zeroing and its barrier.
};

/// A kernel's optional third parameter: one `T` for each workgroup.
template <class T, Memory Start = Memory::zeroed>
class Workgroup {
 public:
  using value_type = T;
  static constexpr Memory start = Start;

  explicit Workgroup(T* memory) : memory_(memory) {}

  WEFT_BUILTIN("contents") T& operator*() const { return *memory_; }
  WEFT_BUILTIN("contents") T* operator->() const { return memory_; }

 private:
  T* memory_;
};

/// Waits for the whole workgroup, and orders its accesses to workgroup memory and to buffers.
WEFT_BUILTIN("workgroup_barrier") inline void workgroup_barrier() { detail::host_workgroup_barrier(); }

/// As `workgroup_barrier`, but it orders workgroup memory alone, and so need not wait for stores to buffers.
WEFT_BUILTIN("workgroup_memory_barrier") inline void workgroup_memory_barrier() { detail::host_workgroup_barrier(); }

/// Reads a place in workgroup memory between two `workgroup_memory_barrier`s. The result counts as uniform, so a
/// branch or a loop on it may hold barriers.
template <class T>
WEFT_BUILTIN("workgroup_uniform_load")
T workgroup_uniform_load(const T& place) {
  workgroup_memory_barrier();
  const T value = place;
  workgroup_memory_barrier();
  return value;
}

}  // namespace weft
