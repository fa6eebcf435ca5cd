// The primitives' untyped entry points. A type of number goes by NumPy's code for it, such as "u4".
#include <weft/detail/kernel_library.hpp>

#include "devices.hpp"

namespace weft::python {
namespace {

using detail::RawOrder;
using detail::RawSelection;
using detail::Results;
using AnyView = const detail::RawView&;
using MaybeView = const detail::RawView*;
using OnDevice = const DeviceHandle&;
using NamedOperator = detail::KernelLibrary::NamedOperator;

/// Calls `visit` with a value of the type, if the primitives take that.
template <class Visit>
void visit_number(std::string_view code, const Visit& visit) {
  if (code == "u4") visit(u32{});
  if (code == "i4") visit(i32{});
  if (code == "f4") visit(f32{});
  if (code == "u8") visit(u64{});
  if (code == "i8") visit(i64{});
  if (code == "f8") visit(f64{});
}

template <class Op>
std::optional<NamedOperator> operator_between(std::string_view item, std::string_view total) {
  std::optional<NamedOperator> found;
  visit_number(item, [&]<class Item>(Item /*item*/) {
    visit_number(total, [&]<class Total>(Total /*total*/) {
      if constexpr (CombinesInto<Op, Item, Total>) {
        const auto identity = detail::identity_words<Total>(Op{});
        found = {detail::operator_for<Total, Item>(Op{}), {identity.begin(), identity.end()}};
      }
    });
  });
  return found;
}

std::optional<NamedOperator> builtin_operator(std::string_view name, std::string_view item, std::string_view total) {
  return (name == "Sum"       ? operator_between<Sum>
          : name == "Minimum" ? operator_between<Minimum>
                              : operator_between<Maximum>)(item, total);
}

std::optional<RawOrder> number_order(std::string_view key, bool descending, u32 begin_bit, u32 end_bit) {
  std::optional<RawOrder> found;
  visit_number(key, [&]<class Key>(Key /*key*/) { found = detail::order_for<Key>({descending, begin_bit, end_bit}); });
  return found;
}

template <class T>
View<T> view_as(AnyView view) {
  return detail::Internals::make<View<T>>(view);
}

Results results_of(bool is_inclusive) { return is_inclusive ? Results::inclusive : Results::exclusive; }

/// Binds `record`, which takes a list of commands first, as a function that takes a device in its place.
template <class... Parameters>
void bind_primitive(nb::module_& module, const char* name, void (*record)(Commands&, Parameters...)) {
  const auto call = [record](OnDevice device, Parameters... arguments) {
    device.record([&](Commands& commands) { record(commands, arguments...); });
  };
  module.def(name, call, nb::arg(),
             (static_cast<void>(sizeof(Parameters)), nb::arg().none(std::is_pointer_v<Parameters>))...);
}

void bind_scans(nb::module_& module) {
  bind_primitive(
      module, "reduce", +[](Commands& commands, AnyView in, AnyView total, const NamedOperator& op) {
        detail::record_reduce(commands, in, total, op.raw);
      });
  bind_primitive(
      module, "scan",
      +[](Commands& commands, bool is_inclusive, AnyView in, AnyView out, MaybeView total, const NamedOperator& op) {
        detail::record_scan(commands, results_of(is_inclusive), in, out, total, op.raw);
      });
  bind_primitive(
      module, "scan_by_key",
      +[](Commands& commands, bool is_inclusive, AnyView keys, bool are_flags, AnyView in, AnyView out,
          const NamedOperator& op) {
        detail::record_segmented_scan(commands, results_of(is_inclusive), {keys, are_flags}, in, out, op.raw);
      });
  bind_primitive(
      module, "scan_by_offsets",
      +[](Commands& commands, bool is_inclusive, AnyView offsets, AnyView in, AnyView out, const NamedOperator& op) {
        detail::record_segmented_scan(commands, results_of(is_inclusive), Offsets(view_as<u32>(offsets)), in, out,
                                      op.raw);
      });
  bind_primitive(
      module, "segmented_reduce",
      +[](Commands& commands, AnyView offsets, AnyView in, AnyView totals, const NamedOperator& op) {
        detail::record_segmented_reduce(commands, Offsets(view_as<u32>(offsets)), in, totals, op.raw, op.identity);
      });
  bind_primitive(
      module, "reduce_by_key",
      +[](Commands& commands, AnyView keys, MaybeView values, AnyView unique_keys, AnyView totals, AnyView count,
          const NamedOperator& op) {
        detail::record_reduce_by_key(commands, keys, values, unique_keys, totals, count, op.raw);
      });
}

void bind_sorts(nb::module_& module) {
  bind_primitive(
      module, "sort",
      +[](Commands& commands, MaybeView offsets, AnyView keys, MaybeView values, const RawOrder& order) {
        if (offsets == nullptr && !order.comparator)
          return detail::record_sort(commands, keys, order.kind, values, order.options);
        const auto segments = offsets != nullptr ? std::optional(Offsets(view_as<u32>(*offsets))) : std::nullopt;
        detail::record_merge_sort(commands, segments ? &*segments : nullptr, keys, values, order);
      });
  bind_primitive(
      module, "bucket_sort", +[](Commands& commands, AnyView keys, MaybeView values, AnyView ranges) {
        detail::record_bucket_sort(commands, view_as<u32>(keys), values, view_as<BucketRange>(ranges));
      });
  bind_primitive(
      module, "merge",
      +[](Commands& commands, AnyView a, MaybeView a_values, AnyView b, MaybeView b_values, AnyView out,
          MaybeView out_values, MaybeView count, const RawOrder& order) {
        detail::record_merge(commands, {a, a_values}, {b, b_values}, {out, out_values}, count, order);
      });
  bind_primitive(
      module, "top_k",
      +[](Commands& commands, AnyView keys, MaybeView values, AnyView top_keys, MaybeView top_values,
          const RawOrder& order, bool smallest, bool sorted) {
        detail::record_top_k(commands, keys, order.kind, values, top_keys, top_values, {smallest, sorted});
      });
}

void bind_selections(nb::module_& module) {
  bind_primitive(module, "compact", &detail::record_compact);
  bind_primitive(module, "partition", &detail::record_partition);
  bind_primitive(module, "partition_copy", &detail::record_partition_copy);
  bind_primitive(module, "unique", &detail::record_unique);
}

template <class T>
void bind_histograms(nb::module_& module, const char* even, const char* by_edges) {
  bind_primitive(
      module, even, +[](Commands& commands, AnyView values, AnyView bins, T lowest, T width) {
        histogram(commands, view_as<T>(values), view_as<u32>(bins), lowest, width);
      });
  bind_primitive(
      module, by_edges, +[](Commands& commands, AnyView values, AnyView edges, AnyView bins) {
        histogram(commands, view_as<T>(values), view_as<T>(edges), view_as<u32>(bins));
      });
}

void bind_transfers(nb::module_& module) {
  bind_primitive(
      module, "iota", +[](Commands& commands, AnyView to, u32 first) { iota(commands, view_as<u32>(to), first); });
  bind_primitive(
      module, "copy",
      +[](Commands& commands, AnyView from, AnyView to) { detail::record_copy(commands, {from}, {to}); });
  bind_primitive(
      module, "look_up", +[](Commands& commands, bool gathers, AnyView indices, AnyView from, AnyView to) {
        detail::record_lookup(commands, gathers ? detail::Lookup::gather : detail::Lookup::scatter,
                              view_as<u32>(indices), {from}, {to});
      });
  module.def("fill", [](OnDevice device, AnyView to, const nb::bytes& value) {
    const std::span bytes(static_cast<const std::byte*>(value.data()), value.size());
    device.record([&](Commands& commands) { detail::record_fill(commands, {to}, bytes); });
  });
}

}  // namespace

void bind_primitives(nb::module_& module) {
  nb::class_<NamedOperator>(module, "Operator").def_static("builtin", &builtin_operator);
  nb::class_<RawOrder>(module, "Order").def_static("of_numbers", &number_order);
  nb::class_<RawSelection>(module, "Selection").def_static("by_flags", [](AnyView flags) {
    return RawSelection{flags};
  });
  bind_scans(module);
  bind_sorts(module);
  bind_selections(module);
  bind_histograms<u32>(module, "histogram_u4", "histogram_by_edges_u4");
  bind_histograms<i32>(module, "histogram_i4", "histogram_by_edges_i4");
  bind_histograms<f32>(module, "histogram_f4", "histogram_by_edges_f4");
  bind_transfers(module);
}

}  // namespace weft::python
