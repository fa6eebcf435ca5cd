#include "formats/formats_test.hpp"

namespace weft::formats {
namespace {

class CrystalScenes : public InFolder {
 protected:
  static std::string scene_with(std::string_view keys) {
    return replaced(
        replaced(small_toml, "permittivity = 2", keys), "[fdtd.materials.glass]",
        "shapes = [{ type = \"box\", x = [\"9 mm\", \"15 mm\"], material = \"glass\" }]\n[fdtd.materials.glass]");
  }

  Numbers trace_with(std::string_view keys) const {
    run("s.toml", scene_with(keys));
    return csv("trace.csv")["Ez"];
  }
};

TEST_F(CrystalScenes, EzMeetsTheLastElementOfADiagonalOrAMatrix) {
  const Numbers plain = trace_with("permittivity = 4");
  EXPECT_LT(worst_difference(trace_with("permittivity = [2, 3, 4]"), plain), 1e-5 * peak(plain));
  EXPECT_LT(worst_difference(trace_with("permittivity = [[2, 0.5, 0], [0.5, 3, 0], [0, 0, 4]]"), plain),
            1e-5 * peak(plain));
}

TEST_F(CrystalScenes, TheNonlinearKeysHaveTheirUnits) {
  const Numbers linear = trace_with("index = 2");
  const auto expect_alike = [&](std::string_view first, std::string_view second) {
    const Numbers found = trace_with(first);
    EXPECT_GT(worst_difference(found, linear), 1e-3 * peak(linear));
    EXPECT_LT(worst_difference(found, trace_with(second)), 1e-5 * peak(linear));
  };
  expect_alike("index = 2\nchi2 = 1e-5", "index = 2\nchi2 = \"10 um/V\"");
  // This is 4 ε₀ c n² n₂ / 3.
  expect_alike("index = 2\nchi3 = \"1.415690e-9 m2/V2\"", "index = 2\nn2 = \"1e-3 cm2/W\"");
}

TEST_F(CrystalScenes, BadKeysAreRefusedAtTheirLines) {
  const auto refused = [&](std::string_view keys) { return refusal("s.toml", scene_with(keys)); };
  EXPECT_THAT(refused("permittivity = [2, [0, 3, 0], 4]"), HasSubstr("three numbers, or three rows of three"));
  EXPECT_THAT(refused("permittivity = [2, 3]"), HasSubstr("s.toml:9"));
  EXPECT_THAT(
      refused("permittivity = [2, -3, 4]"),
      testing::AllOf(HasSubstr("s.toml:"), HasSubstr("'glass' has a permittivity that is not positive definite")));
  EXPECT_THAT(refused("permittivity = [2, 3, 4]\nloss_tangent = 0.1"),
              HasSubstr("needs a permittivity that is one number"));
  EXPECT_THAT(refused("permittivity = [2, 3, 4]\nn2 = 1e-20"), HasSubstr("needs one refractive index"));
  EXPECT_THAT(refused("chi3 = 1e-20\nn2 = 1e-20"), HasSubstr("'chi3'"));
  EXPECT_THAT(refused("chi2 = \"3 pm\""), HasSubstr("m/V or pm/V"));
}

}  // namespace
}  // namespace weft::formats
