#include <thread>
#include <weft/webgpu.hpp>

#include "kernels.weft.hpp"
#include "timing.hpp"

namespace bench {
namespace {

using demo::Particle;

/// A power of two, so that positions are exact with or without fused multiply-add.
constexpr f32 time_step = 0.25F;
constexpr int steps_taken = repeats + 1;

/// The first program, as a person would write it in WGSL. The grid has rows because of WebGPU's limit on an axis.
constexpr std::string_view particles_wgsl = R"(
struct Particle { pos: vec3f, vel: vec3f }
struct SimParams { dt: f32, count: u32 }

@group(0) @binding(0) var<uniform> params: SimParams;
@group(0) @binding(1) var<storage, read_write> particles: array<Particle>;

fn integrate(p: Particle, dt: f32) -> Particle {
  if length(p.vel) > 0.0 { return Particle(p.pos + p.vel * dt, p.vel); }
  return p;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let i = id.y * groups.x * 64 + id.x;
  if i < params.count { particles[i] = integrate(particles[i], params.dt); }
})";

Particle particle_at(std::size_t i, int steps) {
  const vec3f velocity(i % 7, i % 5, -1);
  return {vec3f(i % 1000, 1, 2) + velocity * (time_step * static_cast<f32>(steps)), velocity};
}

std::vector<Particle> make_particles(std::size_t count) {
  std::vector<Particle> particles(count);
  for (std::size_t i = 0; i < count; ++i) particles[i] = particle_at(i, 0);
  return particles;
}

bool have_moved(const std::vector<Particle>& particles, int steps = steps_taken) {
  for (std::size_t i = 0; i < particles.size(); ++i) {
    if (particles[i].pos != particle_at(i, steps).pos || particles[i].vel != particle_at(i, steps).vel) return false;
  }
  return true;
}

void copy_with_kernel(benchmark::State& state, std::size_t count) {
  const Words in = make_keys(count);
  const Buffer<u32> from(device(), in);
  const Buffer<u32> to(device(), count);
  const auto work = [&](Commands& commands) {
    commands.dispatch_threads(copy_quads, {from.as<vec4u>(), to.as<vec4u>()}, count / 4);
  };
  measure_on_device(state, {}, work, [&] { return to.read() == in; });
}

void particles_in_weft(benchmark::State& state, std::size_t count) {
  const Buffer<Particle> particles(device(), make_particles(count));
  const demo::SimParams params{time_step, static_cast<u32>(count)};
  const auto work = [&](Commands& commands) {
    commands.dispatch_threads(demo::step_particles, {params, particles}, count);
  };
  measure_on_device(state, {}, work, [&] { return have_moved(particles.read()); });
}

void draw_mandelbrot(benchmark::State& state, std::size_t count) {
  const auto side = static_cast<u32>(std::sqrt(count));
  const Buffer<u32> rounds(device(), count);
  const auto work = [&](Commands& commands) { commands.dispatch_threads(mandelbrot, {side, rounds}, {side, side}); };
  // The set's area is 1.507, and what lasts for 256 rounds adds a little to it.
  const auto has_its_area = [&] {
    const auto inside = static_cast<double>(std::ranges::count(rounds.read(), 256U));
    return std::abs(2.5 * 2.5 * inside / static_cast<double>(count) - 1.52) < 0.02;
  };
  measure_on_device(state, {}, work, has_its_area);
}

void sum_all_pulls(benchmark::State& state, std::size_t count) {
  std::vector<vec4f> bodies;
  for (std::size_t i = 0; i < count; ++i) bodies.emplace_back(i % 16, i / 16 % 16, i / 256, 1);
  const Buffer<vec4f> on_device(device(), bodies);
  const Buffer<vec4f> pulls(device(), count);
  const auto work = [&](Commands& commands) { commands.dispatch_threads(sum_pulls, {on_device, pulls}, count); };
  const auto corners_pull_each_other = [&] {
    const std::vector<vec4f> found = pulls.read();
    return found.front().x > 1 && length(found.front() + found.back()) < 1e-3F * length(found.front());
  };
  measure_on_device(state, {}, work, corners_pull_each_other);
}

void particles_in_wgsl(benchmark::State& state, std::size_t count) {
  const webgpu::WgslKernel kernel(device(), particles_wgsl);
  const Buffer<Particle> particles(device(), make_particles(count));
  const demo::SimParams params{time_step, static_cast<u32>(count)};
  const auto work = [&](Commands& commands) {
    webgpu::dispatch_groups(commands, kernel, {webgpu::uniform(params), webgpu::mut_storage(particles)},
                            {count / 64 / 16, 16});
  };
  measure_on_device(state, {}, work, [&] { return have_moved(particles.read()); });
}

/// On as many threads as `host` has.
void particles_in_a_loop(benchmark::State& state, std::size_t count) {
  std::vector<Particle> particles = make_particles(count);
  const std::size_t threads = Device::open("host").info().threads;
  const auto share = [&](std::size_t thread) {
    Particle* const end = particles.data() + count * (thread + 1) / threads;
    for (Particle* p = particles.data() + count * thread / threads; p != end; ++p) *p = demo::integrate(*p, time_step);
  };
  const auto step = [&] {
    std::vector<std::jthread> others;
    for (std::size_t thread = 1; thread < threads; ++thread) others.emplace_back(share, thread);
    share(0);
  };
  measure(state, [&](double) { return wall_seconds(step); }, [&] { return have_moved(particles); });
}

/// The CPU's time for each of 1000 small dispatches, from the first being recorded until `submit` returns.
void dispatch_cost(benchmark::State& state, std::size_t /*count*/) {
  constexpr int dispatches = 1000;
  constexpr u32 count = 64;
  const Buffer<Particle> particles(device(), make_particles(count));
  const auto record_and_submit = [&] {
    Commands commands(device());
    for (int i = 0; i < dispatches; ++i)
      commands.dispatch_threads(demo::step_particles, {demo::SimParams{time_step, count}, particles}, count);
    commands.submit();
  };
  const auto repeat = [&](double) {
    device().wait();
    return wall_seconds(record_and_submit) / dispatches;
  };
  measure(state, repeat, [&] { return have_moved(particles.read(), steps_taken * dispatches); });
}

/// The same for a replay of those dispatches.
void replayed_dispatch_cost(benchmark::State& state, std::size_t /*count*/) {
  constexpr int dispatches = 1000;
  constexpr u32 count = 64;
  const Buffer<Particle> particles(device(), make_particles(count));
  Commands commands(device());
  for (int i = 0; i < dispatches; ++i)
    commands.dispatch_threads(demo::step_particles, {demo::SimParams{time_step, count}, particles}, count);
  const weft::Recording recording = commands.finish();
  const auto repeat = [&](double) {
    device().wait();
    return wall_seconds([&] { recording.replay(); }) / dispatches;
  };
  measure(state, repeat, [&] { return have_moved(particles.read(), steps_taken * dispatches); });
}

}  // namespace

void add_runtime_benchmarks() {
  add("mandelbrot", {20}, draw_mandelbrot);
  add("pulls", {13}, sum_all_pulls);
  add("copy", {28}, copy_with_kernel);
  add("particles", {25}, particles_in_weft);
  if (const DeviceKind kind = device().info().kind; kind == DeviceKind::gpu || kind == DeviceKind::software)
    add("particles_wgsl", {25}, particles_in_wgsl);
  add("particles_loop", {25}, particles_in_a_loop);
  add("dispatch", {0}, dispatch_cost);
  add("dispatch_replayed", {0}, replayed_dispatch_cost);
}

}  // namespace bench
