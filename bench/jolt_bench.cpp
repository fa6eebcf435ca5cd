// rigid_pile/10000 in Jolt, with its default settings. The argument is the number of threads.
#include <Jolt/Jolt.h>
// Jolt's other headers need that one first.
#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include <chrono>
#include <iostream>

#include "pile.hpp"

int main(int argc, char** argv) {
  const int threads = argc > 1 ? std::stoi(argv[1]) : 1;
  bench::Pile pile(10'000);
  JPH::RegisterDefaultAllocator();
  JPH::Factory factory;
  JPH::Factory::sInstance = &factory;
  JPH::RegisterTypes();

  // Walls and cubes have a layer each.
  JPH::BroadPhaseLayerInterfaceTable layers(2, 2);
  for (const JPH::uint8 layer : {JPH::uint8{0}, JPH::uint8{1}})
    layers.MapObjectToBroadPhaseLayer(layer, JPH::BroadPhaseLayer(layer));
  const JPH::ObjectVsBroadPhaseLayerFilter all_trees;
  const JPH::ObjectLayerPairFilter all_pairs;
  JPH::PhysicsSystem world;
  world.Init(1 << 14, 0, 1 << 18, 1 << 16, layers, all_trees, all_pairs);
  JPH::BodyInterface& bodies = world.GetBodyInterface();

  const auto add = [&](const bench::PileBox& box, bool moves) {
    const auto [at, turn] = box.pose;
    JPH::BodyCreationSettings body(new JPH::BoxShape(JPH::Vec3(box.size.x, box.size.y, box.size.z) / 2),
                                   JPH::RVec3(at.x, at.y, at.z), JPH::Quat(turn.x, turn.y, turn.z, turn.w),
                                   moves ? JPH::EMotionType::Dynamic : JPH::EMotionType::Static, moves ? 1 : 0);
    body.mFriction = 0.5F;
    body.mAllowSleeping = false;
    return bodies.CreateAndAddBody(body, JPH::EActivation::Activate);
  };
  std::vector<JPH::BodyID> cubes;
  for (const bench::PileBox& cube : pile.cubes) cubes.push_back(add(cube, true));
  for (const bench::PileBox& wall : pile.bin) add(wall, false);
  world.OptimizeBroadPhase();

  JPH::TempAllocatorImpl scratch(1 << 28);
  JPH::JobSystemThreadPool jobs(JPH::cMaxPhysicsJobs, JPH::cMaxPhysicsBarriers, threads - 1);
  const auto run = [&](int steps) {
    for (int step = 0; step < steps; ++step) {
      if (world.Update(1.0F / 60, 1, &scratch, &jobs) != JPH::EPhysicsUpdateError::None)
        throw std::runtime_error("one of Jolt's buffers is full");
    }
  };
  run(bench::Pile::settling_steps);
  const auto start = std::chrono::steady_clock::now();
  run(bench::Pile::timed_steps);
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;

  for (std::size_t i = 0; i < cubes.size(); ++i) {
    const JPH::RVec3 at = bodies.GetPosition(cubes[i]);
    const JPH::Quat turn = bodies.GetRotation(cubes[i]);
    pile.cubes[i].pose = {{at.GetX(), at.GetY(), at.GetZ()}, {turn.GetX(), turn.GetY(), turn.GetZ(), turn.GetW()}};
    pile.cubes[i].speed = bodies.GetLinearVelocity(cubes[i]).Length();
  }

  std::cout << "Jolt " << JPH_VERSION_MAJOR << '.' << JPH_VERSION_MINOR << ": "
            << taken.count() / bench::Pile::timed_steps << " ms a step; " << bench::PileQuality(pile).text() << '\n';
}
