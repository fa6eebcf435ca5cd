#include "weftc/output/standalone.hpp"

#include <fmt/core.h>

#include "base/contract.hpp"
#include "base/fail.hpp"
#include "ir/optimize.hpp"
#include "ir/subgroup_runs.hpp"
#include "ir/text/text.hpp"
#include "ir/texture.hpp"
#include "ir/wgsl/lower.hpp"

namespace weft::compiler {
namespace {

/// A reader of format 1 knows only compute kernels and buffers, and those keep that number.
int description_format(const ir::Module& module) {
  return module.stage == ir::Stage::compute && !ir::has_textures(module) ? 1 : 2;
}

/// Returns the member of WebGPU's `GPUBindGroupLayoutEntry` for a texture or a sampler.
Json handle_layout(const ir::Resource& resource) {
  if (resource.handle->kind == ir::TypeKind::sampler)
    return {{"sampler", {{"type", ir::sampler_compares(resource.handle) ? "comparison" : "filtering"}}}};
  const TextureFormat format = ir::texture_format(resource.handle);
  const std::string_view dimension = ir::webgpu_name(ir::texture_dimension(resource.handle));
  if (resource.space == ir::Space::mut_texture) {
    return {{"storageTexture",
             {{"access", resource.is_read ? "read-write" : "write-only"},
              {"format", ir::webgpu_name(format)},
              {"viewDimension", dimension}}}};
  }
  const char* floats = detail::holds_depth(format) ? "depth" : resource.is_sampled ? "float" : "unfilterable-float";
  const char* integers = ir::channel_type(format) == ir::u32_type() ? "uint" : "sint";
  return {
      {"texture", {{"sampleType", detail::holds_integers(format) ? integers : floats}, {"viewDimension", dimension}}}};
}

/// Weft filters depths itself, by modes that it knows only of its own samplers.
void check_samplers(ir::Module module, const ir::Target& target) {
  ir::optimize(module, target);
  if (ir::uses_op(module, ir::Op::unit_traits))
    fail("cannot export kernel '{}', since it samples a texture of a depth format: use load or compare",
         module.entry.name);
}

void describe_stage(const ir::Module& module, TypeDescriber& types, Json& json) {
  json["stage"] = ir::stage_words.at(static_cast<std::size_t>(module.stage));
  if (module.stage == ir::Stage::compute) return;
  json.erase("workgroupSize");
  json.erase("workgroupMemoryBytes");
  if (module.stage == ir::Stage::vertex) return;
  json["targets"] = Json::array();
  for (const ir::Port& port : module.outputs) {
    if (port.kind == ir::Port::Kind::color) json["targets"].push_back(types.describe(port.variable->type));
  }
}

/// Returns WebGPU's name for the type of a buffer binding.
const char* buffer_binding_type(const ir::Resource& resource) {
  switch (resource.space) {
    case ir::Space::uniform: return "uniform";
    case ir::Space::storage: return "read-only-storage";
    case ir::Space::mut_storage: return "storage";
    default: internal_error("the binding '{}' is not in a buffer", resource.name);
  }
}

void check_exportable(const ir::Module& module, const ir::Shader& shader, const ir::Target& target) {
  if (shader.first_double && !target.for_naga) {
    fail("cannot export kernel '{}', since standard WGSL has no doubles: export it with --for-naga, which has\n{}",
         module.entry.name, ir::first_double_note(*shader.first_double));
  }
}

void check_constants(const ir::Module& module) {
  for (const ir::VariableRef& binding : module.bindings) {
    if (binding->space == ir::Space::constant && ir::has_64_bits(binding->type)) {
      fail("cannot export kernel '{}', since its Constant '{}' has 64 bits and an override has 32: make it a Uniform",
           module.entry.name, binding->name);
    }
  }
}

}  // namespace

Standalone standalone_kernel(std::string_view ir_text, ir::Target target) {
  target.standalone = true;
  const ir::Module module = ir::from_text(ir_text);
  check_constants(module);
  if (ir::has_textures(module)) check_samplers(ir::from_text(ir_text), target);
  const ir::Shader shader = ir::lower_to_wgsl(ir::from_text(ir_text), target);
  check_exportable(module, shader, target);

  TypeDescriber types;
  Json json{{"format", description_format(module)},
            {"entryPoint", shader.entry},
            {"workgroupSize", module.workgroup_size},
            {"workgroupMemoryBytes", shader.workgroup_bytes},
            {"features", Json::array()},
            {"bindings", Json::array()},
            {"constants", Json::array()}};
  if (description_format(module) > 1) describe_stage(module, types, json);
  const int group = module.stage == ir::Stage::fragment ? 1 : 0;
  if (shader.uses_f16) json["features"].push_back("shader-f16");
  if (shader.uses_subgroups) json["features"].push_back("subgroups");
  if (shader.first_double) json["features"].insert(json["features"].end(), {"shader-f64", "shader-int64"});
  if (shader.uses_subgroups && module.needs_subgroup_runs) {
    json["subgroupSizes"] = ir::sound_subgroup_sizes(ir_text, target);
    if (json["subgroupSizes"].empty()) {
      fail(
          "kernel '{}' cannot be exported, because a Constant decides whether whole subgroups reach its subgroup "
          "calls: make that value constexpr, or use subgroup_size",
          module.entry.name);
    }
  }
  for (const ir::Resource& resource : shader.resources) {
    if (resource.role == ir::Role::locks) {
      json["locks"] = {{"group", 0}, {"binding", resource.slot}};
      continue;
    }
    if (resource.role == ir::Role::log) {
      json["log"] = {{"group", group}, {"binding", resource.slot}, {"messages", Json::array()}};
      for (const ir::Message& message : module.messages) {
        Json values = Json::array();
        for (const ir::TypeRef value : message.values) values.push_back(types.describe(value));
        json["log"]["messages"].push_back(
            {{"kind", message.is_failure ? "assert" : "print"}, {"text", message.text}, {"values", values}});
      }
      continue;
    }
    WEFT_EXPECTS(resource.role == ir::Role::member);
    const ir::Variable& binding = *module.bindings[resource.member];
    if (resource.space == ir::Space::constant) {
      json["constants"].push_back(
          {{"name", binding.name}, {"override", resource.name}, {"type", types.describe(binding.type)}});
      continue;
    }
    Json described{{"name", binding.name}, {"group", group}, {"binding", resource.slot}};
    described.update(binding.is_handle()
                         ? handle_layout(resource)
                         : Json{{"buffer", buffer_binding_type(resource)}, {"type", types.describe(binding.type)}});
    json["bindings"].push_back(described);
  }
  json["structs"] = types.structs;
  return {shader.source, json};
}

}  // namespace weft::compiler
