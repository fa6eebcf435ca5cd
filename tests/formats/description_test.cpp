// The key tables, and all that comes from them.
#include <regex>

#include "files/npy.hpp"
#include "files/pictures/image.hpp"
#include "formats/formats_test.hpp"
#include "scenes/description/toml.hpp"
#include "scenes/fdtd/fdtd_file.hpp"
#include "scenes/fdtd/keys/fdtd_keys.hpp"
#include "scenes/jobs.hpp"

namespace weft::formats {
namespace {

using testing::Contains;
using testing::IsEmpty;
using TypeNames = std::set<std::string>;

const Path source_folder = WEFT_SOURCE_DIR;

/// Visits each type within another, once for each key that has it.
void for_each_type(const ValueType& type, const std::function<void(const ValueType&)>& visit) {
  visit(type);
  for (const ValueType& part : type.parts) for_each_type(part, visit);
  for (const SharedKeys& table : type.types.empty() ? std::vector{type.table} : type.types) {
    for (const Key* key : table ? table->all_keys() : std::vector<const Key*>()) for_each_type(key->type, visit);
  }
}

void for_each_type(const std::function<void(const ValueType&)>& visit) {
  for (const ValueType* scene : {&keys::fdtd_scene(), &keys::motion_scene()}) for_each_type(*scene, visit);
}

/// The words that `type` can be, by the title of their family.
std::map<std::string_view, TypeNames> type_families() {
  std::map<std::string_view, TypeNames> families;
  for_each_type([&](const ValueType& type) {
    for (const SharedKeys& each : type.types) families[type.table->title].emplace(each->title);
  });
  return families;
}

TEST(KeyTables, HaveEachKeyAndEachTitleOnce) {
  std::map<std::string_view, Words> keys_by_title;
  for_each_type([&](const ValueType& type) {
    if (!type.table) return;
    for (const SharedKeys& table : type.types.empty() ? std::vector{type.table} : type.types) {
      for (const Key* key : table->all_keys()) {
        EXPECT_EQ(table->find(key->name), key) << table->title << " has " << key->name << " twice";
        for (const std::string_view other : key->excluded) EXPECT_TRUE(table->find(other)) << key->name << other;
      }
    }
    Words names;
    for (const Key* key : type.table->all_keys()) names.push_back(key->name);
    EXPECT_EQ(keys_by_title.emplace(type.table->title, names).first->second, names) << type.table->title;
  });
  EXPECT_GT(keys_by_title.size(), 40);
}

TEST(KeyTables, AgreeWithTheReferenceInTheManual) {
  EXPECT_EQ(read_text(source_folder / "docs/scene-keys.md"), scene_key_reference())
      << "Run: build/bin/weft schema --markdown >docs/scene-keys.md";
}

TEST(KeyTables, AgreeWithTheTablesOfTypesInTheManual) {
  std::vector<TypeNames> listed;
  for (const std::string page : {"fdtd", "fdtd-circuits", "rigid", "rigid-joints", "effects"}) {
    const std::string text = read_text(source_folder / "docs" / (page + ".md"));
    bool is_in_table = false;
    for (const std::string_view line : split_lines(text)) {
      const std::string cell(line.substr(0, line.find('|', 1)));
      const bool is_header = cell == "| `type` ";
      if (is_header) listed.emplace_back();
      is_in_table = is_header || (is_in_table && line.starts_with('|'));
      static const std::regex word("`(\\w+)`");
      for (std::sregex_iterator each(cell.begin(), cell.end(), word), end; is_in_table && !is_header && each != end;)
        listed.back().insert((*each++)[1]);
    }
  }
  for (const auto& [title, types] : type_families()) EXPECT_THAT(listed, Contains(types)) << title;
  EXPECT_EQ(listed.size(), type_families().size());
}

class Descriptions : public InFolder {
 protected:
  Descriptions() {
    write("map.npy", npy_bytes(std::vector<float>{1, 2}, {2, 1, 1}));
    write("voxels.npy", npy_bytes(std::vector<float>{1, -1, 0, 1}, {2, 2, 1}));
    write("dark.png", png_bytes(Image(2, 2, black)));
    write("solid.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
    write_gds(folder / "layout.gds", std::array{Outline{{{0, 0}, {2e-3, 0}, {0, 2e-3}}}});
    write("pulse.csv", "0,0\n10,1\n50,0\n");
  }

  static std::string every_type(const std::string& name) {
    return read_text(source_folder / "tests/formats/every_type" / name);
  }

  static void cross_off(const Entry& entry, std::map<std::string_view, TypeNames>& families) {
    if (entry.is_list()) {
      for (const Entry& item : entry.list()) cross_off(item, families);
    } else if (const auto* table = std::get_if<Entry::Table>(&entry.data)) {
      if (table->keys != nullptr && !table->keys->shared_keys.empty())
        families[table->keys->shared_keys.back()->title].erase(std::string(table->keys->title));
      for (const Entry& member : table->members) cross_off(member, families);
    }
  }

  const Path fields = write("fields.toml", every_type("fields.toml"));
  const Path motion = write("motion.toml", every_type("motion.toml"));
};

TEST_F(Descriptions, EveryTypeIsMadeAndRuns) {
  auto families = type_families();
  cross_off(describe_fdtd(read_toml(fields, {}), fields).root, families);
  cross_off(describe_motion(read_toml(motion, {}), motion).root, families);
  const std::string with_sine = R"(format = 1
run.duration = "1 ns"
[fdtd]
size = ["24 mm", "16 mm"]
cell = "1 mm"
sources = [{ type = "plane_wave", direction = "+x", component = "Ez", waveform = { type = "sine", frequency = 1e10 } }]
monitors = [{ type = "scattering", name = "s", x = [0.008, 0.016], y = [0.006, 0.01], frequencies = 1e10 }])";
  cross_off(describe_fdtd(read_toml("sine.toml", with_sine, {}), "sine.toml").root, families);
  for (const std::string name : {"cell.toml", "guide.toml"}) {
    cross_off(describe_fdtd(read_toml(name, every_type(name), {}), name).root, families);
    EXPECT_TRUE(run(name, every_type(name)).is_finished);
  }
  cross_off(describe_fdtd(read_toml(source_folder / "examples/fdtd/coupler.toml", {}),
                          source_folder / "examples/fdtd/coupler.toml")
                .root,
            families);
  for (const auto& [title, types] : families) EXPECT_THAT(types, IsEmpty()) << title;
  EXPECT_TRUE(run("sine.toml", with_sine).is_finished);
  EXPECT_TRUE(run("fields.toml", every_type("fields.toml")).is_finished);
  EXPECT_TRUE(run("motion.toml", every_type("motion.toml")).is_finished);
}

TEST_F(Descriptions, AnFdtdSceneSaysWhatCppSays) {
  const fdtd::Scene scene = read_fdtd_scene(fields, {"fdtd.pml_inside=true", "fdtd.smoothing=cells"});
  EXPECT_TRUE(scene.pml_inside);
  EXPECT_EQ(scene.smoothing, fdtd::Smoothing::cells);
  EXPECT_EQ(scene.faces[2][0].pml_cells, 4);
  EXPECT_EQ(scene.faces[2][1].pml_cells, 5);
  EXPECT_EQ(scene.shapes[3].by_axis.value()[1].permittivity, 1);
  EXPECT_EQ(scene.shapes[3].by_axis.value()[2].permittivity, 2.25);
  const auto& voxels = std::get<fdtd::Voxels>(scene.shapes[9].geometry);
  EXPECT_THAT(voxels.indices.values, ElementsAre(1, 0, -1, 1));
  EXPECT_EQ(voxels.materials[1].name, "wet soil");
  EXPECT_EQ(std::get<fdtd::Current>(scene.sources[4]).amplitude, 3000);
  const auto& generator = std::get<fdtd::VoltageSource>(scene.sources[5]);
  EXPECT_EQ(generator.resistance, fdtd::VoltageSource().resistance);
  EXPECT_EQ(generator.start, 2e-12);
  EXPECT_EQ(generator.stop, 15e-12);
  EXPECT_DOUBLE_EQ(generator.waveform.value(30e-12), 0.5);
  EXPECT_EQ(std::get<fdtd::TransmissionLine>(scene.sources[6]).resistance, 50);
  EXPECT_EQ(std::get<fdtd::FarField>(scene.monitors[6]).theta, fdtd::FarField::all_theta());
  EXPECT_EQ(read_fdtd_scene(write("flat.toml", small_toml), {"fdtd.cell=[0.001, 0.001, 0.005]"}).cell[2], 0.005);

  EXPECT_FAILS(read_fdtd_scene(fields, {"fdtd.shapes[9].materials=['glass']"}), "fields.toml:34", "holds 1");
  EXPECT_FAILS(read_fdtd_scene(fields, {"fdtd.sources[5].waveform.values=[0, 1]"}), "has 2 values, and must have 3");
  EXPECT_FAILS(read_fdtd_scene(fields, {"fdtd.polarization=TEz"}), "is for 2D scenes");
}

TEST_F(Descriptions, ASceneOfBodiesSaysWhatCppSays) {
  const MotionScene scene = read_motion_scene(motion);
  EXPECT_TRUE(scene.bodies[0].colliders[0].is_one_sided);
  EXPECT_EQ(scene.bodies[0].colliders[0].material.friction_rule, rigid::Combine::minimum);
  const rigid::BodyDef& rock = scene.bodies.back();
  EXPECT_EQ(rock.colliders[0].material.restitution_rule, rigid::Combine::product);
  EXPECT_EQ(rock.tag, 7);
  EXPECT_FLOAT_EQ(rock.inertia_rotation.z, std::sqrt(0.5F));
  const rigid::JointDef& joint = scene.joints.at(scene.joints.size() - 4);
  EXPECT_EQ(joint.a.value().index, scene.bodies.size() - 1);
  EXPECT_FALSE(joint.b);
  EXPECT_EQ(joint.frame_b.position.y, 2);
  EXPECT_EQ(joint.limits.at(0).axes, rigid::Axes::along_all);
  EXPECT_EQ(joint.limits[0].upper, 1.5F);
  EXPECT_EQ(joint.limits[0].stiffness, 100);
  EXPECT_FLOAT_EQ(joint.drives.at(0).position, std::numbers::pi_v<f32> / 2);
  EXPECT_FLOAT_EQ(joint.drives[0].velocity, std::numbers::pi_v<f32>);
  EXPECT_EQ(joint.drives[0].max_force, 2000);
  EXPECT_TRUE(joint.drives[0].per_mass);
  EXPECT_EQ(scene.picture.light.sun, vec3f(2, 1, 0));
  EXPECT_EQ(scene.effects[0].effect.emit.size.text, "1 + time");

  const auto with = [&](const std::string& setting) { read_motion_scene(motion, {setting}); };
  EXPECT_FAILS(with("joints[6].drives=[{ axes = 'about_z', velocity = 1 }]"), "'velocity' has no effect");
  EXPECT_FAILS(with("joints[6].frames[0]={ body = 'rock' }"), "needs the key 'position'");
  EXPECT_FAILS(with("joints[6].limits[0].range=[1, 0]"), "'range' has its lower limit above");
  EXPECT_FAILS(with("bodies[0].friction_rule=min"), "Did you mean 'minimum'?");
}

TEST_F(Descriptions, AWrittenSceneHasItsOverridesAndKeepsItsUnits) {
  write_scene(write("a.toml", "# A remark\n" + small_toml), folder / "b.toml",
              {.duration = "1 ns", .overrides = {"fdtd.cell=0.5 mm", "fdtd.boundary.x=PEC"}});
  EXPECT_EQ(read_text(folder / "b.toml"), R"(format = 1

[run]
duration = 1e-09

[fdtd]
size = ["24 mm", "16 mm"]
cell = "0.5 mm"

[fdtd.boundary]
x = "pec"

[fdtd.materials.glass]
permittivity = 2

[[fdtd.sources]]
type = "point"
component = "Ez"
position = ["6 mm", "8 mm"]
waveform = { type = "ricker", frequency = "10 GHz" }

[[fdtd.monitors]]
type = "probe"
name = "trace"
position = ["20 mm", "9 mm"]
component = "Ez"
)");
}

TEST_F(Descriptions, WritingNeverReplacesAnInput) {
  EXPECT_FAILS(write_scene(fields, folder / "." / "fields.toml"), "is an input");
  EXPECT_FAILS(write_scene(fields, folder / "map.npy"), "must end in .toml");
  EXPECT_FAILS(write_scene(write("a.in", "#title: a"), folder / "a.toml"), "a gprMax model cannot be written");
  EXPECT_FAILS(write_scene(fields, folder / "a.toml", {.overrides = {"fdtd.shapes[0].name=caf\xe9"}}), "not UTF-8");
  EXPECT_EQ(read_text(fields), every_type("fields.toml"));
  EXPECT_FALSE(std::filesystem::exists(folder / "a.toml"));
}

/// `InFolder::run` does the same for the scenes of all other tests.
TEST_F(Descriptions, EveryExampleAndStoredSceneGivesTheSameResultsOnceWritten) {
  const std::map<Path, std::string> coarse_cells{{"coupler", "150nm"},  {"crystal_bands", "100nm"}, {"grating", "50nm"},
                                                 {"large_grid", "4mm"}, {"ring_resonator", "50nm"}, {"sphere", "80nm"}};
  size_t count = 0;
  for (const std::string place : {"examples", "tests/formats/stored"}) {
    for (const Path& file : std::filesystem::recursive_directory_iterator(source_folder / place)) {
      // The source of this one is silent, so it can only be resumed.
      if (extension_of(file) != "toml" || file.stem() == "format1_periodic") continue;
      SCOPED_TRACE(file.string());
      JobOptions options{.out = out / std::to_string(++count)};
      if (!read_toml(file, {}).has("fdtd")) {
        options.duration = "0.1";
        options.overrides = {"picture.size=[48, 27]", "picture.samples=1"};
      } else if (coarse_cells.contains(file.stem())) {
        options.overrides = {"fdtd.cell=" + coarse_cells.at(file.stem())};
        if (file.stem() == "coupler") options.duration = "10 fs";
      } else if (read_toml(file, {})["fdtd"].has("s_parameters")) {
        options.duration = "20 ps";
      }
      expect_same_once_written(file, options, Job::open(file, options)->run(host()));
    }
  }
  EXPECT_GE(count, 15);
}

}  // namespace
}  // namespace weft::formats
