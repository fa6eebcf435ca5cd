// How the `host` device calls a vertex or a fragment function. This is compiled with the user's program, so a debugger
// steps through the user's own code.
#pragma once

#include <cstring>
#include <weft/detail/texture_arguments.hpp>

namespace weft::detail {

template <class Stage, class... Given>
void call_stage(const HostStageCall& call, Given... given) {
  const HostBinding* next = call.bindings;
  auto layout = Arguments<typename Stage::Layout>::weft_bind(next);
  if constexpr (std::is_void_v<typename Stage::Result>) {
    Stage::function(layout, given...);
  } else {
    static_assert(sizeof(typename Stage::Result) <= HostStageCall::most_bytes);
    const typename Stage::Result result = Stage::function(layout, given...);
    std::memcpy(call.result, &result, sizeof(result));
  }
}

template <class Stage>
WEFT_FLATTEN void run_vertex_on_host(const HostStageCall& call) {
  if constexpr (Stage::takes_invocation) {
    call_stage<Stage>(call, VertexInvocation{call.vertex_index, call.instance_index});
  } else {
    call_stage<Stage>(call);
  }
}

template <class Stage>
WEFT_FLATTEN void run_fragment_on_host(const HostStageCall& call) {
  std::array<std::byte, sizeof(typename Stage::Varyings)> bytes;
  std::memcpy(bytes.data(), call.varyings, bytes.size());
  const auto varyings = std::bit_cast<typename Stage::Varyings>(bytes);
  if constexpr (Stage::takes_invocation) {
    call_stage<Stage>(call, varyings, FragmentInvocation{call.position, call.is_front_facing});
  } else {
    call_stage<Stage>(call, varyings);
  }
}

}  // namespace weft::detail
