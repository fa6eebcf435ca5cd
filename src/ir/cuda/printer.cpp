#include "ir/cuda/printer.hpp"

#include <fmt/format.h>

#include <set>

#include "ir/cuda/lower.hpp"
#include "ir/cuda/statements.hpp"
#include "ir/walk.hpp"

namespace weft::ir {
namespace {

/// CUDA cannot take a grid from the device's memory. So the blocks of a folded grid each run as many workgroups as it
/// takes, in the order of their numbers.
constexpr std::string_view start_of_folded_grid = R"(  const vec3u workgroup_count =
      grid ? vec3u{{grid[4], grid[5], grid[6]}} : vec3u{{groups_x, groups_y, groups_z}};
  const u32 groups = workgroup_count.at[0] * workgroup_count.at[1] * workgroup_count.at[2];
  for (u64 group = blockIdx.x; group < groups; group += gridDim.x) {{
    const vec3u workgroup_id = unfolded(u32(group), workgroup_count);
)";

constexpr std::string_view start_of_plain_grid = R"(  const vec3u workgroup_count{{gridDim.x, gridDim.y, gridDim.z}};
  const vec3u workgroup_id{{blockIdx.x, blockIdx.y, blockIdx.z}};
)";

std::string_view cuda_input(Op input) {
  switch (input) {
    case Op::global_id: return "thread_in_grid(workgroup_id)";
    case Op::local_id: return "thread_in_block()";
    case Op::local_index: return "thread_number()";
    case Op::subgroup_size: return "32u";
    case Op::subgroup_lane: return "lane()";
    case Op::subgroup_id: return "thread_number() / 32";
    default: unexpected_op(input, "an input that follows from the thread's position");
  }
}

class KernelPrinter {
 public:
  KernelPrinter(const Module& module, const Target& target) : module_(module), target_(target) {
    visit_exprs(module.entry.body, [&](const Expr& expr) {
      used_.insert(expr.variable.get());
      if (info(expr.op).form == Form::atomic) atomic_.insert(root(*expr.args[0]));
      if (info(expr.op).form == Form::input && expr.op != Op::workgroup_id && expr.op != Op::workgroup_count)
        inputs_.insert(expr.op);
      orders_buffers_ = orders_buffers_ || expr.op == Op::workgroup_barrier;
      shader_.uses_subgroups = shader_.uses_subgroups || is_subgroup_call(expr.op) || is_subgroup_input(expr.op);
    });
  }

  Shader print() {
    shader_.entry = names_.add(&module_.entry, module_.entry.name);
    for (const VariableRef& binding : module_.bindings) types_.pin_layout(binding->type);
    std::string functions;
    for (const FunctionRef& function : called_functions(module_)) functions += helper(*function);
    functions += entry();
    shader_.source = fmt::format("constexpr unsigned workgroup_size[] = {{{}}};\n{}\n{}{}{}",
                                 fmt::join(module_.workgroup_size, ", "), cuda_prelude, types_.declarations(),
                                 expressions_.tables(), functions);
    return std::move(shader_);
  }

 private:
  std::string helper(const Function& function) {
    const std::string name = names_.add(&function, function.name);
    const std::size_t mark = names_.open();
    std::vector<std::string> parameters;
    for (const VariableRef& each : function.parameters)
      parameters.push_back(fmt::format("{} {}", types_.name(each->type), names_.add(each.get(), each->name)));
    const std::string body = CudaStatements(names_, types_, expressions_)(function.body);
    names_.close(mark);
    return fmt::format("inline {} {}({}) {{\n{}}}\n\n", types_.name(function.result), name, fmt::join(parameters, ", "),
                       body);
  }

  void add_uniform(const Variable& uniform, u32 member) {
    const std::string& name = names_.add(&uniform, uniform.name);
    const std::string& type = types_.name(uniform.type);
    const auto bytes = static_cast<u32>(round_up(uniform.type->size, 16));
    const bool by_value = !target_.bindings.at(member).in_buffer && bytes_by_value_ + bytes <= most_bytes_by_value;
    shader_.resources.push_back({name, by_value ? Space::uniform : Space::storage, Role::member, member, member});
    if (by_value) {
      bytes_by_value_ += bytes;
      parameters_.push_back(fmt::format("const __grid_constant__ {} {}", type, name));
    } else {
      parameters_.push_back(fmt::format("const {}* __restrict__ _at{}", type, name));
      start_ += fmt::format("  const {0}& {1} = *_at{1};\n", type, name);
    }
  }

  /// What a kernel writes overlaps nothing else. But `__restrict__` would also tell the compiler that no other
  /// invocation writes it, which is false across a barrier.
  void add_buffer(const Variable& buffer, Role role, u32 member) {
    const std::string& name = names_.add(&buffer, buffer.name);
    const bool is_written = buffer.space == Space::mut_storage;
    const bool is_restricted = !is_written || !(orders_buffers_ || atomic_.contains(&buffer));
    parameters_.push_back(fmt::format("{}{}*{} {}, u32 {}", is_written ? "" : "const ",
                                      types_.name(buffer.type->element), is_restricted ? " __restrict__" : "", name,
                                      expressions_.size_of(buffer)));
    shader_.resources.push_back({name, buffer.space, role, member, member});
    if (role != Role::member) return;

    const BindingShape& shape = target_.bindings.at(member);
    if (shape.alignment == 16) expressions_.aligned_for_quads.insert(&buffer);
    if (shape.alignment > 1 && !buffer.type->element->is_scalar_or_vector())
      start_ += fmt::format("  {0} = decltype(+{0})(__builtin_assume_aligned({0}, {1}));\n", name, shape.alignment);
    if (shape.count_slot == 0) return;
    parameters_.push_back(fmt::format("const u32* __restrict__ _count{}", name));
    shader_.resources.push_back({name, Space::storage, Role::count, member, member});
    start_ += fmt::format("  {0} = lesser({0}, *_count{1});\n", expressions_.size_of(buffer), name);
  }

  void add_workgroup_memory(const Variable& memory) {
    const std::string& name = names_.add(&memory, memory.name);
    const std::string& type = types_.name(memory.type);
    shader_.workgroup_bytes = types_.size(memory.type);
    start_ += shader_.workgroup_bytes <= most_static_shared_bytes
                  ? fmt::format("  __shared__ __align__(16) {} {};\n", type, name)
                  : fmt::format(
                        "  extern __shared__ __align__(16) u8 shared_bytes[];\n"
                        "  {0}& {1} = *reinterpret_cast<{0}*>(shared_bytes);\n",
                        type, name);
  }

  void add_bindings() {
    for (u32 i = 0; i < module_.bindings.size(); ++i) {
      const Variable& binding = *module_.bindings[i];
      if (!used_.contains(&binding)) continue;
      binding.is_buffer() ? add_buffer(binding, Role::member, i) : add_uniform(binding, i);
    }
    for (const AddedBinding& added : module_.added_bindings) {
      if (used_.contains(added.variable.get())) add_buffer(*added.variable, added.role, added.member);
    }
    if (module_.workgroup_memory && used_.contains(module_.workgroup_memory.get()))
      add_workgroup_memory(*module_.workgroup_memory);
    if (!target_.folded_grid) return;
    parameters_.emplace_back("const u32* __restrict__ grid, u32 groups_x, u32 groups_y, u32 groups_z");
    shader_.resources.push_back({"grid", Space::storage, Role::grid, 0, 0});
  }

  std::string entry() {
    add_bindings();
    const bool is_folded = target_.folded_grid;
    std::string body = start_ + std::string(is_folded ? start_of_folded_grid : start_of_plain_grid);
    for (const Op input : inputs_)
      body += fmt::format("{}const auto {} = {};\n", is_folded ? "    " : "  ", info(input).name, cuda_input(input));
    body += CudaStatements(names_, types_, expressions_, is_folded ? "goto next_group;" : "return;")(module_.entry.body,
                                                                                                     is_folded ? 2 : 1);
    // The next workgroup must not write the memory that some invocations of this one still read.
    if (is_folded)
      body += fmt::format("  }} next_group: {}; }}\n", shader_.workgroup_bytes != 0 ? "__syncthreads()" : "");
    return fmt::format("extern \"C\" __global__ void BOUNDS {}(\n    {}) {{\n{}}}\n", shader_.entry,
                       fmt::join(parameters_, ",\n    "), body);
  }

  const Module& module_;
  const Target& target_;
  std::set<const Variable*> used_;
  std::set<const Variable*> atomic_;
  std::set<Op> inputs_;
  bool orders_buffers_ = false;

  Names names_{is_cuda_name};
  CudaTypes types_;
  CudaExpressions expressions_{names_, types_};
  std::vector<std::string> parameters_;
  u32 bytes_by_value_ = 0;
  std::string start_;  ///< The statements before all others.
  Shader shader_;
};

}  // namespace

Shader print_cuda(const Module& module, const Target& target) { return KernelPrinter(module, target).print(); }

}  // namespace weft::ir
