#include "scenes/description/description.hpp"
#include "scenes/motion/keys/motion_keys.hpp"
#include "scenes/motion/motion_file.hpp"

namespace weft::formats::keys {
namespace {

constexpr std::string_view output_section = "Pictures and output";

// clang-format off
ValueType motion_run() {
  const MotionScene scene;
  return table({"Run", "The table `[run]` sets the length of a run and of its steps", {
    required("duration", number(quantities::time), "It is rounded up to whole steps"),
    optional("rate", number(quantities::frequency), scene.rate, "The number of steps a second, from 0.5 to 1e6"),
    optional("seed", whole(0, 0xffff'ffff), scene.seed, "The seed of the random numbers of piles and effects"),
  }});
}

ValueType world() {
  const rigid::Settings settings;
  return table({"World", "The table `[world]` has what all bodies share", {
    optional("gravity", vector(quantities::acceleration), components(settings.gravity), "The acceleration of gravity"),
    optional("substeps", whole(1, 1000),
             "The least number of substeps in a step. By default there are 480 a second"),
    optional("max_refinement", whole(1, 1000), settings.max_refinement,
             "An island of small, fast or heavily loaded bodies takes up to this many times `substeps`"),
    optional("direct_solver", flag(), settings.direct_solver, "Whether chains, machines and stacks may have it"),
    optional("sleep", flag(), settings.sleep, "Whether an island of bodies that have come to rest may sleep"),
    optional("contact_capacity", whole(1, 1U << 26),
             "The initial capacity for contacts, by default 3 for each collider. It grows, and changes no result"),
    optional("import", file(), "A [glTF file](gltf.md) whose bodies and joints come before the scene's own"),
  }, {}, "Bodies and joints"});
}

ValueType camera() {
  const render::Camera camera;
  return table({"Camera", "The table `[camera]` needs `position` or `from`", {
    optional("position", vector(quantities::length), "Where the camera is"),
    optional("target", vector(quantities::length), components(camera.target), "The point that it looks at"),
    optional("up", direction(), components(camera.up), "The direction that is up in the picture"),
    optional("field_of_view", number(quantities::angle), degrees(camera.field_of_view), "From top to bottom"),
    optional("height", number(quantities::length).positive(), "The camera is orthographic, and shows so much from top to bottom")
        .excluding({"field_of_view"}),
    optional("from", direction(), components(MotionFile().seen_from),
             "The camera frames the whole scene, and looks at it from this side")
        .excluding({"position", "target", "up", "field_of_view", "height"}),
  }, {}, output_section});
}

ValueType picture() {
  using Curve = render::ToneMapping;
  const render::Settings settings;
  return table({"Picture", "The table `[picture]` holds for all pictures and frames", {
    optional("size", list(whole(1, 8192), 2, 2), {settings.width, settings.height}, "The width and height in pixels"),
    optional("samples", whole(1, 4096), settings.samples, "The samples for each pixel"),
    optional("light", choice({"day", "dusk", "night"}), "By default it is `day`, or `night` if there are only effects"),
    optional("sun", direction(), "The direction toward the sun, in place of the light's own"),
    optional("sun_color", vector(), "The sun's linear red, green and blue, where 1 is as bright as paper by day"),
    optional("zenith_color", vector(), "The same for the sky overhead"),
    optional("horizon_color", vector(), "The same for the sky at the horizon"),
    optional("exposure", number(), settings.exposure, "A factor for the brightness"),
    optional("models", flag(), true, "Whether bodies show their models. If not, they show their colliders"),
    optional("bloom", number(), settings.bloom, "How strongly what is brighter than white glows, if there are effects"),
    optional("tone_mapping", choice<Curve>({{"neutral", Curve::neutral}, {"filmic", Curve::filmic},
                                            {"reinhard", Curve::reinhard}, {"none", Curve::none}}),
             settings.tone_mapping, "How what is brighter than a screen is brought into its range"),
    optional("background", color(), "A colour in place of the sky, or `transparent`, which only PNG files keep"),
  }, {}, output_section});
}

ValueType output() {
  const MotionFile file;
  const ValueType names = one_or_list(text(), 0);
  return table({"Output",
                "The table `[output]` names the result files. If a scene names none, it gets `bodies.csv`, "
                "`vertices.csv`, `particles.csv` and `final.png`, as far as it has bodies, deformables and effects", {
    optional("bodies", names, "A `.csv` file of the bodies at the end"),
    optional("trajectory", names, "A `.csv` file of the bodies over time"),
    optional("joints", names, "A `.csv` file of the joints' positions, rates and forces over time"),
    optional("events", names, "A `.csv` file of contacts, sensors and broken joints"),
    optional("particles", names, "A `.csv`, `.ply` or `.vtp` file of the particles at the end, or a `.pvd` series"),
    optional("vertices", names,
             "A `.csv`, `.vtu` or `.vtp` file of the cloths, soft bodies and fluids at the end, or a `.pvd` series"),
    optional("picture", names, "A `.png` picture of the end, or a `.gif` animation"),
    optional("animation", names, "A `.glb`, `.gltf` or `.gif` animation, or `.png` frames"),
    optional("every", whole(1, 1'000'000'000), file.every,
             "The steps between the rows of `trajectory` and `joints`, or between glTF's keyframes"),
    optional("frame_rate", number(quantities::frequency).positive(), file.frame_rate,
             "The frames a second of a GIF, of PNG frames, of a `.pvd` series, and of deformables in glTF"),
  }, {}, output_section});
}

}  // namespace

const ValueType& motion_scene() {
  static const ValueType scene = table({"Scene of bodies and effects", "Any other scene needs bodies, deformables or effects", {
    format_key(),
    parameters_key(),
    required("run", motion_run(), "How long it runs"),
    optional("world", world(), "Gravity, and how the bodies are stepped"),
    optional("bodies", list(body()), "The rigid bodies"),
    optional("joints", list(joint()), "The joints between them"),
    optional("characters", list(character()), "Capsules that walk among the bodies"),
    optional("vehicles", list(vehicle()), "Bodies on wheels"),
    optional("force_fields", list(force_field()), "Forces on the bodies, as expressions"),
    optional("buoyancy", list(buoyancy()), "Fluids that the bodies float in"),
    optional("cloths", list(cloth()), "The cloths"),
    optional("soft_bodies", list(soft_body()), "The soft bodies"),
    optional("fluids", list(fluid()), "The liquids, as particles"),
    optional("effects", list(effect()), "The particle effects"),
    optional("camera", camera(), "By default the camera frames the scene"),
    optional("picture", picture(), "How pictures are drawn"),
    optional("output", output(), "The result files"),
  }});
  return scene;
}

ValueType rotation() {
  return either({list(number(), 4, 4), table({"Axis and angle", "It is a rotation, by the right hand", {
    required("axis", direction(), "The axis"),
    required("angle", number(quantities::angle).or_of_time(), "The angle. Only a kinematic body's may vary"),
  }})}).called("rotation", "A rotation is a quaternion, [x, y, z, w], or such as { axis = \"y\", angle = 30 }");
}

SharedKeys pose_keys() {
  static const SharedKeys keys = shared({"Pose", "A part is rotated, and then moved to its position", {
    optional("position", vector(quantities::length), components(rigid::Pose().position), "Where its origin is"),
    optional("rotation", rotation(), "How it is turned. By default it is not"),
  }});
  return keys;
}
// clang-format on

ValueType vector(const Quantity& quantity) { return list(number(quantity), 3, 3); }
ValueType extent(const ValueType& each) { return either({each, list(each, 3, 3)}); }

ValueType direction() {
  return either({choice({"x", "y", "z"}), vector()})
      .called("direction", R"(A direction is "x", "y" or "z", or a vector of any length, such as [1, 1, 0])");
}

ValueType color() {
  return either({text(), vector()})
      .called("colour", R"(A colour is sRGB, such as "#ff8000", or [1, 0.5, 0] with values from 0 to 1)");
}

}  // namespace weft::formats::keys
