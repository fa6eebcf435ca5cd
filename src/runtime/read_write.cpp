// Moving elements between the host and a device.
#include <cstring>

#include "base/contract.hpp"
#include "base/fail.hpp"
#include "base/machine.hpp"
#include "base/out_of_memory.hpp"
#include "runtime/recorder.hpp"
#include "weft/transfer.hpp"

namespace weft::detail {
namespace {

/// Large reads go through staging memory in pieces of this size.
constexpr std::size_t read_piece_bytes = 32 << 20;

void check_write(const RawView& view, std::span<const std::byte> bytes) {
  if (view.count) fail("cannot write to {} by a count on the device", describe(view));
  if (bytes.size() != view.bytes())
    fail("cannot write {} values to the {} {}: use subspan to write a part", bytes.size() / view.element_bytes,
         view.size, describe(view));
}

bool is_writable_directly(const RawView& view) {
  return buffer_of(view).device->backend->moves_any_bytes || (view.offset % 4 == 0 && view.bytes() % 4 == 0);
}

Download& download_of(const DownloadSlot& slot) {
  if (!*slot) fail("this read has not run: submit the commands that hold it first");
  return **slot;
}

const PendingRead& pending(const std::shared_ptr<PendingRead>& read) {
  if (!read) fail("a readback was used after it was moved from");
  return *read;
}

void add_write(const RecorderRef& recorder, const RawView& view, std::span<const std::byte> bytes) {
  Recorder& list = recorder_of(recorder);
  check_device(*list.device, view, "the view to write");
  check_write(view, bytes);
  if (bytes.empty()) return;
  if (is_writable_directly(view) && list.conditions.empty())
    return list.add(WriteCommand{list.keep(bytes), slice_of(view)});

  // WebGPU writes only whole words, and cannot make a write conditional, so a kernel moves the bytes into place.
  const Transaction transaction(list);
  std::vector<std::byte> padded(bytes.begin(), bytes.end());
  padded.resize(ir::round_up(bytes.size(), 4));
  const RawView staged = take_scratch(recorder, padded.size(), 1);
  list.add(WriteCommand{list.keep(padded), slice_of(staged)});
  auto commands = Internals::make<Commands>(recorder);
  record_copy(commands, {reinterpreted(subspan(staged, 0, bytes.size()), view.element_bytes)}, {view});
}

}  // namespace

void record_write(const RecorderRef& recorder, const RawView& view, std::span<const std::byte> bytes) {
  needing_memory("keep the values of a write", [&] { add_write(recorder, view, bytes); });
}

void check_room_to_read(std::size_t bytes) {
  // The system may promise memory that it does not have, and end the process when that is filled.
  if (bytes > read_piece_bytes && bytes > main_memory_bytes()) no_room_to_read(bytes);
}

void no_room_to_read(std::size_t bytes) {
  out_of_memory("the host has no {} to read elements into: read a part at a time",
                bytes_text(static_cast<double>(bytes)));
}

void write_now(const RawView& view, std::span<const std::byte> bytes) {
  const std::shared_ptr<DeviceState>& device = buffer_of(view).device;
  check_write(view, bytes);
  if (bytes.empty()) return;
  const auto lock = device->lock();
  if (is_writable_directly(view))
    return needing_memory("write to a buffer", [&] { device->backend->write(slice_of(view), bytes); });

  // The whole words in the middle go straight in, and only the ends need the kernel.
  const RawView all = reinterpreted(view, 1);
  const std::size_t head = std::min(bytes.size(), ir::round_up(view.offset, 4) - view.offset);
  const std::size_t middle = (bytes.size() - head) / 4 * 4;
  const auto recorder = std::make_shared<Recorder>(device);
  record_write(recorder, subspan(all, 0, head), bytes.first(head));
  record_write(recorder, subspan(all, head + middle, bytes.size() - head - middle), bytes.subspan(head + middle));
  write_now(subspan(all, head, middle), bytes.subspan(head, middle));
  recorder->submit();
}

std::shared_ptr<PendingRead> record_read(const RecorderRef& recorder, const RawView& view) {
  Recorder& list = recorder_of(recorder);
  check_device(*list.device, view, "the view to read");
  const auto download = [&](Slice from) {
    DownloadSlot slot;
    if (from.bytes != 0) list.add(ReadCommand{std::move(from), slot = std::make_shared<std::unique_ptr<Download>>()});
    return slot;
  };
  const Slice from = slice_of(list.device->backend->moves_any_bytes ? view : raw(words_of(view)));
  return std::make_shared<PendingRead>(
      PendingRead{list.device, download(from), download(count_slice(view)), view.offset - from.offset, view.size});
}

std::shared_ptr<PendingRead> start_read(const RawView& view) {
  const auto recorder = std::make_shared<Recorder>(buffer_of(view).device);
  std::shared_ptr<PendingRead> read = record_read(recorder, view);
  recorder->submit();
  return read;
}

bool is_ready(const std::shared_ptr<PendingRead>& read) {
  const auto lock = pending(read).device->lock();
  const auto has_come = [](const DownloadSlot& slot) { return !slot || (*slot && (*slot)->ready()); };
  return has_come(read->elements) && has_come(read->count);
}

std::size_t read_size(const std::shared_ptr<PendingRead>& read) {
  const auto lock = pending(read).device->lock();
  if (!read->count) return read->size;
  u32 count = 0;
  std::memcpy(&count, download_of(read->count).bytes().data(), sizeof(count));
  return std::min<std::size_t>(count, read->size);
}

void finish_read(const std::shared_ptr<PendingRead>& read, std::span<std::byte> bytes) {
  const auto lock = pending(read).device->lock();
  if (!bytes.empty())
    std::memcpy(bytes.data(), download_of(read->elements).bytes().data() + read->skipped_bytes, bytes.size());
  const DownloadSlot& slot = read->elements ? read->elements : read->count;
  read->device->logs.deliver_after_read(slot && *slot ? (*slot)->writer : 0);
}

std::size_t current_size(const RawView& view) {
  if (buffer_of(view); !view.count) return view.size;
  return read_size(start_read(raw(length_of(view))));
}

void read_now(const RawView& view, std::span<std::byte> bytes) {
  if (bytes.empty()) return device_of(view).wait();
  WEFT_EXPECTS(bytes.size() <= view.bytes());
  const RawView all = reinterpreted(without_count(view), 1);
  for (std::size_t done = 0; done < bytes.size(); done += read_piece_bytes) {
    const std::size_t size = std::min(read_piece_bytes, bytes.size() - done);
    finish_read(start_read(subspan(all, done, size)), bytes.subspan(done, size));
  }
}

}  // namespace weft::detail
