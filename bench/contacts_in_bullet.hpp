// Runs a contact case in Bullet's usual world: the sequential impulse solver, with its default iterations and margins.
#pragma once

#include <btBulletDynamicsCommon.h>

#include <deque>
#include <memory>

#include "contact_cases.hpp"

namespace bench {

class BulletRun {
 public:
  explicit BulletRun(const ContactCase& scene) : scene_(scene) {
    world_.setGravity(vector_of(scene.gravity));
    for (const CaseBody& body : scene.bodies) add(body);
    for (const CaseJoint& joint : scene.joints) add(joint);
  }

  /// Each of the case's steps is taken as so many of Bullet's.
  Trajectory run(int substeps) {
    const float seconds = ContactCase::time_step / static_cast<float>(substeps);
    Trajectory steps;
    for (int step = 1; step <= scene_.steps * substeps; ++step) {
      for (std::size_t i = 0; i < bodies_.size(); ++i) {
        if (bodies_[i].isKinematicObject())
          motions_[i].setWorldTransform(pose_of(scene_.bodies[i], static_cast<float>(step) * seconds));
      }
      world_.stepSimulation(seconds, 0);
      if (step % substeps != 0) continue;
      std::vector<BodyState>& states = steps.emplace_back();
      for (const btRigidBody& body : bodies_) {
        const btVector3& at = body.getCenterOfMassPosition();
        const btVector3& velocity = body.getLinearVelocity();
        states.push_back({{at.x(), at.y(), at.z()}, {velocity.x(), velocity.y(), velocity.z()}});
      }
    }
    return steps;
  }

 private:
  /// The ground is a box of this half size. Against a plane, Bullet finds only one new point of a contact in each step.
  static constexpr float ground_half_size = 2;

  static btVector3 vector_of(vec3f v) { return {v.x, v.y, v.z}; }

  static btTransform transform_of(weft::rigid::Quat turn, vec3f position) {
    return btTransform({turn.x, turn.y, turn.z, turn.w}, vector_of(position));
  }

  static btTransform pose_of(const CaseBody& body, float time) {
    const vec3f drop(0, body.shape == CaseBody::Shape::ground ? ground_half_size : 0, 0);
    return transform_of(weft::rigid::rotation_by(time * body.spin) * body.rotation, body.position - drop);
  }

  template <class Shape, class... Sizes>
  Shape* make_shape(const Sizes&... sizes) {
    return static_cast<Shape*>(shapes_.emplace_back(std::make_unique<Shape>(sizes...)).get());
  }

  btCollisionShape* centered_shape_of(const CaseBody& body) {
    if (body.shape == CaseBody::Shape::ground) return make_shape<btBoxShape>(vector_of(vec3f(ground_half_size)));
    if (body.shape == CaseBody::Shape::box) return make_shape<btBoxShape>(vector_of(body.size / 2));
    if (body.shape == CaseBody::Shape::sphere) return make_shape<btSphereShape>(body.size.x);
    return make_shape<btCapsuleShape>(body.size.x, body.size.y);
  }

  void add(const CaseBody& given) {
    btCollisionShape* shape = centered_shape_of(given);
    if (given.offset != vec3f()) {
      auto* compound = make_shape<btCompoundShape>();
      compound->addChildShape(transform_of({}, given.offset), shape);
      shape = compound;
    }
    btVector3 inertia(0, 0, 0);
    if (given.mass > 0) shape->calculateLocalInertia(given.mass, inertia);
    btRigidBody& body = bodies_.emplace_back(given.mass, &motions_.emplace_back(pose_of(given, 0)), shape, inertia);
    // A pair has the product of its bodies' values.
    body.setFriction(std::sqrt(given.friction));
    body.setRestitution(std::sqrt(given.restitution));
    if (given.spin != vec3f()) {
      body.setCollisionFlags(btCollisionObject::CF_KINEMATIC_OBJECT);
      body.setActivationState(DISABLE_DEACTIVATION);
    }
    world_.addRigidBody(&body);
  }

  void add(const CaseJoint& joint) {
    btRigidBody& a = joint.a ? bodies_[*joint.a] : btTypedConstraint::getFixedBody();
    btRigidBody& b = bodies_[joint.b];
    const btTransform frame =
        transform_of(weft::rigid::rotation_between({1, 0, 0}, joint.axis.value_or(vec3f(1, 0, 0))), joint.anchor);
    const btTransform in_a = a.getCenterOfMassTransform().inverseTimes(frame);
    const btTransform in_b = b.getCenterOfMassTransform().inverseTimes(frame);
    if (joint.axis) {
      auto slider = std::make_unique<btSliderConstraint>(a, b, in_a, in_b, true);
      slider->setPoweredLinMotor(true);
      slider->setTargetLinMotorVelocity(joint.velocity);
      slider->setMaxLinMotorForce(joint.max_force);
      joints_.push_back(std::move(slider));
      // A running motor does not keep a slow body awake.
      b.setActivationState(DISABLE_DEACTIVATION);
    } else {
      joints_.push_back(std::make_unique<btPoint2PointConstraint>(a, b, in_a.getOrigin(), in_b.getOrigin()));
    }
    world_.addConstraint(joints_.back().get(), joint.a.has_value());
  }

  const ContactCase& scene_;
  std::vector<std::unique_ptr<btCollisionShape>> shapes_;
  std::deque<btDefaultMotionState> motions_;
  std::deque<btRigidBody> bodies_;
  std::vector<std::unique_ptr<btTypedConstraint>> joints_;
  btDefaultCollisionConfiguration configuration_;
  btCollisionDispatcher dispatcher_{&configuration_};
  btDbvtBroadphase broad_phase_;
  btSequentialImpulseConstraintSolver solver_;
  btDiscreteDynamicsWorld world_{&dispatcher_, &broad_phase_, &solver_, &configuration_};
};

}  // namespace bench
