#include <cstring>
#include <weft/transfer.hpp>

#include "base/contract.hpp"
#include "runtime/strided.hpp"
#include "transfer_kernels.weft.hpp"

namespace weft::detail {
namespace {

/// This limit keeps the kernels' positions within 32 bits.
constexpr u64 most_piece_bytes = 1 << 30;

/// Throws if `to` would write an item of `from`, or a count. Two fields of one table cannot be bound side by side, so
/// there `from` is replaced with a copy.
void keep_apart(Commands& commands, const CallChecks& check, StridedItems& from, const StridedItems& to) {
  if (share_an_item(from, to)) check.access({{"from", from.span}}, {{"to", to.span}});
  check.access({{"from", raw(length_of(from.length))}, {"to", raw(length_of(to.length))}}, {{"to", to.span}});
  if (overlap(slice_of(from.span), slice_of(to.span))) from.move_to_scratch(commands);
}

/// Calls `record(first, count)` for pieces that each fit a binding, where the host knows the length.
void in_pieces(const Commands& commands, std::initializer_list<const StridedItems*> sides,
               const std::function<void(std::size_t, std::size_t)>& record) {
  const std::size_t size = (*sides.begin())->length.size;
  const u64 budget = std::min(commands.device().info().limits.binding_bytes / 2, most_piece_bytes);
  std::size_t piece = size;
  for (const StridedItems* side : sides) {
    if (!side->length.count && side->step != 0)
      piece = std::min<std::size_t>(piece, std::max<u64>(1, budget / (side->step * side->span.element_bytes)));
  }
  for (std::size_t first = 0; first < size; first += piece) record(first, std::min(piece, size - first));
}

void move_bytes_of(Commands& commands, const RawView& from, const StridedItems& to) {
  const ByteParams params{static_cast<u32>(from.element_bytes), static_cast<u32>(from.offset % 4),
                          static_cast<u32>(to.span.offset % 4), static_cast<u32>(from.bytes())};
  const View<u32> words = words_of(to.span);
  commands.dispatch_over(move_bytes, {params, length_of(to.length), words_of(from), words}, words);
}

void move_words_of(Commands& commands, const RawView& from, u32 from_stride, const StridedItems& to) {
  const View<u32> length = length_of(to.length);
  const View<u32> none = unused(from);
  commands.dispatch_over(move_words,
                         {to.item_words(), Lookup::none, MoveStrides{from_stride, to.stride_words()}, length, none,
                          none, words_of(from), words_of(to.span)},
                         length, transfer_items_per_group(to.item_words()));
}

/// Writes the value to scratch memory, padded to whole words.
RawView staged_value(Commands& commands, std::span<const std::byte> value) {
  std::vector<u32> words((value.size() + 3) / 4);
  std::memcpy(words.data(), value.data(), value.size());
  const Buffer<u32> staged = commands.scratch<u32>(words.size());
  commands.write(staged, words);
  return {raw(staged).buffer, 0, 1, value.size()};
}

}  // namespace

void record_fill(Commands& commands, const RawStrided& to, std::span<const std::byte> value) {
  const CallChecks check(commands, "fill");
  StridedItems items = StridedItems::destination(check, "to", to);
  check.access({{"to", raw(length_of(items.length))}}, {{"to", items.span}});
  if (items.length.size == 0) return;
  items.count_items(commands);
  if (items.is_plain() && items.in_words() && recorder_of(commands).conditions.empty() &&
      std::ranges::all_of(value, [](std::byte byte) { return byte == std::byte{0}; })) {
    return recorder_of(commands).add(ClearCommand{slice_of(items.span)});
  }
  const bool fits_a_uniform = value.size() % 4 == 0 && value.size() <= sizeof(vec4u);
  const RawView staged = fits_a_uniform ? RawView{} : staged_value(commands, value);
  in_pieces(commands, {&items}, [&](std::size_t first, std::size_t count) {
    const StridedItems part = items.part(first, count);
    if (value.size() % 4 != 0) return move_bytes_of(commands, staged, part);
    if (!fits_a_uniform) return move_words_of(commands, staged, 0, part);
    FillParams params{{}, part.stride_words()};
    std::memcpy(static_cast<void*>(&params.pattern), value.data(), value.size());
    const View<u32> length = length_of(part.length);
    commands.dispatch_over(fill_words, {part.item_words(), params, length, words_of(part.span)}, length,
                           transfer_items_per_group(part.item_words()));
  });
}

void record_copy(Commands& commands, const RawStrided& from, const RawStrided& to) {
  const CallChecks check(commands, "copy");
  StridedItems source = StridedItems::source(check, "from", from);
  StridedItems destination = StridedItems::destination(check, "to", to);
  source.pair_with(check, destination);
  if (source.length.size == 0) return;
  keep_apart(commands, check, source, destination);
  destination.count_items(commands);

  const bool one_buffer = source.span.buffer->memory->identity() == destination.span.buffer->memory->identity();
  const bool webgpu_can = source.in_words() && destination.in_words() && !one_buffer;
  if (source.is_plain() && destination.is_plain() && recorder_of(commands).conditions.empty() &&
      (webgpu_can || recorder_of(commands).device->backend->moves_any_bytes)) {
    return recorder_of(commands).add(CopyCommand{slice_of(source.span), slice_of(destination.span)});
  }
  in_pieces(commands, {&source, &destination}, [&](std::size_t first, std::size_t count) {
    RawView part = source.part(first, count).span;
    if (part.element_bytes % 4 == 0)
      return move_words_of(commands, part, source.stride_words(), destination.part(first, count));
    if (one_buffer) {
      // The source goes through scratch memory, because it may share a word with the destination at one end.
      const Buffer<u32> apart = commands.scratch<u32>(words_of(part).size());
      copy(commands, words_of(part), apart);
      part = {raw(apart).buffer, part.offset % 4, part.size, part.element_bytes};
    }
    move_bytes_of(commands, part, destination.part(first, count));
  });
}

void record_lookup(Commands& commands, Lookup lookup, const View<u32>& indices, const RawStrided& from,
                   const RawStrided& to) {
  WEFT_EXPECTS(lookup == Lookup::gather || lookup == Lookup::scatter);
  const bool gathers = lookup == Lookup::gather;
  const CallChecks check(commands, gathers ? "gather" : "scatter");
  StridedItems source = StridedItems::source(check, "from", from);
  StridedItems destination = StridedItems::destination(check, "to", to);
  check.access({{"indices", raw(indices)}}, {{"to", destination.span}});
  (gathers ? destination : source).pair_with(check, StridedItems::source(check, "indices", {raw(indices)}));
  keep_apart(commands, check, source, destination);
  StridedItems& indexed = gathers ? source : destination;
  indexed.count_items(commands);
  check.within_limits({{"indices", raw(indices)}, {"from", source.span}, {"to", destination.span}});
  commands.dispatch_over(
      move_words,
      {source.item_words(), lookup, MoveStrides{source.stride_words(), destination.stride_words()},
       length_of(raw(indices)), indices, length_of(indexed.length), words_of(source.span), words_of(destination.span)},
      indices, transfer_items_per_group(source.item_words()));
}

}  // namespace weft::detail
