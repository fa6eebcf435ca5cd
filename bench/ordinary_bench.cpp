#include "ordinary_kernels.weft.hpp"
#include "ordinary_workloads.hpp"
#include "timing.hpp"

namespace bench {
namespace {

bool is_on_a_cpu() { return !device().info().traits.is_wide; }

void time_sgemm(benchmark::State& state, std::size_t /*count*/) {
  const SgemmWorkload job(is_on_a_cpu());
  const Buffer<f32> a(device(), job.a);
  const Buffer<f32> b(device(), job.b);
  const Buffer<f32> c(device(), job.a.size());
  const auto work = [&](Commands& commands) {
    commands.dispatch_groups(sgemm, {job.n, a.as<vec4f>(), b.as<vec4f>(), c.as<vec4f>()}, {job.n / 128, job.n / 128});
  };
  measure_on_device(state, {}, work, [&] { return job.is_right(c.read()); });
}

void time_transpose(benchmark::State& state, std::size_t /*count*/) {
  const TransposeWorkload job(is_on_a_cpu());
  const Buffer<f32> in(device(), job.image);
  const Buffer<f32> out(device(), in.size());
  const auto work = [&](Commands& commands) {
    commands.dispatch_groups(transpose_image, {job.n, in, out}, {job.n / 32, job.n / 32});
  };
  measure_on_device(state, {}, work, [&] { return job.is_right(out.read()); });
}

void time_nbody(benchmark::State& state, std::size_t /*count*/) {
  const NbodyWorkload job(is_on_a_cpu());
  const Buffer<f32> bodies(device(), job.bodies);
  const Buffer<f32> accelerations(device(), bodies.size());
  const auto work = [&](Commands& commands) {
    commands.dispatch_groups(nbody, {job.n, bodies.as<vec4f>(), accelerations.as<vec4f>()}, job.n / 256);
  };
  measure_on_device(state, {}, work, [&] { return job.is_right(accelerations.read()); });
}

void time_blur(benchmark::State& state, std::size_t /*count*/) {
  const BlurWorkload job(is_on_a_cpu());
  const Buffer<f32> in(device(), job.image);
  const Buffer<f32> out(device(), in.size());
  const auto work = [&](Commands& commands) {
    commands.dispatch_groups(blur, {job.n, std::bit_cast<BlurWeights>(job.weights), in, out}, {job.n / 32, job.n / 32});
  };
  measure_on_device(state, {}, work, [&] { return job.is_right(out.read()); });
}

void time_spmv(benchmark::State& state, std::size_t /*count*/) {
  const SpmvWorkload job(is_on_a_cpu());
  const Buffer<u32> starts(device(), job.starts);
  const Buffer<u32> columns(device(), job.columns);
  const Buffer<f32> values(device(), job.values);
  const Buffer<f32> x(device(), job.x);
  const Buffer<f32> y(device(), job.rows);
  const auto work = [&](Commands& commands) {
    commands.dispatch_groups(spmv, {starts, columns, values, x, y}, job.rows / 64);
  };
  measure_on_device(state, {}, work, [&] { return job.is_right(y.read()); });
}

void time_scatter_blob(benchmark::State& state, std::size_t /*count*/) {
  const ScatterWorkload job(is_on_a_cpu());
  const Buffer<f32> particles(device(), job.particles);
  const Buffer<f32> grid(device(), job.cells());
  const auto work = [&](Commands& commands) {
    commands.dispatch_groups(scatter_blob, {job.side, particles.as<vec4f>(), grid}, job.count / 256);
  };
  measure_on_device(
      state, [&](Commands& commands) { zero(commands, grid); }, work, [&] { return job.is_right(grid.read()); });
}

}  // namespace

void add_ordinary_benchmarks() {
  add("sgemm", {0}, time_sgemm);
  add("transpose", {0}, time_transpose);
  add("nbody", {0}, time_nbody);
  add("blur", {0}, time_blur);
  add("spmv", {0}, time_spmv);
  add("scatter_blob", {0}, time_scatter_blob);
}

}  // namespace bench
