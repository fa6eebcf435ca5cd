#include "runtime/command_list.hpp"

#include "runtime/graphics/draw.hpp"

namespace weft::detail {

void for_each_call(const Command& command, const std::function<void(const DispatchCommand&)>& visit) {
  if (const auto* dispatch = std::get_if<DispatchCommand>(&command)) return visit(*dispatch);
  if (const auto* drawing = std::get_if<DrawCommand>(&command)) {
    visit(drawing->draw->vertex);
    visit(drawing->draw->fragment);
  }
}

void for_each_access(const Command& command, const std::function<void(const Slice&, Access)>& visit) {
  const auto note = [&](const Slice& slice, Access access) {
    if (slice.memory) visit(slice, access);
  };
  const auto note_texture = [&](const RawTexture& texture, Access access) {
    if (texture.state) visit({texture.state->words.buffer->memory}, access);
  };
  for_each_call(command, [&](const DispatchCommand& call) {
    for (const ir::Resource& resource : call.pipeline->resources) {
      if (resource.role == ir::Role::count) note(call.argument(resource.member).count, Access::read);
      if (resource.role != ir::Role::member) continue;
      const BoundArgument& argument = call.argument(resource.member);
      const bool writes = resource.space == ir::Space::mut_storage || resource.space == ir::Space::mut_texture;
      note(argument.binding, writes ? Access::write : Access::read);
      if (argument.texture) note_texture(*argument.texture, writes ? Access::write : Access::read);
    }
  });
  const Overloaded others{[](const DispatchCommand&) {},
                          [](const TimestampCommand&) {},
                          [&](const CopyCommand& copy) {
                            note(copy.from, Access::read);
                            note(copy.to, Access::write);
                          },
                          [&](const ReadCommand& read) { note(read.from, Access::read); },
                          [&](const DrawCommand& drawing) {
                            if (drawing.draw->is_indexed())
                              note(slice_of(*drawing.draw->options.indices.view), Access::read);
                            for (const RawTexture& target : drawing.draw->targets) note_texture(target, Access::write);
                          },
                          [&](const TextureCommand& each) {
                            const bool reads = each.kind == TextureCommand::Kind::to_buffer;
                            note_texture(each.samples, Access::read);
                            if (reads) note_texture(each.texture, Access::read);
                            note(each.buffer, reads ? Access::write : Access::read);
                            if (!reads) note_texture(each.texture, Access::write);
                          },
                          [&](const auto& other) { note(other.to, Access::write); }};
  std::visit(others, command);
}

}  // namespace weft::detail
