#include <functional>
#include <map>

#include "base/contract.hpp"
#include "base/spelling.hpp"
#include "effects/expression/extended_terms.hpp"

namespace weft::effects {
namespace {

using ir::make;
using Values = std::vector<ExprRef>;

struct Function {
  size_t least;
  size_t most;
  std::function<ExprRef(const Call&)> apply;
};
using Functions = std::map<std::string, Function, std::less<>>;

constexpr size_t any_number = 1000;

Values as_floats(const Terms& terms) { return all_as(terms, ir::with_scalar(common_type(terms), ir::f32_type())); }

Values as_numbers(const Terms& terms) {
  if (common_type(terms)->of_bools())
    fail_at(terms[0].offset, "this is {}, where a number is needed", name_of(terms[0].type()));
  return all_as(terms, common_type(terms));
}

Values as_vectors(const Terms& terms) {
  if (!common_type(terms)->is_vector())
    fail_at(terms[0].offset, "this is {}, where a vector is needed", name_of(terms[0].type()));
  return as_floats(terms);
}

ExprRef as_integers(const Term& term) {
  const TypeRef type = common_type({term}, ir::u32_type());
  return as_type(term, type->of_integers() ? type : ir::with_scalar(type, ir::u32_type()));
}

/// Returns the first `count` components of four.
ExprRef leading(const ExprRef& four, u32 count) {
  WEFT_EXPECTS(count >= 1 && count <= 4);
  std::vector<ir::Word> components{0, 1, 2, 3};
  components.resize(count);
  return count == 1 ? ir::member(four, 0) : ir::swizzle(four, components);
}

ExprRef fraction_of(const ExprRef& value, const ExprRef& low, const ExprRef& high) {
  return make(Op::saturate, {make(Op::divide, {make(Op::subtract, {value, low}), make(Op::subtract, {high, low})})});
}

ExprRef converted(const Term& term, TypeRef scalar) {
  if (term.number && scalar->of_integers() && *term.number == std::floor(*term.number)) return as_type(term, scalar);
  if (!term.type()->is_scalar_or_vector()) fail_at(term.offset, "a matrix cannot be a part of this");
  if (term.type()->of_floats() && scalar->of_integers())
    return by_component(scalar->of_signed() ? "to_i32" : "to_u32", {term.value});
  return ir::convert(ir::with_scalar(term.type(), scalar), term.value);
}

ExprRef constructed(TypeRef type, const Terms& terms) {
  Values scalars;
  for (const Term& term : terms) {
    const ExprRef part = converted(term, type->scalar());
    if (part->type->is_scalar()) scalars.push_back(part);
    for (u32 i = 0; i < part->type->count; ++i) scalars.push_back(ir::member(part, i));
  }
  if (scalars.size() != type->words && !(type->is_vector() && scalars.size() == 1))
    fail_at({}, "{} has {} components, and is given {}", name_of(type), type->words, scalars.size());
  if (type->kind != ir::TypeKind::matrix) return ir::construct(type, scalars);
  Values columns;
  for (auto first = scalars.begin(); first != scalars.end(); first += type->element->count)
    columns.push_back(ir::construct(type->element, {first, first + type->element->count}));
  return ir::construct(type, columns);
}

/// `keys` rise, and two that are equal make a jump.
ExprRef through_keys(const Call& call, const std::vector<f32>& keys, const Terms& terms) {
  WEFT_EXPECTS(!keys.empty() && keys.size() == terms.size());
  const ExprRef at = as_type(call.arguments[0], ir::f32_type());
  const Values values = as_floats(terms);
  ExprRef result = values[0];
  for (size_t i = 1; i < keys.size(); ++i) {
    const ExprRef end = f32_constant(keys[i]);
    const ExprRef fraction =
        keys[i] > keys[i - 1] ? fraction_of(at, f32_constant(keys[i - 1]), end) : make(Op::step, {end, at});
    result = call.scope.emit_let(make(Op::mix, {result, values[i], ir::construct(result->type, {fraction})}));
  }
  return result;
}

ExprRef curve(const Call& call) {
  if (call.arguments.size() % 2 == 0) fail_at({}, "curve takes a place, and then pairs of a key and a value");
  std::vector<f32> keys;
  Terms values;
  for (size_t i = 1; i < call.arguments.size(); i += 2) {
    const Term& key = call.arguments[i];
    if (!key.number || (!keys.empty() && static_cast<f32>(*key.number) < keys.back()))
      fail_at(key.offset, "a curve's keys are plain numbers, in rising order");
    keys.push_back(static_cast<f32>(*key.number));
    values.push_back(call.arguments[i + 1]);
  }
  return through_keys(call, keys, values);
}

ExprRef gradient(const Call& call) {
  const Terms values(call.arguments.begin() + 1, call.arguments.end());
  std::vector<f32> keys(values.size());
  for (size_t i = 1; i < keys.size(); ++i) keys[i] = static_cast<f32>(i) / static_cast<f32>(keys.size() - 1);
  return through_keys(call, keys, values);
}

/// With no arguments, the result is the plain random number.
ExprRef random_value(const Call& call, const ExprRef& random_numbers, bool is_range) {
  if (call.arguments.size() == 1) fail_at({}, "{} takes two arguments, or none", call.name);
  if (call.arguments.empty()) return leading(random_numbers, 1);
  const Values given = as_floats(call.arguments);
  const ExprRef spread = is_range ? make(Op::subtract, {given[1], given[0]}) : given[1];
  return make(Op::add, {given[0], make(Op::multiply, {spread, leading(random_numbers, spread->type->words)})});
}

/// The call's arguments follow `first`.
ExprRef from_library(std::string_view function, const Call& call, Values first = {}) {
  for (const Term& term : call.arguments)
    first.push_back(as_type(term, library_parameter(function, static_cast<u32>(first.size()))));
  return library_call(function, std::move(first));
}

void add_of_floats(Functions& table) {
  using enum Op;
  const auto plain = [&](size_t count, std::initializer_list<Op> ops, Values (*typed)(const Terms&)) {
    for (const Op op : ops)
      table[std::string(info(op).name)] = {count, count,
                                           [=](const Call& call) { return make(op, typed(call.arguments)); }};
  };
  plain(1, {acos,    acosh,      asin,     atan,         ceil,   cosh, degrees, exp,
            exp2,    floor,      fract,    inverse_sqrt, length, log,  log2,    quantize_to_f16,
            radians, round_even, saturate, sqrt,         trunc},
        as_floats);
  plain(2, {distance, step}, as_floats);
  plain(3, {fma, mix}, as_floats);
  plain(2, {reflect}, as_vectors);
  plain(2, {dot}, [](const Terms& terms) {
    const TypeRef type = common_type(terms);
    return type->is_vector() && type->of_integers() ? as_numbers(terms) : as_vectors(terms);
  });
  plain(3, {face_forward}, as_vectors);
  plain(1, {abs}, as_numbers);
  plain(2, {max, min}, as_numbers);
  plain(2, {cross}, [](const Terms& terms) { return all_as(terms, floats_type(3)); });
  plain(1, {pack2x16float, pack2x16snorm, pack2x16unorm},
        [](const Terms& terms) { return all_as(terms, floats_type(2)); });
  plain(1, {pack4x8snorm, pack4x8unorm}, [](const Terms& terms) { return all_as(terms, floats_type(4)); });
  plain(1, {unpack2x16float, unpack2x16snorm, unpack2x16unorm, unpack4x8snorm, unpack4x8unorm},
        [](const Terms& terms) { return all_as(terms, ir::u32_type()); });
  plain(
      1,
      {count_leading_zeros, count_one_bits, count_trailing_zeros, first_leading_bit, first_trailing_bit, reverse_bits},
      [](const Terms& terms) { return Values{as_integers(terms[0])}; });
  plain(1, {sign},
        [](const Terms& terms) { return terms[0].type()->of_signed() ? as_numbers(terms) : as_floats(terms); });
  plain(1, {sin, cos, tan}, [](const Terms& terms) { return as_floats({{angle_of(terms[0]), terms[0].offset}}); });
  plain(1, {determinant, transpose}, [](const Terms& terms) {
    const TypeRef type = terms[0].type();
    if (type->kind != ir::TypeKind::matrix || type->count != type->element->count)
      fail_at(terms[0].offset, "this is {}, where a square matrix is needed", name_of(type));
    return Values{terms[0].value};
  });
  table["round"] = table["round_even"];
  for (const std::string name : {"asinh", "atanh", "sinh", "tanh", "atan2", "pow"}) {
    const size_t count = name == "atan2" || name == "pow" ? 2 : 1;
    table[name] = {count, count,
                   [=](const Call& call) { return by_component("scalar_" + name, as_floats(call.arguments)); }};
  }
}

void add_composed(Functions& table) {
  table["clamp"] = {3, 3, [](const Call& call) {
                      const Values v = as_numbers(call.arguments);
                      return make(Op::min, {make(Op::max, {v[0], v[1]}), v[2]});
                    }};
  table["smoothstep"] = {3, 3, [](const Call& call) {
                           const Values v = as_floats(call.arguments);
                           const ExprRef t = call.scope.emit_let(fraction_of(v[2], v[0], v[1]));
                           return make(Op::multiply, {make(Op::multiply, {t, t}),
                                                      make(Op::subtract, {f32_constant(3), make(Op::add, {t, t})})});
                         }};
  table["normalize"] = {
      1, 1, [](const Call& call) {
        const ExprRef v = as_vectors(call.arguments)[0];
        return make(Op::multiply,
                    {v, make(Op::inverse_sqrt, {make(Op::max, {make(Op::dot, {v, v}), f32_constant(1e-30F)})})});
      }};
  table["refract"] = {3, 3, [](const Call& call) {
                        const Values v = as_vectors({call.arguments[0], call.arguments[1]});
                        return make(Op::refract, {v[0], v[1], as_type(call.arguments[2], ir::f32_type())});
                      }};
  table["select"] = {
      3, 3, [](const Call& call) { return choose(call.arguments[0], call.arguments[1], call.arguments[2]).value; }};
  for (const Op op : {Op::all, Op::any}) {
    table[std::string(info(op).name)] = {1, 1, [=](const Call& call) {
                                           const ExprRef bools =
                                               as_type(call.arguments[0],
                                                       ir::with_scalar(common_type(call.arguments), ir::bool_type()));
                                           return bools->type->is_scalar() ? bools : make(op, {bools});
                                         }};
  }
  for (u32 count = 2; count <= 4; ++count) {
    table[fmt::format("vec{}", count)] = {
        1, 4, [=](const Call& call) { return constructed(floats_type(count), call.arguments); }};
  }
  table["curve"] = {3, any_number, curve};
  table["gradient"] = {2, any_number, gradient};
}

void add_for_particles(Functions& table) {
  for (const auto& [name, function] : {std::pair{"noise", "simplex_value"}, {"curl_noise", "simplex_curl"}}) {
    table[name] = {1, 1, [called = function](const Call& call) {
                     return library_call(called, noise_arguments(call.arguments[0], call.scope));
                   }};
  }
  table["rotate"] = {3, 3, [](Call call) {
                       call.arguments[2].value = angle_of(call.arguments[2]);
                       return from_library("rotated", call);
                     }};
  table["hsv"] = {3, 3, [](Call call) {
                    call.arguments[0].value = hue_of(call.arguments[0]);
                    return from_library("from_hsv", call);
                  }};
  for (const std::string shape : {"sphere", "box"}) {
    table["inside_" + shape] = {2, 2, [=](const Call& call) {
                                  const ExprRef position = call.scope.find("position");
                                  if (!position) fail_at({}, "there is no particle here, and so no position");
                                  const ExprRef center = as_type(call.arguments[0], floats_type(3));
                                  const ExprRef size = as_type(call.arguments[1], floats_type(shape == "box" ? 3 : 1));
                                  call.scope.note({shape == "box" ? Boundary::Kind::box : Boundary::Kind::sphere,
                                                   make(Op::subtract, {position, center}), size});
                                  return library_call("within_" + shape, {position, center, size});
                                }};
  }

  table["uniform"] = {0, 2,
                      [](const Call& call) { return random_value(call, call.scope.random_numbers(call.site), true); }};
  table["normal"] = {
      0, 2, [](const Call& call) {
        return random_value(
            call, call.scope.emit_let(library_call("random_normal4", {call.scope.random_numbers(call.site)})), false);
      }};
  table["spray"] = {2, 2, [](const Call& call) {
                      return from_library("sample_cone_direction", call, {call.scope.random_numbers(call.site)});
                    }};
  for (const std::string name : {"on_sphere", "in_sphere", "on_circle", "in_circle"}) {
    table[name] = {0, 0, [=](const Call& call) {
                     const Values given{call.scope.random_numbers(call.site), ir::bool_constant(name[0] == 'o'),
                                        f32_constant(1)};
                     return field(library_call(name.substr(3) + "_point", given), "position");
                   }};
  }
}

const Functions& functions() {
  static const Functions table = [] {
    Functions made;
    add_of_floats(made);
    add_composed(made);
    add_for_particles(made);
    return made;
  }();
  return table;
}

}  // namespace

ExprRef apply_function(const Call& call) {
  if (const TypeRef type = type_named(call.name)) return constructed(type, call.arguments);
  auto found = functions().find(call.name);
  for (const ir::OpInfo& op : ir::all_ops()) {
    if (found == functions().end() && op.wgsl == call.name) found = functions().find(op.name);
  }
  if (found == functions().end()) {
    Words names;
    for (const auto& [name, function] : functions()) names.push_back(name);
    fail_at({}, "there is no function '{}'. {}", call.name, suggestion(call.name, names));
  }
  const auto& [least, most, apply] = found->second;
  const size_t given = call.arguments.size();
  if (given < least || given > most)
    fail_at({}, "{} takes {}{} argument{}, and is given {}", call.name,
            least == most   ? ""
            : given < least ? "at least "
                            : "at most ",
            given < least ? least : most, (given < least ? least : most) == 1 ? "" : "s", given);
  return apply(call);
}

}  // namespace weft::effects
