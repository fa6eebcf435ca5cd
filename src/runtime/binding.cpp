#include "runtime/binding.hpp"

#include <bit>
#include <cstring>
#include <limits>
#include <numeric>

#include "base/contract.hpp"
#include "base/fail.hpp"
#include "ir/cuda/types.hpp"

namespace weft::detail {
namespace {

constexpr u64 quad_bytes = 16;

std::string binding_name(const LoadedKernel& kernel, std::size_t i) {
  return fmt::format("binding '{}' of kernel '{}'", kernel.module.bindings[i]->name, kernel.module.entry.name);
}

ir::Word constant_word(std::span<const std::byte> value) {
  ir::Word word = 0;
  WEFT_EXPECTS(value.size() <= sizeof(word));
  std::memcpy(&word, value.data(), value.size());
  return word;
}

/// Alignments are capped at this, so that views of Weft's own buffers share one pipeline. Empty views share it too.
u32 alignment_of_use(const LoadedKernel& kernel, std::size_t i, const RawView& view) {
  return static_cast<u32>(kernel.uses_quads[i] ? quad_bytes : std::gcd<u64>(view.element_bytes, quad_bytes));
}

BoundArgument place_at_address(const LoadedKernel& kernel, std::size_t i, const RawView& view, ir::BindingShape& shape,
                               BoundArgument bound) {
  bound.binding = slice_of(view);
  shape.alignment = static_cast<u32>(std::gcd<u64>(bound.binding.memory->origin + view.offset, shape.alignment));
  if (const u32 needed = ir::cuda_alignment(kernel.module.bindings[i]->type); shape.alignment % needed != 0)
    fail("{} ({}) must start at a multiple of {} bytes", binding_name(kernel, i), describe(view), needed);
  return bound;
}

BoundArgument place_view(const Backend& backend, const LoadedKernel& kernel, std::size_t i, const RawView& view,
                         ir::BindingShape& shape) {
  const Limits& limits = backend.info.limits;
  if (view.size > std::numeric_limits<u32>::max())
    fail("{} has {} elements, and a kernel can index {}", binding_name(kernel, i), view.size,
         std::numeric_limits<u32>::max());
  BoundArgument bound{.size = static_cast<u32>(view.size), .count = count_slice(view)};
  if (backend.binds_addresses) shape.alignment = alignment_of_use(kernel, i, view);
  if (view.bytes() == 0) return bound;

  // A binding starts on the device's alignment, and on a whole element so that the view's start is an index.
  const u64 start = view.offset - view.offset % std::lcm<u64>(limits.binding_alignment, view.element_bytes);
  const u64 end = view.offset + view.bytes();
  const std::shared_ptr<Allocation>& memory = view.buffer->memory;
  if (end - start > limits.binding_bytes) {
    fail("{} takes {} bytes ({}), and a binding on the device ({}) holds at most {}", binding_name(kernel, i),
         end - start, describe(view), backend.info.adapter, limits.binding_bytes);
  }
  if (backend.binds_addresses) return place_at_address(kernel, i, view, shape, bound);
  const u64 quads_end = ir::round_up(end, quad_bytes);
  shape.quads = backend.binds_quads && kernel.uses_quads[i] && view.offset % quad_bytes == 0 &&
                start % quad_bytes == 0 && quads_end <= memory->bytes && quads_end - start <= limits.binding_bytes &&
                (backend.has_component_stores || kernel.module.bindings[i]->space == ir::Space::storage);
  bound.binding = {memory, start, (shape.quads ? quads_end : ir::round_up(end, 4)) - start};
  bound.first = static_cast<u32>((view.offset - start) / view.element_bytes);
  return bound;
}

/// Checks that no other argument overlaps the argument `written`, which is a `MutStorage`, and notes which share its
/// buffer.
void check_against_writer(const LoadedKernel& kernel, const ArgumentList& arguments, std::size_t written,
                          ir::Target& target) {
  const Slice writes = slice_of(*arguments[written].view);
  if (writes.bytes == 0) return;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const RawView* other = arguments[i].view;
    if (other == nullptr) continue;
    if (other->count && other->count->memory->identity() == writes.memory->identity()) {
      target.bindings[i].count_written = true;
      if (overlap(writes, count_slice(*other))) {
        fail("{} writes {}, which overlap the count of binding '{}'", binding_name(kernel, written),
             describe(*arguments[written].view), kernel.module.bindings[i]->name);
      }
    }
    if (i == written || other->bytes() == 0 || other->buffer->memory->identity() != writes.memory->identity()) continue;
    target.bindings[i].buffer_written = true;
    if (overlap(writes, slice_of(*other))) {
      fail("{} writes {}, which overlap binding '{}': {}", binding_name(kernel, written),
           describe(*arguments[written].view), kernel.module.bindings[i]->name, describe(*other));
    }
  }
}

/// Notes in `target` what the arguments mean for the kernel's code.
std::vector<BoundArgument> bind_arguments(Recorder& recorder, const LoadedKernel& kernel, const ArgumentList& arguments,
                                          ir::Target& target) {
  const std::size_t values_start = recorder.next_value();
  std::vector<BoundArgument> bound(arguments.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const RawView* view = arguments[i].view;
    ir::BindingShape& shape = target.bindings[i];
    if (view == nullptr) {
      bound[i].value = recorder.keep(arguments[i].value);
      bound[i].value.offset -= values_start;
      if (kernel.module.bindings[i]->space == ir::Space::constant) shape.constant = constant_word(arguments[i].value);
      continue;
    }

    bound[i] = place_view(*recorder.device->backend, kernel, i, *view, shape);
    for (u32 first = 0; view->count && shape.count_slot == 0; ++first) {
      if (overlap(bound[first].count, bound[i].count)) shape.count_slot = first + 1;
    }
  }
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (kernel.module.bindings[i]->space == ir::Space::mut_storage) check_against_writer(kernel, arguments, i, target);
  }
  return bound;
}

/// Fills `recorder.key` with all that the binding depends on. Addresses are safe to use, because a call keeps its
/// kernel and its memory alive.
void make_key(Recorder& recorder, const LoadedKernel& kernel, const ArgumentList& arguments) {
  const auto address = [](const void* pointer) { return std::bit_cast<std::uintptr_t>(pointer); };
  std::vector<u64>& key = recorder.key;
  key.assign(1, address(&kernel));
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const RawView* view = arguments[i].view;
    if (view == nullptr) {
      if (kernel.module.bindings[i]->space == ir::Space::constant) key.push_back(constant_word(arguments[i].value));
      continue;
    }
    if (!view->buffer || view->buffer->device != recorder.device)
      check_device(*recorder.device, *view, binding_name(kernel, i));
    key.insert(key.end(), {address(view->buffer->memory.get()), view->offset, view->size, view->element_bytes,
                           view->count ? address(view->count->memory.get()) : 0, view->count_offset});
  }
}

}  // namespace

std::shared_ptr<BoundCall> bind_call(Recorder& recorder, const std::shared_ptr<const LoadedKernel>& kernel,
                                     const ArgumentList& arguments) {
  make_key(recorder, *kernel, arguments);
  const std::string_view bytes(reinterpret_cast<const char*>(recorder.key.data()), recorder.key.size() * sizeof(u64));
  std::shared_ptr<BoundCall>& known = recorder.calls[std::hash<std::string_view>()(bytes)];
  if (known && known->key == recorder.key) {
    for (const RawArgument& argument : arguments) {
      if (argument.view == nullptr) recorder.keep(argument.value);
    }
    return known;
  }
  ir::Target target = recorder.device->pipelines.base_target(*kernel);
  auto bound = std::make_shared<const std::vector<BoundArgument>>(bind_arguments(recorder, *kernel, arguments, target));
  return known = std::make_shared<BoundCall>(BoundCall{kernel, recorder.key, std::move(bound), std::move(target)});
}

}  // namespace weft::detail
