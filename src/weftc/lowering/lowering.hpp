// Lowers one kernel from Clang's AST to the IR. Each group of methods has a file of its own.
//
// A function of values alone stays a function. Any other is inlined, because WGSL cannot pass a field, an element or a
// binding by reference (wgpu#4540).
#pragma once

#include "weftc/checks.hpp"
#include "weftc/lowering/emitter.hpp"
#include "weftc/types.hpp"

namespace weft::compiler {

/// The name that WEFT_BUILTIN gave a function, or an empty one.
std::string_view builtin_name(const clang::FunctionDecl& function);

/// The name of a function of the standard library, or an empty one.
std::string_view std_function_name(const clang::FunctionDecl& function);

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
        emitter_(trace_) {}

  // kernel.cpp
  void kernel(const clang::FunctionDecl& function);

  const ExitAdvice& exit_advice() const { return exit_advice_; }

 private:
  /// One call of a function, while its body is lowered.
  struct Frame {
    const clang::FunctionDecl* function = nullptr;
    std::map<const clang::Decl*, Operand> locals{};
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
    bool unroll = false;
  };
  bool loop_statement(const clang::Stmt& stmt, bool unroll);
  void range_for(const clang::CXXForRangeStmt& stmt, bool unroll);
  void add_loop(const LoopParts& parts);

  // expressions.cpp
  Operand lower(const clang::Expr* expr);
  Operand lower_node(const clang::Expr& expr);
  ir::ExprRef value(const clang::Expr* expr);
  Operand initial(const clang::Expr* expr, QualType type);
  Operand named(const clang::ValueDecl& decl);
  Operand member_of(const Operand& whole, const clang::CXXRecordDecl& record, std::size_t member);
  Operand element(const clang::Expr* whole, const clang::Expr* position);
  Operand conversion(const clang::CastExpr& cast);
  Operand numeric_conversion(const clang::CastExpr& cast);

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
  Operand short_circuit(const clang::BinaryOperator& expr);
  Operand conditional(const clang::ConditionalOperator& expr, bool as_value);
  ir::ExprRef arithmetic(ir::Op op, const ir::ExprRef& left, const ir::ExprRef& right);
  ir::ExprRef all_equal(const ir::ExprRef& left, const ir::ExprRef& right);
  void check_precision(const clang::BinaryOperator& expr, QualType computed);
  void check_not_wide(QualType type);

  // constants.cpp
  std::optional<Operand> constant(const clang::Expr& expr);
  std::optional<Operand> constant_object(const clang::ValueDecl& decl);
  Operand from_constant(const clang::APValue& known, QualType type);
  void add_words(const clang::APValue& known, QualType type, std::vector<u32>& words);
  ir::ExprRef value_as(const clang::Expr* expr, ir::TypeRef scalar);

  // objects.cpp
  Operand construct(const clang::CXXConstructExpr& expr);
  Operand construct_one(const clang::CXXConstructExpr& expr, QualType type);
  Operand aggregate(QualType type, llvm::ArrayRef<const clang::Expr*> inits, const clang::Expr* filler);
  ir::ExprRef array_value(ir::TypeRef type, std::vector<ir::ExprRef> first, const std::function<ir::ExprRef()>& filler);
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
  Operand binding_method(std::string_view name, const CallSite& site);
  ir::ExprRef builtin_constructor(const CallSite& site);
  ir::ExprRef builtin_operator(const CallSite& site, const std::vector<ir::ExprRef>& values);
  Operand atomic(ir::Op op, const CallSite& site);
  Operand message(std::string_view name, const CallSite& site);
  ir::ExprRef exchange_lanes(ir::Op op, const ir::ExprRef& value, std::span<const ir::ExprRef> rest);
  std::vector<ir::ExprRef> values(const CallSite& site, std::size_t first = 0);

  // standard_library.cpp
  std::optional<Operand> standard_call(const CallSite& site);
  std::optional<Operand> swap_arrays(const CallSite& site);
  std::optional<Operand> array_method(const CallSite& site);
  ir::ExprRef min_or_max(const CallSite& site);
  ir::ExprRef bit_cast(const CallSite& site);
  void add_implementation(ir::Op op);
  const clang::DeclContext* device_forms() const;
  const clang::FunctionDecl* device_form(const clang::FunctionDecl& function) const;

  clang::ASTContext& context_;
  ir::Module& module_;
  Trace trace_;
  Types types_;
  Emitter emitter_;
  Frame* frame_ = nullptr;
  /// A function that turned out to have effects maps to null.
  std::map<const clang::FunctionDecl*, ir::FunctionRef> functions_;
  std::map<const clang::Decl*, Operand> constants_;
  ExitAdvice exit_advice_;
};

}  // namespace weft::compiler
