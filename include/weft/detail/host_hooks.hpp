// What the host bodies of barriers, subgroup calls and `print` ask of the `host` device.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>
#include <weft/error.hpp>
#include <weft/kernel/scalars.hpp>

namespace weft::detail {

/// Returns when all invocations of the workgroup have called it.
void host_workgroup_barrier();

/// One value from each lane of a subgroup, side by side. It stays valid until the caller's next exchange.
struct LaneBytes {
  const std::byte* bytes;
  u32 count;
  u32 own_lane;
};

/// Returns when all lanes of the subgroup have offered their value.
LaneBytes host_subgroup_exchange(const void* value, std::size_t size);

bool host_has_subgroups();

/// These serve the vertex or the fragment function that this thread is running.
u32 host_vertex_index();
u32 host_instance_index();
bool host_is_in_fragment_function();
bool host_is_helper();
f32 host_derivative(f32 value, u32 axis);
void host_discard();

/// A scalar or a vector to print. An `f16` travels as `f32`, and an integer with 64 bits.
struct PrintValue {
  enum class Kind : u32 { boolean, signed_integer, unsigned_integer, single_precision, double_precision };
  Kind kind = Kind::unsigned_integer;
  u32 count = 1;
  std::array<u64, 4> words{};
};

void host_print(std::string_view format, std::span<const PrintValue> values);

/// Thrown out of an invocation. The device adds the kernel and the invocation to its message.
struct AssertionFailure : Error {
  using Error::Error;
  std::array<u32, 3> global_id{};
};

[[noreturn]] void host_assertion_failed(const char* condition, const char* file, u32 line);

/// These fail an invocation that runs under `host_run_asserting`, even from a function that is `noexcept`.
[[noreturn]] void host_leave_invocation(const char* condition, const char* file, u32 line) noexcept;
[[noreturn]] void host_index_failed(std::size_t index, u32 size) noexcept;

/// Throws for a kernel that runs in the lanes of vectors, and has an index that is out of range.
[[noreturn]] void host_lanes_left_binding();

}  // namespace weft::detail
