// rigid_pile/10000 in Bullet, on one thread and with its default 10 iterations.
#include <btBulletDynamicsCommon.h>

#include <chrono>
#include <deque>
#include <iostream>

#include "pile.hpp"

int main() {
  bench::Pile pile(10'000);
  std::deque<btBoxShape> shapes;
  std::deque<btRigidBody> bodies;
  btDefaultCollisionConfiguration configuration;
  btCollisionDispatcher dispatcher(&configuration);
  btDbvtBroadphase broad_phase;
  btSequentialImpulseConstraintSolver solver;
  btDiscreteDynamicsWorld world(&dispatcher, &broad_phase, &solver, &configuration);
  world.setGravity({0, -9.81F, 0});

  const auto add = [&](const bench::PileBox& box, float mass) {
    if (mass == 0 || shapes.empty()) shapes.emplace_back(btVector3(box.size.x, box.size.y, box.size.z) / 2);
    btRigidBody& body = bodies.emplace_back(mass, nullptr, &shapes.back(), btVector3(1, 1, 1) * mass / 6);
    const auto [at, turn] = box.pose;
    body.setWorldTransform(btTransform({turn.x, turn.y, turn.z, turn.w}, {at.x, at.y, at.z}));
    body.setFriction(std::sqrt(0.5F));  // A pair's is the product.
    if (mass != 0) body.setActivationState(DISABLE_DEACTIVATION);
    world.addRigidBody(&body);
  };
  for (const bench::PileBox& cube : pile.cubes) add(cube, 1);
  for (const bench::PileBox& wall : pile.bin) add(wall, 0);

  for (int step = 0; step < bench::Pile::settling_steps; ++step) world.stepSimulation(1.0F / 60, 0);
  const auto start = std::chrono::steady_clock::now();
  for (int step = 0; step < bench::Pile::timed_steps; ++step) world.stepSimulation(1.0F / 60, 0);
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;

  for (std::size_t i = 0; i < pile.cubes.size(); ++i) {
    const btVector3 at = bodies[i].getWorldTransform().getOrigin();
    const btQuaternion turn = bodies[i].getOrientation();
    pile.cubes[i].pose = {{at.x(), at.y(), at.z()}, {turn.x(), turn.y(), turn.z(), turn.w()}};
    pile.cubes[i].speed = bodies[i].getLinearVelocity().length();
  }

  std::cout << "Bullet " << btGetVersion() << ": " << taken.count() / bench::Pile::timed_steps << " ms a step; "
            << bench::PileQuality(pile).text() << '\n';
}
