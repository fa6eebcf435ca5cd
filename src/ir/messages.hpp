// How `print` and `WEFT_ASSERT` leave a GPU: through a log of words, which all kernels of a device share.
#pragma once

#include <array>
#include <span>
#include <string>
#include <weft/detail/host_hooks.hpp>

#include "ir/module.hpp"

namespace weft::ir {

/// These are positions in the log. A record is a message's number, counted from 1, and then its values. The number 0
/// ends the records.
namespace log_word {
inline constexpr u32 used = 0;        ///< How many words of records were asked for, which may be more than fit.
inline constexpr u32 dropped = 1;     ///< How many records did not fit.
inline constexpr u32 failure = 2;     ///< The number of the first assertion that failed, or 0.
inline constexpr u32 failure_id = 3;  ///< The three words of that assertion's `global_id`.
inline constexpr u32 failed = 6;      ///< The invocation that reports the failure sets this first.
inline constexpr u32 records = 8;
}  // namespace log_word

/// Throws if the fields of `format` do not fit `values`, or leave one of them out.
std::string format_line(std::string_view format, std::span<const detail::PrintValue> values);

/// `words` holds the values, one word for each scalar.
std::string format_line(const Message& message, const Word* words);

/// Formats the values of a record in the log. There a scalar of 64 bits takes two words, the low one first, and any
/// other takes one.
std::string format_record(const Message& message, const u32* record);

/// How many words the values take in the log.
u32 value_words(const Message& message);

/// Returns the message that a kernel reports if `software` has ended one of its loops early.
Message loop_limit_failure();

/// The undefined behaviour that no operation shows by itself.
enum class Undefined : u32 { null_pointer, outside_object, outside_span, no_value, unreachable };
std::string_view undefined_text(Undefined kind);

std::string assertion_text(std::string_view file, u32 line, std::string_view condition,
                           std::string_view macro = "WEFT_ASSERT");
std::string assertion_report(std::string_view text, std::string_view kernel, std::string_view place);

/// `id` is a `global_id`, a vertex and its instance, or a pixel.
std::string invocation_place(Stage stage, std::array<u32, 3> id);

}  // namespace weft::ir
