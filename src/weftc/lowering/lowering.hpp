// Lowers one kernel from Clang's AST to the IR. Each group of methods has a file of its own.
//
// A function of values alone stays a function. Any other is inlined, because WGSL cannot pass a field, an element or a
// binding by reference (wgpu#4540).
#pragma once

#include "weftc/checks.hpp"
#include "weftc/lowering/emitter.hpp"
#include "weftc/lowering/pointers.hpp"
#include "weftc/types.hpp"

namespace weft::compiler {

/// The name that WEFT_BUILTIN gave a function, or an empty one.
std::string_view builtin_name(const clang::FunctionDecl& function);

/// The name of a function of the standard library, or an empty one.
std::string_view std_function_name(const clang::FunctionDecl& function);

/// Whether a function is a member of `std::atomic_ref`, or of one of its bases.
bool is_of_atomic_ref(const clang::FunctionDecl& function);

/// The word for an integer as a scalar of that type.
ir::Word word_of(ir::TypeRef scalar, const llvm::APSInt& value);

/// A call in any of its spellings.
struct CallSite {
  const clang::Expr* whole;
  const clang::FunctionDecl* callee;
  std::vector<const clang::Expr*> operands;  ///< The object, if there is one, then the arguments.
  bool has_object = false;
  Order order = Order::unspecified;
};

class Lowering {
 public:
  Lowering(clang::ASTContext& context, ir::Module& module, Diagnostics& diagnostics)
      : context_(context),
        module_(module),
        trace_(context, module, diagnostics),
        types_(context, trace_),
        emitter_(trace_),
        pointers_(emitter_, trace_) {}

  // kernel.cpp
  void kernel(const clang::FunctionDecl& function);

  const ExitAdvice& exit_advice() const { return exit_advice_; }
  bool asserts() const { return asserts_; }

 private:
  /// One call of a function, while its body is lowered.
  struct Frame {
    const clang::FunctionDecl* function = nullptr;
    std::map<const clang::Decl*, Operand> locals{};
    /// The pointers of range-based `for`s over arrays, each as the item that it points to.
    std::map<const clang::Decl*, Operand> range_items{};
    Operand self{};
    std::vector<ir::Label> break_targets{};
    std::vector<ir::Label> continue_targets{};

    // The rest is for an inlined call. A `return` outside all branches and loops, with none before it, needs no jump.
    Join* results = nullptr;
    const ir::Block* own_block = nullptr;
    ir::Label end = 0;
    std::optional<Operand> plain_result{};
    bool lacks_statements = false;  ///< Some were refused, and its result may have been among them.
  };

  Operand bind_layout(QualType type, const std::string& prefix, const std::string& spelled);
  Operand bind_member(const clang::FieldDecl& field, const std::string& prefix, const std::string& layout);
  Operand bind_workgroup(const clang::ParmVarDecl& parameter);
  Operand bind_invocation(QualType type);
  Operand bind_texture(QualType type, const std::string& name);
  Operand add_binding(const std::string& name, ir::TypeRef type, ir::Space space);

  // stages.cpp
  void stage_body(const clang::FunctionDecl& function, Operand layout);
  ir::ExprRef take_varyings(QualType type);
  void give_result(QualType type, const Operand& result);

  // statements.cpp
  void statement(const clang::Stmt* stmt);
  void reachable_statement(const clang::Stmt* stmt);
  bool is_reachable() const;
  void declare(const clang::VarDecl& variable);
  void initialize(const clang::VarDecl& variable);
  void bind(const clang::VarDecl& variable, Operand initial, bool is_parameter);
  void if_statement(const clang::IfStmt& stmt);
  void return_statement(const clang::Expr* expr);

  // switches.cpp
  void switch_statement(const clang::SwitchStmt& stmt);

  // loops.cpp
  struct LoopParts {
    std::function<ir::ExprRef()> condition;
    std::function<void()> body;
    std::function<void()> step{};
    bool tests_last = false;
    ir::Unroll unroll = ir::Unroll::automatic;
  };
  bool loop_statement(const clang::Stmt& stmt, ir::Unroll unroll);
  void range_for(const clang::CXXForRangeStmt& stmt, ir::Unroll unroll);
  void add_loop(const LoopParts& parts);
  ir::Stmt loop_of(const LoopParts& parts);
  void run_once(const clang::Stmt* body);

  // expressions.cpp
  Operand lower(const clang::Expr* expr);
  Operand lower_node(const clang::Expr& expr);
  ir::ExprRef value(const clang::Expr* expr);
  Operand call_expression(const clang::CallExpr& expr);
  Operand member_base(const clang::MemberExpr& access);
  Operand named(const clang::ValueDecl& decl);
  Operand member_of(const Operand& whole, const clang::CXXRecordDecl& record, std::size_t member);
  Operand element(const clang::Expr* whole, const clang::Expr* position);
  Operand conversion(const clang::CastExpr& cast);
  Operand class_conversion(const clang::CastExpr& cast, Operand object);
  Operand numeric_conversion(const clang::CastExpr& cast);

  // addresses.cpp
  bool is_alias(QualType type) const;
  const clang::Expr* dereferenced(const clang::Expr* pointer) const;
  Operand pointer_to(const Operand& object, QualType pointer);
  Operand pointee(const clang::Expr* pointer);
  ir::ExprRef moved_pointer(const clang::Expr* left, ir::Op op, const clang::Expr* right, Order order);
  void check_movable(QualType pointer);
  Operand subscript(const clang::ArraySubscriptExpr& expr);
  Operand address(const clang::UnaryOperator& expr);
  void assign_alias(const Operand& alias, const Operand& source, QualType type);
  Operand alias_binary(const clang::BinaryOperator& expr);
  Operand member_through_pointer(const clang::BinaryOperator& expr);
  Operand retyped_pointer(const clang::CastExpr& cast);
  void note_self_pointers(const Operand& made, std::size_t first_link, std::size_t first_local);
  /// These, and their like for complex numbers, return nothing for an expression that is not theirs.
  std::optional<Operand> pointer_unary(const clang::UnaryOperator& expr);
  std::optional<Operand> pointer_binary(const clang::BinaryOperator& expr);
  std::optional<Operand> pointer_conversion(const clang::CastExpr& cast);

  // complex_numbers.cpp
  std::optional<Operand> complex_unary(const clang::UnaryOperator& expr);
  std::optional<Operand> complex_binary(const clang::BinaryOperator& expr);
  Operand complex_conversion(const clang::CastExpr& cast);
  ir::ExprRef complex_arithmetic(ir::Op op, QualType result, const ir::ExprRef& left, const ir::ExprRef& right);

  // refusals.cpp
  /// Returns false if `action` was refused, and lowering can go on from here.
  bool survives(const std::function<void()>& action);
  Operand stand_in(const clang::Expr& refused);
  [[noreturn]] void refuse_expression(const clang::Expr& expr);
  [[noreturn]] void refuse_call(const CallSite& site);
  [[noreturn]] void refuse_layout_member(const clang::FieldDecl& field, const std::string& layout);
  std::string print_advice(std::span<const clang::Expr* const> operands) const;
  void note_exit(const clang::IfStmt& stmt);

  // operators.cpp
  Operand unary(const clang::UnaryOperator& expr);
  Operand binary(const clang::BinaryOperator& expr);
  Operand assignment(const clang::BinaryOperator& expr);
  Operand three_way(const clang::BinaryOperator& expr);
  Operand short_circuit(const clang::BinaryOperator& expr);
  Operand conditional(const clang::ConditionalOperator& expr, bool as_value);
  ir::ExprRef arithmetic(ir::Op op, const ir::ExprRef& left, const ir::ExprRef& right);
  ir::ExprRef all_equal(const ir::ExprRef& left, const ir::ExprRef& right);

  // constants.cpp
  std::optional<Operand> constant(const clang::Expr& expr);
  std::optional<Operand> constant_object(const clang::ValueDecl& decl);
  Operand string_literal(const clang::StringLiteral& literal);
  Operand constant_base(const clang::APValue::LValueBase& base);
  ir::ExprRef constant_address(const clang::APValue& known);
  Operand from_constant(const clang::APValue& known, QualType type);
  void add_words(const clang::APValue& known, QualType type, std::vector<ir::Word>& words);
  ir::ExprRef value_as(const clang::Expr* expr, ir::TypeRef scalar);

  // objects.cpp
  Operand construct(const clang::CXXConstructExpr& expr);
  Operand construct_one(const clang::CXXConstructExpr& expr, QualType type);
  Operand aggregate(QualType type, llvm::ArrayRef<const clang::Expr*> inits, const clang::Expr* filler);
  ir::ExprRef array_value(ir::TypeRef type, std::vector<ir::ExprRef> first, const std::function<ir::ExprRef()>& filler);
  Operand initializer_list(const clang::CXXStdInitializerListExpr& expr);
  Operand construct_in_place(const clang::CXXNewExpr& expr);
  Operand closure(const clang::LambdaExpr& expr);
  Operand blank_object(QualType type);
  void initialize_member(Operand& object, const clang::CXXRecordDecl& record, std::size_t member,
                         const clang::Expr* init);
  void run_initializers(const clang::CXXConstructorDecl& constructor);
  Operand as_object(Operand initial, const std::string& name);
  Operand copy_of(const Operand& object, QualType type);
  void assign_object(const Operand& object, const Operand& source, QualType type);

  // calls.cpp
  CallSite call_site(const clang::CallExpr& expr);
  Operand call(const CallSite& site);
  std::vector<Operand> arguments(const CallSite& site);
  Operand invoke(const clang::FunctionDecl& callee, std::vector<Operand> operands, bool has_object);
  ir::FunctionRef outlined(const clang::FunctionDecl& function, const std::vector<Operand>& operands, bool has_object);
  Operand inlined(const clang::FunctionDecl& function, std::vector<Operand> operands, bool has_object);
  void run_body(Frame& frame, std::vector<Operand> operands, bool has_object, bool is_outlined);

  // builtins.cpp
  Operand builtin(std::string_view name, const CallSite& site);
  Operand texture_method(ir::Op op, const CallSite& site);
  Operand binding_method(std::string_view name, const CallSite& site);
  ir::ExprRef builtin_constructor(const CallSite& site);
  ir::ExprRef builtin_operator(const CallSite& site, const std::vector<ir::ExprRef>& values);
  Operand message(std::string_view name, const CallSite& site);
  Operand library_failure(const CallSite& site);
  ir::ExprRef message_number(ir::Message message);
  ir::ExprRef exchange_lanes(ir::Op op, const ir::ExprRef& value, std::span<const ir::ExprRef> rest);
  std::vector<ir::ExprRef> values(const CallSite& site, std::size_t first = 0);

  // atomics.cpp
  Operand atomic_ref_call(const CallSite& site);
  Operand atomic_method(CallSite site);
  void drop_memory_orders(CallSite& site);
  ir::ExprRef atomic(ir::Op op, const Operand& object, const std::vector<ir::ExprRef>& operands);
  ir::ExprRef compare_exchange(const Operand& object, const Operand& expected, const ir::ExprRef& desired,
                               bool is_strong);

  // standard_library.cpp
  std::optional<Operand> standard_call(const CallSite& site);
  std::optional<Operand> swap_arrays(const CallSite& site);
  std::optional<Operand> array_method(const CallSite& site);
  ir::ExprRef min_or_max(const CallSite& site);
  ir::ExprRef bit_cast(const CallSite& site);
  ir::ExprRef reinterpreted(ir::TypeRef to, const ir::ExprRef& from);
  void add_implementation(ir::Overload overload);
  const clang::DeclContext* device_forms(bool of_doubles) const;
  const clang::FunctionDecl* device_form(const clang::FunctionDecl& function) const;
  const clang::FunctionDecl& device_form_for(llvm::StringRef name, QualType result) const;

  // algorithms.cpp
  /// The parts that `std::sort` has yet to partition: an array for each operand.
  struct SortStack {
    ir::ExprRef count;
    std::vector<ir::ExprRef> columns{};
  };
  bool library_branch(const clang::IfStmt& stmt);
  std::optional<Operand> library_call(const CallSite& site);
  Operand introsort(const clang::FunctionDecl& function, std::vector<Operand> operands);
  const clang::FunctionDecl* insertion_sort_for(const clang::FunctionDecl& stable_sort) const;

  // memory_functions.cpp
  struct Items {
    ir::ExprRef start;
    QualType item;
    ir::TypeRef type;
    u32 size;
  };
  std::optional<Operand> memory_call(std::string_view name, const CallSite& site);
  Items items_at(const clang::Expr* pointer, const clang::Expr* bytes);
  Operand item_at(const Items& items, const ir::ExprRef& position);
  void for_each_item(const ir::ExprRef& count, const std::function<void(const ir::ExprRef&)>& body);
  void copy_as_other_type(const Items& to, const Items& from, const ir::ExprRef& bytes);
  ir::ExprRef item_of_bytes(const Items& items, const ir::ExprRef& filler);

  clang::ASTContext& context_;
  ir::Module& module_;
  Trace trace_;
  Types types_;
  Emitter emitter_;
  Pointers pointers_;
  Frame* frame_ = nullptr;
  /// A function that turned out to have effects maps to null.
  std::map<const clang::FunctionDecl*, ir::FunctionRef> functions_;
  std::map<const clang::Decl*, Operand> constants_;
  std::map<const clang::StringLiteral*, ir::ExprRef> strings_;
  /// Objects that hold their own addresses, and have yet to become a variable, with where they were made.
  std::map<const ir::Variable*, SourceLocation> immovable_;
  SortStack sort_stack_;
  ExitAdvice exit_advice_;
  std::size_t stand_ins_ = 0;
  bool asserts_ = false;
};

}  // namespace weft::compiler
