#include "runtime/cuda/occupancy.hpp"

#include <fmt/core.h>

#include <charconv>

#include "ir/type.hpp"

namespace weft::detail {
namespace {

constexpr unsigned multiprocessor_registers = 64 << 10;

/// With this many blocks, one more gains little.
constexpr unsigned enough_blocks = 4;

/// A lone block leaves its multiprocessor idle at each barrier, so a second one is worth a few words in memory.
constexpr unsigned most_spilled_for_a_second_block = 32;

/// Returns the number before `unit` in the assembler's report, or 0 if there is none.
unsigned reported_number(std::string_view report, std::string_view unit) {
  const std::size_t end = report.rfind(unit);
  if (end == std::string_view::npos) return 0;
  unsigned number = 0;
  std::from_chars(report.data() + report.rfind(' ', end - 1) + 1, report.data() + end, number);
  return number;
}

}  // namespace

std::string compile_for_occupancy(const Nvrtc& nvrtc, const std::string& source, unsigned block_threads,
                                  bool has_barriers) {
  const Nvrtc::Compiled first = nvrtc.compile(source);
  const unsigned registers = reported_number(first.report, " registers");
  if (registers == 0 || !has_barriers) return first.image;
  const auto threads = static_cast<unsigned>(ir::round_up(block_threads, 32));
  const auto blocks = static_cast<unsigned>(multiprocessor_registers / (ir::round_up(registers, 8) * threads));
  const unsigned fewer_registers = multiprocessor_registers / ((blocks + 1) * threads);
  // A deeper cut would hardly ever fit, and some cards run only 1024 threads on a multiprocessor.
  if (blocks >= enough_blocks || 4 * fewer_registers < 3 * registers || (blocks + 1) * threads > 1024)
    return first.image;
  const Nvrtc::Compiled second = nvrtc.compile(source, {fmt::format("-DLEAST_BLOCKS={}", blocks + 1)});
  const unsigned spilled = reported_number(second.report, " bytes spill stores");
  return spilled <= (blocks == 1 ? most_spilled_for_a_second_block : 0) ? second.image : first.image;
}

}  // namespace weft::detail
