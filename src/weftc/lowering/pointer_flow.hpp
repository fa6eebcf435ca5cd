// What the pointers of a kernel may point into.
//
// While a kernel is lowered, a pointer is a value of three words. `target` is the number of a `PointerTarget`, or 0 for
// null. `offset` counts items within that, and `outer` holds the indices that lead to it. So `&bodies[i].samples[j]`
// has the target `bodies[].samples[]`, with `outer` i and `offset` j. This class follows the numbers through each
// declaration and assignment, so that a use of a pointer need choose only among the targets that can reach it. Mostly
// there is one.
#pragma once

#include <map>
#include <set>

#include "ir/stmt.hpp"

namespace weft::compiler {

namespace pointer_part {
inline constexpr u32 target = 0;
inline constexpr u32 outer = 1;
inline constexpr u32 offset = 2;
}  // namespace pointer_part

ir::TypeRef pointer_type();
bool holds_pointer(ir::TypeRef type);

/// Items of one type that lie side by side.
struct PointerTarget {
  static constexpr u32 any_index = ~0U;

  ir::VariableRef root;
  std::vector<u32> path;  ///< From the root to the first item: positions of fields, and `any_index` for arrays.
  ir::TypeRef item = nullptr;
  std::size_t levels = 0;  ///< The offset runs through so many arrays at the end of the path, row after row.
  u32 fields = 1;          ///< With no levels, it runs through so many fields of a struct, or the root alone.

  bool operator==(const PointerTarget&) const = default;
};

class PointerFlow {
 public:
  u32 number_of(const PointerTarget& target);
  const PointerTarget& target(u32 number) const { return targets_.at(number - 1); }
  bool is_pointed_to(const ir::Variable* variable) const;

  /// Returns the targets of all pointers in a value. Null is not among them.
  std::set<u32> targets_in(const ir::ExprRef& value) const;

  void note(const ir::Stmt& stmt);

  /// A variable that came to hold a pointer into another, or into itself.
  struct Link {
    const ir::Variable* holder;
    const ir::Variable* root;
  };
  /// These are in the order in which they arose.
  const std::vector<Link>& links() const { return links_; }

 private:
  /// The fields that lead to a pointer's `target`. All items of an array count as one, so indices are left out.
  using Fields = std::vector<u32>;

  void collect(const ir::ExprRef& value, Fields fields, std::set<u32>& found) const;

  std::vector<PointerTarget> targets_;
  std::map<std::pair<ir::VariableRef, Fields>, std::set<u32>> held_;
  std::vector<Link> links_;
};

}  // namespace weft::compiler
