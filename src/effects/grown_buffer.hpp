#pragma once

#include <weft/commands.hpp>
#include <weft/transfer.hpp>

namespace weft::effects {

/// Makes room for at least `size` elements, and keeps those that it has. It does not wait for the device.
template <class T>
void grow(Buffer<T>& buffer, size_t size) {
  if (size <= buffer.size()) return;
  Buffer<T> larger(buffer.device(), 2 * size);
  Commands commands(buffer.device());
  copy(commands, buffer, larger.first(buffer.size()));
  commands.submit();
  buffer = std::move(larger);
}

}  // namespace weft::effects
