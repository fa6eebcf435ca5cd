#include <weft/primitives/indirect.hpp>
#include <weft/primitives/sort.hpp>

#include "index_kernels.weft.hpp"
#include "ir/fail.hpp"
#include "runtime/call_checks.hpp"

namespace weft {
namespace detail {
namespace {

constexpr std::string_view arguments_call = "make_dispatch_arguments";

/// As many elements as `length` has.
View<u32> scratch_counts(Commands& commands, const RawView& length) {
  return typed<u32>(with_length_of(raw(commands.scratch<u32>(length.size)), length));
}

void write_dispatch_arguments(Commands& commands, const CallChecks& check, const Strided<u32>& counts,
                              const Strided<u32>& arguments, u32 threads_per_group) {
  const RawView& out = raw(arguments.view);
  const RawView length = strided_length(arguments_call, raw_strided(counts));
  const std::size_t step = arguments.step == 1 ? 3 : arguments.step;
  check.access({{"counts", raw(length_of(length))}}, {{"arguments", out}});
  check.has_known_size({"arguments", out});
  check.within_limits({{"counts", raw(counts.view)}, {"arguments", out}});
  if (threads_per_group == 0) fail("{}: a workgroup has at least one thread", arguments_call);
  if (step < 3) fail("{}: each count needs three words, so the arguments cannot be {} apart", arguments_call, step);
  if (length.size == 0) return;
  if (out.size < 3 || (out.size - 3) / step < length.size - 1)
    fail("{}: {} counts with their arguments {} words apart do not fit in {}", arguments_call, length.size, step,
         describe(out));

  Strided<u32> source = counts;
  if (overlap(slice_of(raw(counts.view)), slice_of(out))) {
    source = scratch_counts(commands, length);
    copy(commands, counts, source);
  }
  const ArgumentParams params{threads_per_group, static_cast<u32>(source.step), static_cast<u32>(step)};
  commands.dispatch_over(dispatch_arguments, {params, length_of(length), words_of(raw(source.view)), arguments.view},
                         length_of(length));
}

}  // namespace
}  // namespace detail

void make_dispatch_arguments(Commands& commands, const Strided<u32>& counts, const Strided<u32>& arguments,
                             u32 threads_per_group) {
  const detail::CallChecks check(commands, detail::arguments_call);
  check.access({{"counts", detail::raw(counts.view)}}, {});
  detail::write_dispatch_arguments(commands, check, counts, arguments, threads_per_group);
}

void make_dispatch_arguments(Commands& commands, const View<u32>& indices, const Strided<u32>& counts,
                             const Strided<u32>& arguments, u32 threads_per_group) {
  const detail::CallChecks check(commands, detail::arguments_call);
  check.access({{"indices", detail::raw(indices)}, {"counts", detail::raw(counts.view)}}, {});
  const View<u32> chosen = detail::scratch_counts(commands, detail::raw(indices));
  zero(commands, chosen);
  gather(commands, indices, counts, chosen);
  detail::write_dispatch_arguments(commands, check, chosen, arguments, threads_per_group);
}

void iota(Commands& commands, const View<u32>& to, u32 first) {
  const detail::CallChecks check(commands, "iota");
  check.access({}, {{"to", detail::raw(to)}});
  check.within_limits({{"to", detail::raw(to)}});
  commands.dispatch_over(detail::iota_words, {first, to}, to);
}

}  // namespace weft
