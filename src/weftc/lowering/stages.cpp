// The entry of a vertex or a fragment function. It packs the scalars of the user's structs into ports.
#include <weft/kernel/texel.hpp>

#include "weftc/lowering/lowering.hpp"

namespace weft::compiler {
namespace {

using Kind = ir::Port::Kind;

/// A part of a struct, with the members that lead to it.
struct StagePart {
  Kind kind;
  ir::TypeRef type;
  u32 offset;
  std::vector<u32> path;

  StagePart inner(u32 position) const {
    StagePart part{kind, type->part(position), offset + type->part_offset(position), path};
    part.path.push_back(position);
    return part;
  }

  ir::ExprRef in(ir::ExprRef whole) const {
    for (const u32 position : path) whole = ir::member(whole, position);
    return whole;
  }
};

/// A port, and the scalar of the struct that each of its components holds.
struct PackedPort {
  std::string name;
  Kind kind;
  std::vector<StagePart> scalars;

  ir::TypeRef scalar() const { return kind == Kind::flat ? ir::u32_type() : scalars[0].type; }

  ir::Port declare(ir::Space space) const {
    const auto count = static_cast<u32>(scalars.size());
    ir::Port port{ir::make_variable(name, count == 1 ? scalar() : ir::vector_type(scalar(), count), space), kind, {}};
    for (const StagePart& each : scalars) port.offsets.push_back(each.offset);
    return port;
  }
};

std::vector<StagePart> components_of(const StagePart& whole) {
  if (whole.type->is_scalar()) return {whole};
  std::vector<StagePart> scalars;
  for (u32 i = 0; i < whole.type->part_count(); ++i)
    std::ranges::copy(components_of(whole.inner(i)), std::back_inserter(scalars));
  return scalars;
}

class PortPacker {
 public:
  PortPacker(Types& types, Trace& trace) : types_(types), trace_(trace) {}

  std::vector<PackedPort> varyings(QualType type) {
    const StagePart whole{Kind::smooth, types_.value_type(type), 0, {}};
    if (whole.type->is_vector()) return {{"position", Kind::position, components_of(whole)}};
    std::vector<PackedPort> ports;
    for_members(type, whole, [&](const Member& member, const StagePart& part) {
      if (member.field != nullptr && member.field->getName() == "position")
        return ports.push_back({"position", Kind::position, components_of(part)});
      add_scalars(member.type, part);
    });
    if (ports.empty()) trace_.refuse("'position' is a member of a base here", "declare it in the struct itself");
    for (const Kind kind : {Kind::smooth, Kind::flat}) {
      for (const StagePart& scalar : scalars_) {
        if (scalar.kind != kind) continue;
        if (ports.back().kind != kind || ports.back().scalars.size() == 4)
          ports.push_back({fmt::format("varyings_{}", ports.size() - 1), kind, {}});
        ports.back().scalars.push_back(scalar);
      }
    }
    if (ports.size() - 1 > ir::most_varying_ports) {
      trace_.refuse(fmt::format("'{}' takes {} groups of four scalars beside its position, and WebGPU passes on {}",
                                types_.spelling(type), ports.size() - 1, ir::most_varying_ports),
                    "pass an index, and read the rest from a buffer in the fragment function");
    }
    return ports;
  }

  std::vector<PackedPort> targets(QualType type) {
    if (type->isVoidType()) return {};
    std::vector<PackedPort> colors;
    std::vector<PackedPort> depths;
    const auto add = [&](QualType own, const StagePart& part) {
      if (weft_name(own) == "FragmentDepth") return depths.push_back({"depth", Kind::depth, components_of(part)});
      if (!part.type->is_scalar_or_vector() || part.type->scalar()->size != 4) {
        trace_.refuse(
            fmt::format("a fragment function cannot give a '{}' to a target", types_.spelling(own)),
            "return a scalar or a vector of f32, u32 or i32, or a struct with no base and one for each target");
      }
      colors.push_back({fmt::format("color_{}", colors.size()), Kind::color, components_of(part)});
    };
    const StagePart whole{Kind::color, types_.value_type(type), 0, {}};
    if (whole.type->kind == ir::TypeKind::structure && weft_name(type).empty()) {
      for_members(type, whole, [&](const Member& member, const StagePart& part) { add(member.type, part); });
    } else {
      add(type, whole);
    }
    if (colors.size() > ir::most_color_ports || depths.size() > 1) {
      trace_.refuse(
          fmt::format("'{}' has {} colours and {} depths", types_.spelling(type), colors.size(), depths.size()),
          fmt::format("give it at most {} and 1", ir::most_color_ports));
    }
    colors.insert(colors.end(), depths.begin(), depths.end());
    return colors;
  }

 private:
  void for_members(QualType type, const StagePart& whole,
                   const std::function<void(const Member&, const StagePart&)>& visit) {
    const clang::CXXRecordDecl& record = *type->getAsCXXRecordDecl();
    const std::vector<Member> members = types_.members(record);
    for (std::size_t i = 0; i < members.size(); ++i) {
      const At at(trace_, members[i].field != nullptr ? members[i].field->getLocation() : SourceLocation());
      if (const std::optional<u32> position = types_.part_position(record, i))
        visit(members[i], whole.inner(*position));
    }
  }

  void add_scalars(QualType type, StagePart part) {
    if (weft_name(type) == "Flat") part.kind = Kind::flat;
    if (std_name(type) == "pair" || std_name(type) == "tuple") {
      trace_.refuse(
          fmt::format("a '{}' is not trivially copyable, as what a vertex passes on must be", types_.spelling(type)),
          "use a struct of your own");
    }
    if (const QualType element = array_element(type); !element.isNull()) {
      for (u32 i = 0; i < part.type->count; ++i) add_scalars(element, part.inner(i));
      return;
    }
    if (part.type->kind == ir::TypeKind::structure && type->isRecordType() && std_name(type) != "complex")
      return for_members(type, part,
                         [&](const Member& member, const StagePart& each) { add_scalars(member.type, each); });
    for (StagePart scalar : components_of(part)) {
      if (scalar.type->size != 4 || types_.holds_address(type)) {
        trace_.refuse(fmt::format("a '{}' cannot pass from a vertex to its fragments", types_.spelling(type)),
                      "use f32, u32, i32 or weft::bool32, their vectors, or an enum of 32 bits");
      }
      if (!scalar.type->of_floats()) scalar.kind = Kind::flat;
      scalars_.push_back(std::move(scalar));
    }
  }

  Types& types_;
  Trace& trace_;
  std::vector<StagePart> scalars_;
};

/// Makes the value of a part from its scalars, which are found by their paths.
ir::ExprRef assembled(const StagePart& part, const std::map<std::vector<u32>, ir::ExprRef>& scalars) {
  if (part.type->is_scalar()) return scalars.at(part.path);
  std::vector<ir::ExprRef> parts;
  for (u32 i = 0; i < part.type->part_count(); ++i) parts.push_back(assembled(part.inner(i), scalars));
  return ir::construct(part.type, std::move(parts));
}

}  // namespace

ir::ExprRef Lowering::take_varyings(QualType type) {
  std::map<std::vector<u32>, ir::ExprRef> scalars;
  for (const PackedPort& packed : PortPacker(types_, trace_).varyings(type)) {
    const ir::ExprRef port = ir::use(module_.inputs.emplace_back(packed.declare(ir::Space::input)).variable);
    for (u32 i = 0; i < packed.scalars.size(); ++i) {
      scalars[packed.scalars[i].path] =
          ir::bitcast(packed.scalars[i].type, port->type->is_scalar() ? port : ir::member(port, i));
    }
  }
  return assembled({Kind::smooth, types_.value_type(type), 0, {}}, scalars);
}

void Lowering::give_result(QualType type, const Operand& result) {
  PortPacker packer(types_, trace_);
  const std::vector<PackedPort> ports =
      module_.stage == ir::Stage::vertex ? packer.varyings(type) : packer.targets(type);
  if (ports.empty()) return;
  const ir::ExprRef whole = emitter_.snapshot(emitter_.load(result), "result");
  for (const PackedPort& packed : ports) {
    const ir::ExprRef port = ir::use(module_.outputs.emplace_back(packed.declare(ir::Space::output)).variable);
    std::vector<ir::ExprRef> components;
    for (const StagePart& scalar : packed.scalars) components.push_back(ir::bitcast(packed.scalar(), scalar.in(whole)));
    emitter_.add(ir::assign(port, ir::construct(port->type, std::move(components))));
  }
}

void Lowering::stage_body(const clang::FunctionDecl& function, Operand layout) {
  std::vector<Operand> operands{std::move(layout)};
  const bool is_vertex = module_.stage == ir::Stage::vertex;
  if (!is_vertex)
    operands.push_back(Operand::value(take_varyings(function.getParamDecl(1)->getType().getNonReferenceType())));
  if (operands.size() < function.getNumParams()) {
    const ir::TypeRef type = types_.value_type(function.parameters().back()->getType().getNonReferenceType());
    operands.push_back(Operand::value(
        is_vertex ? ir::construct(type, {ir::make(ir::Op::vertex_index), ir::make(ir::Op::instance_index)})
                  : ir::construct(type, {ir::use(module_.inputs[0].variable), ir::make(ir::Op::front_facing)})));
  }
  give_result(function.getReturnType(), inlined(function, std::move(operands), false));
}

}  // namespace weft::compiler
