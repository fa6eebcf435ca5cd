// The operations on pointers, in terms of the three words that pointer_flow.hpp describes.
#pragma once

#include "weftc/lowering/emitter.hpp"

namespace weft::compiler {

class Pointers {
 public:
  Pointers(Emitter& emitter, Trace& trace) : emitter_(emitter), trace_(trace) {}

  ir::ExprRef address_of(const Operand& object);

  /// Returns the address of the first item of an array or a binding.
  ir::ExprRef start_of(const Operand& array);

  /// Returns the object of type `item` that is pointed to, and has `checked` see that there is one.
  Operand pointee(const ir::ExprRef& pointer, ir::TypeRef item);

  /// Returns the address of what `step` makes of the object that is pointed to. Null stays null.
  ir::ExprRef mapped(const ir::ExprRef& pointer, ir::TypeRef item, const std::function<Operand(Operand)>& step);

  /// Returns the type of item that all targets have, or null if they differ or there are none.
  ir::TypeRef item_of(const ir::ExprRef& pointer) const;

  /// `op` is `add` or `subtract`, and `count` is any integer.
  ir::ExprRef moved(const ir::ExprRef& pointer, ir::Op op, const ir::ExprRef& count);

  ir::ExprRef compare(ir::Op op, const ir::ExprRef& a, const ir::ExprRef& b) const;
  ir::ExprRef difference(const ir::ExprRef& a, const ir::ExprRef& b, ir::TypeRef result) const;
  static ir::ExprRef is_set(const ir::ExprRef& pointer);

  /// Returns the most items that the pointer's array can have, or nothing if it may be a binding.
  std::optional<u32> capacity(const ir::ExprRef& pointer) const;

  /// Makes a table for a constant. It gets its contents only in `fill_tables`, because until then an item of it must
  /// stay a place that has an address, and not fold to a number.
  ir::ExprRef table(std::string name, const ir::ExprRef& contents);
  void fill_tables();

  /// Returns the place within a variable. A constant that was too small to be a table becomes one here.
  ir::ExprRef rooted(const ir::ExprRef& place);

 private:
  ir::ExprRef address_of_place(const ir::ExprRef& place);
  Operand objects(const ir::ExprRef& pointer, ir::TypeRef item, bool is_checked);
  std::vector<const PointerTarget*> targets_of(std::initializer_list<ir::ExprRef> pointers) const;
  ir::ExprRef slack(const ir::ExprRef& a, const ir::ExprRef& b) const;

  Emitter& emitter_;
  Trace& trace_;
  std::vector<std::pair<ir::VariableRef, ir::ExprRef>> tables_;
};

}  // namespace weft::compiler
