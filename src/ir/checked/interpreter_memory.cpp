// The interpreter's accesses to bindings and workgroup memory.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "ir/checked/interpreter.hpp"
#include "ir/texture.hpp"

namespace weft::ir {
namespace {

/// Returns the size of the smallest scalar in a type. No two scalars start within so many bytes.
u32 smallest_scalar_bytes(TypeRef type) {
  if (type->element != nullptr) return smallest_scalar_bytes(type->element);
  u32 bytes = type->size;
  for (const Field& field : type->fields) bytes = std::min(bytes, smallest_scalar_bytes(field.type));
  return bytes;
}

template <class Bits>
Word load_bits(const std::byte* source) {
  Bits bits = 0;
  std::memcpy(&bits, source, sizeof(bits));
  return bits;
}

template <class Bits>
void store_bits(std::byte* destination, Word word) {
  const auto bits = static_cast<Bits>(word);
  std::memcpy(destination, &bits, sizeof(bits));
}

Word load_cell(const Cell& cell, const std::byte* source) {
  if (cell.bytes == 4) return load_bits<u32>(source);
  if (cell.bytes == 8) return load_bits<u64>(source);
  if (cell.bytes == 1) return load_bits<u8>(source);
  const Word bits = load_bits<u16>(source);
  return cell.is_half ? std::bit_cast<u32>(detail::float_from_half_bits(static_cast<u16>(bits))) : bits;
}

void store_cell(const Cell& cell, std::byte* destination, Word word) {
  if (cell.bytes == 4) return store_bits<u32>(destination, word);
  if (cell.bytes == 8) return store_bits<u64>(destination, word);
  if (cell.bytes == 1) return store_bits<u8>(destination, word);
  store_bits<u16>(destination,
                  cell.is_half ? detail::half_bits_from_float(std::bit_cast<f32>(static_cast<u32>(word))) : word);
}

}  // namespace

Interpreter::Interpreter(const Program& program, std::span<const CheckedBinding> bindings, std::array<u32, 3> groups,
                         const CheckedOptions& options)
    : program_(program), options_(options), groups_(groups), scratch_(program.scratch_words + 1) {
  for (std::size_t i = 0; i < bindings.size(); ++i) {
    const Variable& variable = *program.module.bindings[i];
    Region& region = regions_.emplace_back(Region{&variable, bindings[i], smallest_scalar_bytes(variable.type), {}});
    if (variable.is_shared())
      region.shadow.emplace(std::size_t{bindings[i].size} * variable.type->element->size / region.cell_bytes);
  }
  if (const VariableRef& memory = program.module.workgroup_memory) {
    workgroup_memory_.resize(memory->type->words);
    regions_.push_back(
        {memory.get(), {std::as_writable_bytes(std::span(workgroup_memory_)).data(), 1, {}}, workgroup_cell_bytes, {}});
  }
}

void Interpreter::start_group(std::array<u32, 3> id) {
  group_ids_.push_back(id);
  if (workgroup_memory_.empty()) return;
  std::ranges::fill(workgroup_memory_, 0);
  regions_.back().shadow.emplace(workgroup_memory_.size());
}

void Interpreter::pass_barrier(bool orders_buffers) {
  ++workgroup_epoch_;
  if (orders_buffers) ++buffer_epoch_;
}

std::string Interpreter::region_name(const Region& region) const {
  if (region.variable->space == Space::workgroup) return fmt::format("workgroup memory '{}'", region.variable->name);
  if (region.bound.label.empty()) return fmt::format("binding '{}'", region.variable->name);
  const bool is_texture = region.variable->is_handle() ||
                          is_part_of_texture(program_.module, static_cast<std::size_t>(&region - regions_.data()));
  return fmt::format("binding '{}' ({} \"{}\")", region.variable->name, is_texture ? "texture" : "buffer",
                     region.bound.label);
}

u32 Interpreter::checked_index(const Node& node, u32 count) {
  const i64 meant = integer_value(node.args[1].expr->type, *value(node.args[1]));
  if (meant >= 0 && meant < count) return static_cast<u32>(meant);
  if (is_helper() && count != 0) {
    thread_->stage->would_crash = true;
    return 0;
  }

  const Node* base = &node.args[0];
  while (base->op == Op::member || base->op == Op::index) base = &base->args[0];
  std::string whole = base->expr->variable ? fmt::format("'{}'", base->expr->variable->name) : "a value";
  if (base->in_memory) whole = region_name(regions_[base->position]);
  report(fmt::format("index {} is out of range for {}{}, which has {} elements", meant,
                     base == &node.args[0] ? "" : "a part of ", whole, count));
}

void Interpreter::report_texel(const Node& node) {
  const auto vector = [&](std::size_t operand) {
    std::array<i32, 4> components{};
    std::ranges::transform(std::span(value(node.args[operand]), 4), components.begin(),
                           [](Word word) { return static_cast<i32>(word); });
    return components;
  };
  const std::array<i32, 4> at = vector(1);
  const std::array<i32, 4> size = vector(2);
  const Region& texture = regions_[node.args[0].position];
  if (at[3] < 0 || at[3] >= size[3])
    report(fmt::format("level {} is out of range for {}, which has {} levels", at[3], region_name(texture), size[3]));
  const std::size_t axes = texture_dimension(texture.variable->type) == TextureDimension::two ? 2 : 3;
  report(fmt::format("texel ({}) is out of range for {}, which has {} texels{}",
                     fmt::join(std::span(at).first(axes), ", "), region_name(texture),
                     fmt::join(std::span(size).first(axes), " x "),
                     size[3] > 1 ? fmt::format(" in level {}", at[3]) : ""));
}

Interpreter::Address Interpreter::address(const Node& place) {
  if (place.op == Op::variable) return {&regions_[place.position], 0};
  Address at = address(place.args[0]);
  const u32 count = place.args[0].expr->type->count;
  at.offset += std::size_t{place.position} *
               (place.op == Op::member ? 1 : checked_index(place, count != 0 ? count : at.region->bound.size));
  return at;
}

Interpreter::Address Interpreter::quad_address(const Node& node) {
  Region& region = regions_[node.args[0].position];
  const std::size_t first = *value(node.args[1]) * 4;
  if (first + 3 >= region.bound.size) {
    report(fmt::format("index {} is out of range for {}, which has {} elements", first + 3, region_name(region),
                       region.bound.size));
  }
  return {&region, first * region.variable->type->element->size};
}

void Interpreter::load_cells(Address at, std::span<const Cell> cells, Word* out, Use use) {
  for (const Cell& cell : cells) {
    if (at.region->shadow) record({at.region, at.offset + cell.offset}, use);
    *out++ = load_cell(cell, at.region->bound.data + at.offset + cell.offset);
  }
}

void Interpreter::store_cells(Address at, std::span<const Cell> cells, const Word* words, Use use) {
  for (const Cell& cell : cells) {
    record({at.region, at.offset + cell.offset}, use);
    store_cell(cell, at.region->bound.data + at.offset + cell.offset, *words++);
  }
}

void Interpreter::record(Address at, Use use) {
  Region& region = *at.region;
  const bool in_workgroup = region.variable->space == Space::workgroup;
  const bool writes = use == Use::write || use == Use::atomic_write;
  const Access access{static_cast<u32>(group_ids_.size()),
                      in_workgroup ? workgroup_epoch_ : buffer_epoch_,
                      in_workgroup ? thread_->subgroup_epoch : 0,
                      location_,
                      static_cast<std::uint16_t>(thread_->local_index),
                      static_cast<std::uint8_t>(thread_->local_index / options_.subgroup_size),
                      use >= Use::atomic_read};
  Shadow::History& history = (*region.shadow)[at.offset / region.cell_bytes];
  if (in_workgroup && !writes && history.write.group == 0 && !program_.module.zero_workgroup_memory) {
    report(fmt::format("read of unwritten {}, at word {}", region_name(region), at.offset / workgroup_cell_bytes));
  }
  const Access* other = writes ? Shadow::write(history, access) : Shadow::read(history, access);
  if (other == nullptr) return;

  const std::string where = in_workgroup ? fmt::format("word {}", at.offset / workgroup_cell_bytes)
                                         : fmt::format("element {}", at.offset / region.variable->type->element->size);
  const std::string earlier = fmt::format("{} by local_index {} of workgroup ({}), with no barrier between",
                                          other == &history.write ? "written" : "read", other->local_index,
                                          fmt::join(group_ids_[other->group - 1], ", "));
  report(fmt::format("data race: {} of {} is {} here\n{}", where, region_name(region), writes ? "written" : "read",
                     describe(call_chain(program_.module, other->location), "note", earlier)));
}

}  // namespace weft::ir
