#include "runtime/cpu/fibers.hpp"

#include <cstring>
#include <utility>

namespace weft::detail {
namespace {

/// Far more than a GPU gives an invocation, for builds without optimisation. Untouched pages cost nothing.
constexpr std::size_t stack_bytes = 256 << 10;

/// Equal stacks would put every fiber's frame in the same few cache sets.
constexpr std::size_t stack_stagger_bytes = 320;

}  // namespace

boost::context::fiber FiberGroup::make_fiber(u32 index) {
  const auto serve = [this, index](boost::context::fiber&& scheduler) -> boost::context::fiber {
    scheduler_ = std::move(scheduler);
    while (true) {
      // Not `catch (...)`: Boost unwinds a fiber that is destroyed with an exception of its own.
      try {
        invoke_(context_, index);
      } catch (const std::exception&) {
        failure_ = std::current_exception();
      }
      pause(State::ended);
    }
  };
  return {std::allocator_arg, boost::context::fixedsize_stack(stack_bytes + index % 64 * stack_stagger_bytes), serve};
}

void FiberGroup::pause(State state) {
  lanes_[current_].state = state;
  boost::context::fiber scheduler = std::move(scheduler_).resume();
  scheduler_ = std::move(scheduler);
}

LaneBytes FiberGroup::exchange(const void* value, std::size_t size) {
  const u32 count = subgroup_end_ - subgroup_first_;
  const u32 lane = current_ - subgroup_first_;
  std::vector<std::byte>& offered = offered_[turn_ % 2];
  offered.resize(std::max(offered.size(), count * size));
  std::memcpy(offered.data() + lane * size, value, size);
  pause(State::ready);
  return {offered.data(), count, lane};
}

/// Returns whether the subgroup stands at a barrier.
bool FiberGroup::run_subgroup() {
  const auto lanes = std::span(lanes_).subspan(subgroup_first_, subgroup_end_ - subgroup_first_);
  if (lanes[0].state == State::ended) return false;
  do {
    ++turn_;
    current_ = subgroup_first_;
    for (Lane& lane : lanes) {
      if (lane.state != State::ended) lane.fiber = std::move(lane.fiber).resume();
      ++current_;
      if (!failure_) continue;
      lanes_.clear();
      std::rethrow_exception(std::exchange(failure_, nullptr));
    }
  } while (lanes[0].state == State::ready);
  return lanes[0].state == State::at_barrier;
}

void FiberGroup::run(u32 invocations, u32 subgroup_size, Invoke invoke, void* context) {
  invoke_ = invoke;
  context_ = context;
  while (lanes_.size() < invocations) lanes_.push_back({make_fiber(static_cast<u32>(lanes_.size()))});
  for (Lane& lane : lanes_) lane.state = State::ready;

  for (bool at_barrier = true; std::exchange(at_barrier, false);) {
    for (subgroup_first_ = 0; subgroup_first_ < invocations; subgroup_first_ += subgroup_size) {
      subgroup_end_ = std::min(subgroup_first_ + subgroup_size, invocations);
      at_barrier = run_subgroup() || at_barrier;
    }
  }
}

}  // namespace weft::detail
