#include <map>
#include <set>

#include "deformable/deformable_test.hpp"
#include "deformable/test_shapes.hpp"

namespace weft::deformable {
namespace {

/// What a mesh of tetrahedra is like. Making it checks that its surface is its boundary, and a closed manifold.
struct MeshSurvey {
  explicit MeshSurvey(const TetrahedralMesh& mesh) {
    for (const auto& [a, b, c, d] : mesh.tetrahedra)
      add_tetrahedron(mesh.vertices[a], mesh.vertices[b], mesh.vertices[c], mesh.vertices[d]);
    std::map<u32, std::map<u32, u32>> rims;
    double enclosed = 0;
    for (const auto& face : mesh.surface) {
      enclosed += dot(cross(mesh.vertices[face[0]], mesh.vertices[face[1]]), mesh.vertices[face[2]]) / 6;
      for (u32 i = 0; i < 3; ++i) EXPECT_TRUE(rims[face[i]].emplace(face[(i + 1) % 3], face[(i + 2) % 3]).second);
    }
    EXPECT_NEAR(enclosed, volume, 1e-4 * volume);
    for (const auto& [vertex, next] : rims) {
      std::set<u32> ring;
      for (u32 at = next.begin()->first; ring.insert(at).second;) at = next.at(at);
      EXPECT_EQ(ring.size(), next.size());
      on_surface.push_back(mesh.vertices[vertex]);
    }
    euler_characteristic = std::ssize(rims) - std::ssize(mesh.surface) / 2;
  }

  void add_tetrahedron(vec3f a, vec3f b, vec3f c, vec3f d) {
    const f32 determinant = dot(cross(b - a, c - a), d - a);
    volume += determinant / 6;
    const std::array faces{cross(c - b, d - b), cross(d - a, c - a), cross(b - a, d - a), cross(c - a, b - a)};
    for (u32 i = 0; i < 4; ++i) {
      least_altitude = min(least_altitude, determinant / length(faces[i]));
      for (u32 k = 0; k < i; ++k)
        least_angle = min(least_angle, degrees(std::acos(-dot(normalize(faces[i]), normalize(faces[k])))));
    }
  }

  f32 distance_to(vec3f point) const {
    return distance(point, std::ranges::min(on_surface, {}, [&](vec3f vertex) { return distance(vertex, point); }));
  }

  double volume = 0;
  f32 least_altitude = 1e9F;
  f32 least_angle = 180;
  std::ptrdiff_t euler_characteristic = 0;
  std::vector<vec3f> on_surface;
};

MeshSurvey survey_at_default_cell(const rigid::Shape& shape) {
  return MeshSurvey(fill_with_tetrahedra(shape, default_cell(shape)));
}

TEST(Meshing, GridFacesUpAndFavoursNoDiagonal) {
  const Mesh mesh = cloth_grid({2, 1}, {5, 3});
  EXPECT_EQ(mesh.vertices[0], (std::array{-1.0, 0.0, -0.5}));
  EXPECT_EQ(mesh.vertices[4 + 5], (std::array{1.0, 0.0, 0.0}));
  f32 area = 0;
  f32 slant = 0;
  for (const auto& triangle : mesh.triangles) {
    const auto at = [&](u32 i) {
      return vec3f(mesh.vertices[triangle[i % 3]][0], 0, mesh.vertices[triangle[i % 3]][2]);
    };
    area += cross(at(1) - at(0), at(2) - at(0)).y / 2;
    for (u32 i = 0; i < 3; ++i) slant += (at(i + 1) - at(i)).x * (at(i + 1) - at(i)).z;
  }
  EXPECT_EQ(area, 2);
  EXPECT_EQ(slant, 0);
}

TEST(Meshing, BoxHasWholeCellsAndExactFaces) {
  const rigid::Box beam{{1, 0.1F, 0.1F}};
  EXPECT_FLOAT_EQ(default_cell(beam), 0.025F);
  const TetrahedralMesh mesh = fill_with_tetrahedra(beam, 0.0251F);
  EXPECT_EQ(mesh.tetrahedra.size(), 5 * 40 * 4 * 4);
  const MeshSurvey survey(mesh);
  EXPECT_NEAR(survey.volume, 0.01, 1e-7);
  for (const vec3f vertex : survey.on_surface) EXPECT_TRUE(any(equal(abs(vertex), beam.size / 2)));
  EXPECT_LT(
      fill_with_tetrahedra(rigid::Box{{1, 0.005F, 1}}, default_cell(rigid::Box{{1, 0.005F, 1}})).tetrahedra.size(),
      20'001);
}

TEST(Meshing, EverySolidKeepsItsVolumeAndItsHolesWithNoSliver) {
  struct Case {
    const char* name;
    rigid::Shape shape;
    std::ptrdiff_t euler_characteristic = 2;
  };
  const vec3f turn(0.3F, 0.5F, 0.7F);
  for (const auto& [name, shape, euler_characteristic] :
       std::vector<Case>{{"sphere", rigid::Sphere{0.5F}},
                         {"grain", rigid::Sphere{1e-4F}},
                         {"capsule", rigid::Capsule{0.2F, 0.6F}},
                         {"drop", rigid::Capsule{0.3F, 0.6F, 0.0F}},
                         {"frustum", rigid::Cylinder{30, 60, 20.0F}},
                         {"disc", rigid::Cylinder{0.5F, 0.02F}},
                         {"rod", rigid::Cylinder{0.02F, 1}},
                         {"needle", rigid::Cone{0.05F, 1}},
                         {"hull", rigid::Hull{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}},
                         {"turned plate", shapes::placed(rigid::Box{{1, 0.05F, 0.8F}}, {}, turn)},
                         {"torus inside out", shapes::inside_out(shapes::torus(0.4, 0.12)), 0},
                         {"hollow ball", shapes::hollow_ball(0.15F), 4}}) {
    SCOPED_TRACE(name);
    const f32 cell = default_cell(shape);
    const TetrahedralMesh mesh = fill_with_tetrahedra(shape, cell);
    const MeshSurvey survey(mesh);
    EXPECT_NEAR(survey.volume / shape.mass_properties().mass, 1, 0.02);
    EXPECT_EQ(survey.euler_characteristic, euler_characteristic);
    EXPECT_GT(survey.least_angle, 15);
    EXPECT_GT(survey.least_altitude, 0.2F * cell);
    EXPECT_GT(mesh.tetrahedra.size(), 2000);
    EXPECT_LT(mesh.tetrahedra.size(), 30'000);
  }
}

TEST(Meshing, SurfaceLiesOnTheShapeAndKeepsItsEdges) {
  for (const vec3f vertex : MeshSurvey(fill_with_tetrahedra(rigid::Sphere{0.5F}, 0.1F)).on_surface)
    EXPECT_NEAR(length(vertex), 0.5, 1e-6);
  const MeshSurvey cone = survey_at_default_cell(rigid::Cone{0.3F, 0.8F});
  EXPECT_LT(cone.distance_to({0, 0.4F, 0}), 1e-6);

  const vec3f turn(0.3F, 0.5F, 0.7F);
  const MeshSurvey box = survey_at_default_cell(shapes::placed(rigid::Box{{1, 0.6F, 0.8F}}, {}, turn));
  EXPECT_NEAR(box.volume, 0.48, 0.002);
  for (u32 i = 0; i < 8; ++i)
    EXPECT_LT(
        box.distance_to(rigid::rotation_by(turn) * ((vec3f(i & 1, i >> 1 & 1, i >> 2) - 0.5F) * vec3f(1, 0.6F, 0.8F))),
        1e-5);
}

TEST(Meshing, PartsThatOverlapBecomeOneAndThinOnesStay) {
  const MeshSurvey table = survey_at_default_cell(shapes::table(0.06F));
  EXPECT_LT(table.distance_to({0.21F, -0.8F, 0.17F}), 0.05);
  EXPECT_EQ(table.euler_characteristic, 2);
  EXPECT_EQ(survey_at_default_cell(shapes::dumbbell(0.04F)).euler_characteristic, 2);
  const rigid::Box cube{vec3f(1)};
  const Mesh both = shapes::joined({shapes::placed(cube, {}), shapes::placed(cube, vec3f(0.5F))});
  EXPECT_NEAR(survey_at_default_cell(both).volume, 1.875, 0.02);
}

TEST(Meshing, PointsFillAShapeEvenly) {
  const std::vector<vec3f> block = fill_with_points(rigid::Box{{0.4F, 0.2F, 0.1F}}, 0.01F);
  EXPECT_EQ(block.size(), 40 * 20 * 10);
  EXPECT_LT(distance(block[0], vec3f(-0.195F, -0.095F, -0.045F)), 1e-7);
  for (const rigid::Shape& shape : {rigid::Shape(rigid::Sphere{0.5F}), rigid::Shape(rigid::Cone{0.4F, 0.8F}),
                                    rigid::Shape(rigid::Capsule{0.3F, 0.5F, 0.1F}),
                                    rigid::Shape(shapes::torus(0.4, 0.2)), rigid::Shape(shapes::hollow_ball(0.1F))}) {
    const std::vector<vec3f> points = fill_with_points(shape, 0.02F);
    const auto count = static_cast<f32>(points.size());
    EXPECT_NEAR(count * 8e-6F / shape.mass_properties().mass, 1, 0.01);
    vec3f center;
    for (const vec3f point : points) center += point / count;
    EXPECT_LT(distance(center, shape.mass_properties().center), 0.002);
  }
}

TEST(Meshing, WhatCannotBeFilledIsRefusedByName) {
  EXPECT_FAILS(cloth_grid({1, 1}, {1, 5}), "a side needs at least 2 vertices");
  EXPECT_FAILS(cloth_grid({1, 0}, {5, 5}), "its size is 0");
  EXPECT_FAILS(cloth_grid({1, 1}, {65536, 65536}), "the most is 8388608");
  EXPECT_FAILS(default_cell(rigid::Plane{}), "a plane has no end");
  EXPECT_FAILS(fill_with_points(rigid::HeightField{2, {0, 0, 0, 0}, {1, 1}}, 0.1F), "a height field has no bottom");
  EXPECT_FAILS(fill_with_tetrahedra(cloth_grid({1, 1}, {3, 3}), 0.1F), "its mesh is open");
  EXPECT_FAILS(fill_with_tetrahedra(rigid::Sphere{-1}, 0.1F), "its radius is -1");
  EXPECT_FAILS(fill_with_tetrahedra(rigid::Sphere{1}, NAN), "its cell is nan");
  EXPECT_FAILS(fill_with_tetrahedra(rigid::Sphere{1}, 1e-4F), "tetrahedra, and the most is 8388608");
  EXPECT_FAILS(fill_with_points(rigid::Box{vec3f(1)}, 1e-4F), "particles, and the most is 33554432");
  EXPECT_FAILS(fill_with_points(rigid::Box{vec3f(1)}, 3), "no particle lies within it");
  EXPECT_FAILS(fill_with_tetrahedra(rigid::Box{{1, 0.001F, 1}}, 0.1F), "too coarse for this box");
  EXPECT_FAILS(fill_with_tetrahedra(shapes::hollow_ball(0.02F), 0.15F), "% of its volume");
  EXPECT_FAILS(fill_with_tetrahedra(shapes::table(0.01F), 0.15F), "would be lost");
  EXPECT_FAILS(fill_with_tetrahedra(shapes::dumbbell(0.005F), 0.15F), "would fall into 2 pieces");
}

}  // namespace
}  // namespace weft::deformable
