// Scenes with ports, and the files of their S-parameters.
#include "files/touchstone.hpp"
#include "formats/formats_test.hpp"

namespace weft::formats {
namespace {

using CircuitFiles = InFolder;

/// Two ports to the ground, joined by 100 Ω. It needs neither a source nor an end. Its ports are at lines 7 and 8.
const std::string divider_toml = R"(format = 1
[fdtd]
size = ["0.4 mm", "0.2 mm", "0.2 mm"]
cell = "0.1 mm"
boundary = "pec"
ports = [
  { name = "in", type = "lumped", from = ["0.1 mm", "0.1 mm", 0], to = ["0.1 mm", "0.1 mm", "0.1 mm"] },
  { name = "=ö, x", type = "lumped", from = ["0.3 mm", "0.1 mm", 0], to = ["0.3 mm", "0.1 mm", "0.1 mm"] },
]
elements = [{ from = ["0.1 mm", "0.1 mm", "0.1 mm"], to = ["0.3 mm", "0.1 mm", "0.1 mm"], resistance = "0.1 kohm" }]
s_parameters.frequencies = ["50 GHz", "0.5 GHz"]
monitors = [{ name = "e", type = "probe", component = "Ez", position = ["0.2 mm", "0.1 mm", 0], formats = "npy" }]
)";

Numbers touchstone_numbers(const std::string& text) {
  Numbers numbers;
  for (const std::string_view line : split_lines(text)) {
    if (line.find_first_of("!#[") == 0) continue;
    for (const std::string_view word : split_words(line)) numbers.push_back(parse_number(word).value());
  }
  return numbers;
}

TEST_F(CircuitFiles, EachExcitedPortGivesItsResults) {
  run("a.toml", divider_toml);
  EXPECT_THAT(listing(), ElementsAre("e_=ö, x.npy", "e_in.npy", "impedance.csv", "impedance.svg", "s_parameters.csv",
                                     "s_parameters.s2p", "s_parameters.svg", "smith_chart.svg", "summary.json"));
  EXPECT_THAT(read_text(out / "s_parameters.csv"),
              testing::AllOf(testing::StartsWith("frequency_hz,out,in,re,im\n5e+10,in,in,"),
                             HasSubstr("\n500000000,\"'=ö, x\",in,0.")));
  EXPECT_NEAR(csv("impedance.csv")["resistance_ohm"][1], 150, 0.1);
  EXPECT_NEAR(csv("impedance.csv")["vswr"][1], 3, 0.003);
  const std::string touchstone = read_text(out / "s_parameters.s2p");
  EXPECT_THAT(touchstone, HasSubstr("! Port[2] = =<U+00F6>, x\n# Hz S RI R 50\n"));
  Numbers first = touchstone_numbers(touchstone);
  first.resize(9);
  EXPECT_LT(worst_difference(first, Numbers{0.5e9, 0.5, 0, 0.5, 0, 0.5, 0, 0.5, 0}), 0.004);
  EXPECT_EQ(json("summary.json")["fdtd"]["runs"], 2);
  EXPECT_EQ(json("summary.json")["ending"], "decayed");

  run("a.toml", divider_toml, {.overrides = {"fdtd.s_parameters.excite=in"}});
  EXPECT_THAT(listing(), testing::IsSupersetOf({"e.npy", "s_parameters.s1p"}));
  EXPECT_THAT(read_text(out / "s_parameters.s1p"), HasSubstr("! Not excited, and terminated in 50 ohms: ="));
  EXPECT_EQ(csv("s_parameters.csv").rows(), 4);
}

TEST_F(CircuitFiles, ErrorsNameTheLine) {
  const auto with = [&](std::string_view from, std::string_view to) {
    return refusal("a.toml", replaced(divider_toml, from, to));
  };
  EXPECT_THAT(with("to = [\"0.1 mm\", \"0.1 mm\", \"0.1 mm\"]", "to = [\"0.2 mm\", \"0.1 mm\", 0]"),
              HasSubstr("a.toml:7: the port 'in' is shorted"));
  EXPECT_THAT(with("resistance = \"0.1 kohm\"", "capacitance = \"1 nH\""), HasSubstr("is not a capacitance"));
  EXPECT_THAT(with(", resistance = \"0.1 kohm\"", ""), HasSubstr("a.toml:10: the element needs a resistance"));
  EXPECT_THAT(with("frequencies = [\"50 GHz\", \"0.5 GHz\"]", "excite = 'in'"),
              HasSubstr("needs the key 'frequencies'"));
  EXPECT_THAT(with("s_parameters.", "# "), HasSubstr("needs the key 'run'"));
  EXPECT_THAT(with("\"in\"", "\"../in\""), HasSubstr("is a path"));
}

TEST(Touchstone, ListsTwoPortsByColumnsAndOthersByRows) {
  const auto text_of = [](const Numbers& resistances) {
    const std::string text = touchstone_text(
        {.ports = std::vector<std::string>(resistances.size(), "p"),
         .resistances = resistances,
         .frequencies = {7, 7},
         .s = [](size_t, size_t out, size_t in) { return std::complex(double(out + 1), double(in + 1)); }});
    return text.substr(text.rfind("= p\n") + 4);
  };
  EXPECT_EQ(text_of({75}), "# Hz S RI R 75\n7 1 1\n");
  EXPECT_EQ(text_of({50, 75}),
            "[Version] 2.0\n# Hz S RI R 50\n[Number of Ports] 2\n[Two-Port Data Order] 21_12\n"
            "[Number of Frequencies] 1\n[Reference] 50 75\n[Network Data]\n7 1 1 2 1 1 2 2 2\n[End]\n");
  EXPECT_EQ(text_of({50, 50, 50}), "# Hz S RI R 50\n7 1 1 1 2 1 3\n  2 1 2 2 2 3\n  3 1 3 2 3 3\n");
  EXPECT_THAT(text_of(Numbers(5, 50)), HasSubstr("\n7 1 1 1 2 1 3 1 4\n  1 5\n  2 1 2 2 2 3 2 4\n  2 5\n"));
}

}  // namespace
}  // namespace weft::formats
