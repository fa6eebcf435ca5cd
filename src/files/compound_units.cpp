#include "files/compound_units.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

namespace weft::formats {
namespace {

using UnitSymbols = std::map<std::string_view, CompoundUnit>;

const UnitSymbols prefixed_symbols{{"m", {{1, 0, 0, 0, 0}}},
                                   {"g", {{0, 1, 0, 0, 0}, 1, -3}},
                                   {"s", {{0, 0, 1, 0, 0}}},
                                   {"A", {{0, 0, 0, 1, 0}}},
                                   {"rad", {{0, 0, 0, 0, 1}, 180 / std::numbers::pi}},
                                   {"Hz", {{0, 0, -1, 0, 0}}},
                                   {"L", {{3, 0, 0, 0, 0}, 1, -3}},
                                   {"l", {{3, 0, 0, 0, 0}, 1, -3}},
                                   {"N", {{1, 1, -2, 0, 0}}},
                                   {"Nm", {{2, 1, -2, 0, 0}}},
                                   {"Nmm", {{2, 1, -2, 0, 0}, 1, -3}},
                                   {"Ncm", {{2, 1, -2, 0, 0}, 1, -2}},
                                   {"Nms", {{2, 1, -1, 0, 0}}},
                                   {"Ns", {{1, 1, -1, 0, 0}}},
                                   {"Pa", {{-1, 1, -2, 0, 0}}},
                                   {"Pas", {{-1, 1, -1, 0, 0}}},
                                   {"bar", {{-1, 1, -2, 0, 0}, 1, 5}},
                                   {"J", {{2, 1, -2, 0, 0}}},
                                   {"W", {{2, 1, -3, 0, 0}}},
                                   {"V", {{2, 1, -3, -1, 0}}},
                                   {"S", {{-2, -1, 3, 2, 0}}},
                                   {"ohm", {{2, 1, -3, -2, 0}}},
                                   {"Ohm", {{2, 1, -3, -2, 0}}},
                                   {"\u03a9", {{2, 1, -3, -2, 0}}},
                                   {"\u2126", {{2, 1, -3, -2, 0}}},
                                   {"H", {{2, 1, -2, -2, 0}}},
                                   {"F", {{-2, -1, 4, 2, 0}}}};

const UnitSymbols plain_symbols{
    {"cm", {{1, 0, 0, 0, 0}, 1, -2}},    {"dm", {{1, 0, 0, 0, 0}, 1, -1}}, {"in", {{1, 0, 0, 0, 0}, 0.0254}},
    {"mil", {{1, 0, 0, 0, 0}, 2.54e-5}}, {"t", {{0, 1, 0, 0, 0}, 1, 3}},   {"min", {{0, 0, 1, 0, 0}, 60}},
    {"h", {{0, 0, 1, 0, 0}, 3600}},      {"deg", {{0, 0, 0, 0, 1}}},       {"°", {{0, 0, 0, 0, 1}}},
    {"rev", {{0, 0, 0, 0, 1}, 360}},     {"rpm", {{0, 0, -1, 0, 1}, 6}},   {"cP", {{-1, 1, -1, 0, 0}, 1, -3}}};

const std::map<std::string_view, int> unit_prefixes{{"a", -18}, {"f", -15},     {"p", -12}, {"n", -9}, {"u", -6},
                                                    {"µ", -6},  {"\u03bc", -6}, {"m", -3},  {"k", 3},  {"M", 6},
                                                    {"G", 9},   {"T", 12},      {"P", 15}};

bool is_unit_digit(char c) { return c >= '0' && c <= '9'; }
bool is_unit_letter(char c) { return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

std::optional<CompoundUnit> single_unit(std::string_view word) {
  for (const UnitSymbols* symbols : {&plain_symbols, &prefixed_symbols}) {
    if (const auto found = symbols->find(word); found != symbols->end()) return found->second;
  }
  for (const auto& [prefix, power] : unit_prefixes) {
    if (!word.starts_with(prefix)) continue;
    if (const auto found = prefixed_symbols.find(word.substr(prefix.size())); found != prefixed_symbols.end())
      return CompoundUnit{found->second.dimension, found->second.factor, found->second.power_of_ten + power};
  }
  return {};
}

CompoundUnit unit_product(CompoundUnit a, const CompoundUnit& b, int power) {
  for (size_t i = 0; i < a.dimension.size(); ++i) a.dimension[i] += power * b.dimension[i];
  a.factor *= std::pow(b.factor, power);
  a.power_of_ten += power * b.power_of_ten;
  return a;
}

/// Each of its steps takes something off the text, and leaves the text anywhere if it gives nothing.
class UnitReader {
 public:
  UnitReader(std::string_view text, const Words& parameters) : rest_(text), parameters_(parameters) {}

  /// It stops before the first factor that is no unit.
  std::optional<CompoundUnit> read_product(bool is_in_brackets, bool follows_operator) {
    std::optional<CompoundUnit> product = read_factor(follows_operator);
    while (product && factors_ < most_factors) {
      const std::string_view before = rest_;
      const bool has_space = skip_spaces();
      const bool divides = takes("/");
      const bool is_operator = divides || takes("*");
      const bool is_joined = is_operator || takes("·") || takes("\u22c5") || takes(".") || has_space;
      skip_spaces();
      const bool opens = divides && !is_in_brackets && takes("(");
      const std::optional<CompoundUnit> next = !is_joined ? std::nullopt
                                               : opens    ? read_product(true, true)
                                                          : read_factor(is_operator);
      if (!next || (opens && !takes(")"))) {
        rest_ = before;
        break;
      }
      product = unit_product(*product, *next, divides ? -1 : 1);
    }
    return product;
  }

  size_t bytes_left() const { return rest_.size(); }
  bool may_raise_its_number() const { return factors_ == 1 && has_raising_operator_; }

 private:
  static constexpr int most_factors = 8;

  bool takes(std::string_view sign) {
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(sign.size());
    return true;
  }

  bool skip_spaces() {
    const size_t size = rest_.size();
    while (takes(" ") || takes("\u00a0")) {}
    return rest_.size() != size;
  }

  std::string_view read_word() {
    const std::string_view start = rest_;
    while (!rest_.empty()) {
      if (is_unit_letter(rest_[0])) {
        rest_.remove_prefix(1);
      } else if (!takes("µ") && !takes("\u03bc") && !takes("\u03a9") && !takes("\u2126") && !takes("°")) {
        break;
      }
    }
    return start.substr(0, start.size() - rest_.size());
  }

  /// Returns 1, and takes nothing, if there is no power.
  int read_power() {
    const std::string_view before = rest_;
    const bool has_operator = takes("^") || takes("**");
    const int sign = (has_operator ? takes("-") : takes("⁻")) ? -1 : 1;
    const std::array<std::string_view, 4> superscripts{"¹", "²", "³", "⁴"};
    for (int power = 1; power <= 4; ++power) {
      if (!takes(superscripts.at(static_cast<size_t>(power - 1))) && !takes(std::to_string(power))) continue;
      if (rest_.size() > 1 && rest_[0] == '.' && is_unit_digit(rest_[1])) break;
      has_raising_operator_ = has_raising_operator_ || (has_operator && sign > 0);
      return sign * power;
    }
    rest_ = before;
    return 1;
  }

  std::optional<CompoundUnit> read_factor(bool follows_operator) {
    const auto is_of_name = [](char c) { return is_unit_letter(c) || is_unit_digit(c); };
    const std::string_view name(rest_.begin(), std::ranges::find_if_not(rest_, is_of_name));
    if (follows_operator && std::ranges::binary_search(parameters_, name)) return {};
    const std::optional<CompoundUnit> unit = single_unit(read_word());
    if (!unit) return {};
    const int power = read_power();
    if ((!rest_.empty() && is_of_name(rest_[0])) || trimmed(rest_).starts_with('(')) return {};
    ++factors_;
    return unit_product({}, *unit, power);
  }

  std::string_view rest_;
  const Words& parameters_;
  int factors_ = 0;
  bool has_raising_operator_ = false;
};

}  // namespace

double CompoundUnit::times(double number) const {
  const double scale = std::pow(10.0, std::abs(power_of_ten));
  return power_of_ten < 0 ? number * factor / scale : number * factor * scale;
}

CompoundUnit leading_unit(std::string_view text, const Words& parameters) {
  // No unit is longer, and a long text of numbers must not be searched again for each.
  constexpr size_t longest_text = 256;
  text = text.substr(0, longest_text);
  UnitReader reader(text, parameters);
  std::optional<CompoundUnit> unit = reader.read_product(false, false);
  if (!unit || reader.may_raise_its_number()) return {};
  unit->size = text.size() - reader.bytes_left();
  return *unit;
}

std::string compound_unit_pattern(const Dimension& dimension) {
  std::string prefixes;
  for (const auto& each : unit_prefixes) prefixes += each.first;
  std::string pattern = "[^\\s\\d.eE+-][^\\s]*([\\s*/.·\u22c5^]+[^\\s]|[1-4¹²³⁴]).*";
  for (const auto& [symbol, unit] : prefixed_symbols) {
    if (unit.dimension == dimension) pattern += fmt::format("|[{}]?{}", prefixes, symbol);
  }
  for (const auto& [symbol, unit] : plain_symbols) {
    if (unit.dimension == dimension) pattern += fmt::format("|{}", symbol);
  }
  return pattern;
}

}  // namespace weft::formats
