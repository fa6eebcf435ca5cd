#include "runtime/strided.hpp"

#include <limits>

#include "base/contract.hpp"
#include "base/fail.hpp"
#include "transfer_kernels.weft.hpp"

namespace weft::detail {
namespace {

std::size_t items_in(std::size_t elements, std::size_t step) {
  return elements / step + (elements % step != 0 ? 1 : 0);
}
std::size_t elements_for(std::size_t items, std::size_t step) { return items == 0 ? 0 : (items - 1) * step + 1; }

}  // namespace

RawView strided_start(const RawView& view, std::size_t step, std::size_t count) {
  if (step == 0) fail("a stride of 0 has no length of its own: call first on the other side");
  if (count > items_in(view.size, step))
    fail("{} elements that are {} apart do not fit in {}", count, step, describe(view));
  return subspan(view, 0, elements_for(count, step));
}

StridedItems StridedItems::source(const CallChecks& check, std::string_view name, const RawStrided& strided) {
  check.access({{name, strided.view}}, {});
  StridedItems items{name, without_count(strided.view), strided.view, strided.step};
  if (strided.count) items.length = with_count(strided.view, raw(*strided.count));
  if (strided.step == 0) {
    items.span.size = std::min<std::size_t>(items.span.size, 1);
    items.length.size = items.span.size == 0 ? 0 : std::numeric_limits<u32>::max();
    return items;
  }
  items.length.size = items_in(strided.view.size, strided.step);
  items.span.size = elements_for(items.length.size, strided.step);
  if (strided.view.count) items.count_per_item = strided.step;
  if (items.length.size <= 1) items.step = 1;
  return items;
}

StridedItems StridedItems::destination(const CallChecks& check, std::string_view name, const RawStrided& strided) {
  if (strided.step == 0) fail("{}: '{}' is written, and only a source can have a stride of 0", check.call(), name);
  return source(check, name, strided);
}

StridedItems StridedItems::part(std::size_t first, std::size_t count) const {
  WEFT_EXPECTS(first + count <= length.size);
  WEFT_EXPECTS(count == length.size || !length.count);
  if (count == length.size) return *this;
  RawView part_length = length;
  part_length.size = count;
  return {name, subspan(span, first * step, elements_for(count, step)), part_length, step};
}

void StridedItems::pair_with(const CallChecks& check, const StridedItems& other) {
  if (step == 0) {
    if (span.size == 0 && other.length.size != 0)
      fail("{}: '{}' has a stride of 0, and no element to repeat", check.call(), name);
    length.size = other.length.size;
    if (!length.count) length = other.length;
    count_per_item = other.count_per_item;
  }
  if (length.count && other.length.count && count_per_item != other.count_per_item) {
    fail(
        "{}: the lengths differ: '{}' takes one in {} of the elements that its count covers, and '{}' one in {}. To "
        "take "
        "as many as a count says, write Strided(view, step).first(count)",
        check.call(), name, count_per_item, other.name, other.count_per_item);
  }
  check.paired({name, length}, {other.name, other.length});
}

void StridedItems::count_items(Commands& commands) {
  if (count_per_item == 1) return;
  const auto divisor = static_cast<u32>(std::min<std::size_t>(count_per_item, std::numeric_limits<u32>::max()));
  const Buffer<u32> items = commands.scratch<u32>(1);
  commands.dispatch_groups(count_strided,
                           {divisor, typed<u32>({length.count, length.count_offset, 1, sizeof(u32)}), items}, 1);
  length = with_count(without_count(length), raw(items));
  count_per_item = 1;
}

void StridedItems::move_to_scratch(Commands& commands) {
  const std::size_t stride = std::max<std::size_t>(step, 1);
  const RawView copied = take_scratch(Internals::state(commands), items_in(span.size, stride), span.element_bytes);
  RawStrided from{span, stride};
  RawStrided to{copied};
  if (length.count && step != 0) {
    count_items(commands);
    from.count = to.count = typed<u32>({length.count, length.count_offset, 1, sizeof(u32)});
  }
  record_copy(commands, from, to);
  span = copied;
  step = std::min<std::size_t>(step, 1);
}

bool share_an_item(const StridedItems& a, const StridedItems& b) {
  if (!overlap(slice_of(a.span), slice_of(b.span))) return false;
  WEFT_EXPECTS(a.span.element_bytes == b.span.element_bytes);
  if (a.span.buffer->memory->origin != b.span.buffer->memory->origin) return true;  // They were adopted apart.
  if (a.step < b.step) return share_an_item(b, a);
  // A view starts on a whole element, so two items are either the same or apart. The places of a's items among b's
  // come round again after as many items as b's step.
  const std::size_t step_a = std::max<std::size_t>(a.step, 1);
  const std::size_t step_b = std::max<std::size_t>(b.step, 1);
  const std::size_t first_a = a.span.offset / a.span.element_bytes;
  const std::size_t first_b = b.span.offset / b.span.element_bytes;
  const std::size_t end = std::min(first_a + a.span.size, first_b + b.span.size);
  std::size_t element = first_a + (first_b > first_a ? items_in(first_b - first_a, step_a) * step_a : 0);
  for (std::size_t tried = 0; tried < step_b && element < end; ++tried, element += step_a) {
    if ((element - first_b) % step_b == 0) return true;
  }
  return false;
}

}  // namespace weft::detail
