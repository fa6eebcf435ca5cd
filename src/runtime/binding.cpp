#include "runtime/binding.hpp"

#include <bit>
#include <cstring>
#include <limits>
#include <numeric>

#include "base/contract.hpp"
#include "base/fail.hpp"
#include "ir/cuda/types.hpp"
#include "ir/texture.hpp"
#include "runtime/graphics/texture_state.hpp"

namespace weft::detail {
namespace {

constexpr u64 quad_bytes = 16;

bool is_fixed_in_pipeline(const ir::Variable& binding) {
  return binding.space == ir::Space::constant || binding.is_handle();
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
  if (writes.bytes == 0 || arguments[written].use == ArgumentUse::texels) return;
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

void check_texture(const LoadedKernel& kernel, const ArgumentList& arguments, std::size_t i) {
  using enum TextureDimension;
  const RawTexture& texture = *arguments[i].texture;
  const ir::Variable& binding = *kernel.module.bindings[i];
  check_single_sample(texture, binding_name(kernel, i));
  const TextureDimension declared = ir::texture_dimension(binding.type);
  const vec3u size = size_of(texture);
  const bool has_layers = texture.dimension != three;
  const bool fits = declared == cube ? has_layers && size.z == 6 && size.x == size.y
                                     : declared == texture.dimension || (declared == array && has_layers);
  if (!fits) {
    fail("{} takes a texture of the dimension {}, and {} has {}", binding_name(kernel, i), ir::webgpu_name(declared),
         describe(texture), ir::webgpu_name(texture.dimension));
  }
  if (binding.space != ir::Space::mut_texture) return;
  if (texture.levels != 1)
    fail("{} writes one level, and {} has {}: pick one with level(i)", binding_name(kernel, i), describe(texture),
         texture.levels);
  for (std::size_t other = 0; other < arguments.size(); ++other) {
    if (other == i || arguments[other].texture == nullptr || !overlap(texture, *arguments[other].texture)) continue;
    fail("{} writes {}, which overlaps binding '{}': {}", binding_name(kernel, i), describe(texture),
         kernel.module.bindings[other]->name, describe(*arguments[other].texture));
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
      if (is_fixed_in_pipeline(*kernel.module.bindings[i])) shape.constant = constant_word(arguments[i].value);
      if (arguments[i].texture == nullptr) continue;
      check_texture(kernel, arguments, i);
      bound[i].texture = *arguments[i].texture;
      continue;
    }
    if (arguments[i].use == ArgumentUse::uniform_view) {
      shape.in_buffer = true;
      bound[i].binding = {view->buffer->memory, 0, ir::round_up(view->bytes(), 16)};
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
      if (is_fixed_in_pipeline(*kernel.module.bindings[i])) key.push_back(constant_word(arguments[i].value));
      if (const RawTexture* texture = arguments[i].texture) {
        if (&texture->state->device() != recorder.device.get())
          check_device(*recorder.device, *texture, binding_name(kernel, i));
        key.insert(key.end(), {address(texture->state.get()), static_cast<u64>(texture->dimension), texture->level,
                               texture->levels, texture->layer, texture->layers});
      }
      continue;
    }
    if (!view->buffer || view->buffer->device != recorder.device)
      check_device(*recorder.device, *view, binding_name(kernel, i));
    key.insert(key.end(), {i, address(view->buffer->memory.get()), view->offset, view->size, view->element_bytes,
                           view->count ? address(view->count->memory.get()) : 0, view->count_offset});
  }
}

}  // namespace

std::string binding_name(const LoadedKernel& kernel, std::size_t i) {
  return fmt::format("binding '{}' of kernel '{}'", kernel.module.bindings[i]->name, kernel.module.entry.name);
}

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
