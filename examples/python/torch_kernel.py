"""A fused SwiGLU activation, silu(gate) * value, as a `torch.autograd.Function` with kernels of our own.

The kernels read and write PyTorch's tensors in place, on the card if PyTorch has CUDA and else on the host. The result
and both gradients are checked against PyTorch's own.
"""

from typing import Any

import torch

import weft

SOURCE = """
#include <cmath>
#include <weft/kernel.hpp>
using namespace weft;

inline f32 sigmoid(f32 x) { return 1.0f / (1.0f + std::exp(-x)); }

struct Forward {
  Storage<f32> gate, value;
  MutStorage<f32> out;
};

inline void forward_kernel(Forward res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.out.size()) return;
  res.out[i] = res.gate[i] * sigmoid(res.gate[i]) * res.value[i];
}
inline constexpr Compute<forward_kernel, 256> swiglu_forward;

struct Backward {
  Storage<f32> gate, value, d_out;
  MutStorage<f32> d_gate, d_value;
};

inline void backward_kernel(Backward res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.d_out.size()) return;
  const f32 gate = res.gate[i];
  const f32 s = sigmoid(gate);
  res.d_gate[i] = res.d_out[i] * res.value[i] * s * (1.0f + gate * (1.0f - s));
  res.d_value[i] = res.d_out[i] * gate * s;
}
inline constexpr Compute<backward_kernel, 256> swiglu_backward;
"""

kernels = weft.compile(source=SOURCE)


def share(tensor: torch.Tensor) -> weft.Buffer:
    """Returns a buffer on the tensor's own memory, or raises an error if that would take a copy."""
    # PyTorch lends no tensor that needs a gradient, and `detach` keeps the memory.
    return weft.Buffer(tensor.detach(), device=tensor.device, copy=False)


class SwiGLU(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    @staticmethod
    def forward(ctx: Any, gate: torch.Tensor, value: torch.Tensor) -> torch.Tensor:
        ctx.save_for_backward(gate, value)
        out = torch.empty_like(gate)
        kernels.swiglu_forward(threads=out.numel(), gate=share(gate), value=share(value), out=share(out))
        return out

    @staticmethod
    def backward(ctx: Any, d_out: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        gate, value = ctx.saved_tensors
        d_gate, d_value = torch.empty_like(gate), torch.empty_like(value)
        kernels.swiglu_backward(
            threads=d_out.numel(),
            gate=share(gate),
            value=share(value),
            d_out=share(d_out.contiguous()),  # the gradient of a sum arrives as one broadcast number
            d_gate=share(d_gate),
            d_value=share(d_value),
        )
        return d_gate, d_value


def main() -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.manual_seed(0)
    gate, value = (torch.randn(1024, 1024, device=device, requires_grad=True) for _ in range(2))

    def with_gradients(out: torch.Tensor) -> tuple[torch.Tensor, ...]:
        return out, *torch.autograd.grad(out.square().sum(), (gate, value))

    ours = with_gradients(SwiGLU.apply(gate, value))  # type: ignore[no-untyped-call, unused-ignore]
    theirs = with_gradients(torch.nn.functional.silu(gate) * value)
    print(f"{gate.numel():,} elements on {device}")
    for name, got, expected in zip(("Result", "Gradient of gate", "Gradient of value"), ours, theirs, strict=True):
        torch.testing.assert_close(got, expected)
        print(f"{name}: differs from PyTorch's by at most {(got - expected).abs().max():.1e}")


if __name__ == "__main__":
    main()
