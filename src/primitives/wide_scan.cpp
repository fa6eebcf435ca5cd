#include <weft/detail/primitives/calls.hpp>

#include "wide_scan_kernels.weft.hpp"

namespace weft::detail {

RawOperator wide_operator(Builtin kind, Widening widening) {
  RawOperator op = raw_operator(wide_scan);
  op.kind = kind;
  op.is_wide = true;
  op.widening = widening;
  op.identity = WideMonoid{Constant(kind)}.identity();
  if (!combines_floats(kind)) op.plain.on_gpu.scan_in_one_pass = info_of(wide_scan_one_pass);
  return op;
}

}  // namespace weft::detail
