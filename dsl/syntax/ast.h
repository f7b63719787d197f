// The syntax tree. It lives in the compilation's arena; resolve.c fills in the fields that say so.
#ifndef DSP_SYNTAX_AST_H
#define DSP_SYNTAX_AST_H

#include "dsl/syntax/lexer.h"

#include <stdio.h>

typedef struct Expr Expr;
typedef struct Stmt Stmt;

// A name that is not a local variable has no slot.
enum { NO_SLOT = -1 };

// Some of a function's local variables.
typedef struct {
  int *at;
  int count;
} Slots;

bool has_slot(Slots slots, int slot);

typedef struct {
  Stmt **statements;
  int count;
} Block;

typedef enum {
  EXPR_LITERAL, // token
  EXPR_NAME,    // token
  EXPR_ARRAY,   // [items]
  EXPR_TUPLE,   // items, with commas between
  EXPR_UNARY,   // token items[0]
  EXPR_BINARY,  // items[0] token items[1]
  EXPR_CALL,    // token(items), some of which have labels
  EXPR_INDEX,   // items[0][items[1], ...]
  EXPR_SLICE,   // items[0]:items[1]:items[2], any of which may be NULL
  EXPR_FIELD,   // items[0].token
  EXPR_LAMBDA,  // |items| and then the last item
  EXPR_LIBRARY, // the library's function that the token names, of the items
  EXPR_TAKE,    // take, or takes items[0]
  EXPR_PIPE,    // items[0] token items[1]
  EXPR_STAGE,   // body, as a stream without a name
  // Made by classic.c:
  EXPR_EFFECT,  // items[0], after the effect
  EXPR_INVALID, // reported already
} ExprKind;

struct Expr {
  ExprKind kind;
  Token token;
  Expr **items;
  int count;
  int height;
  Token label;        // of an argument that is passed by name; otherwise it has no text
  bool parenthesized; // which ends a chain of comparisons
  bool is_lent;       // an argument after `ref`; once resolved, any for a `ref` parameter
  Block body;
  const struct Value *pinned; // in a copy that instantiation makes: its value, evaluated already
  // Resolved:
  Slots assigned;     // the variables from outside it that it changes
  bool wants_numbers; // so a string stands for its bits
  Stmt *effect;
  int slot;
  const char *nearest_local; // to a name that has no slot
};

// Whether a resolved expression, which may be NULL, mentions a local variable.
bool names_locals(const Expr *expr);
// The variable of which `target` is an element, a slice or a field, or else `target` itself.
const Expr *root_of(const Expr *target);

// `f32`, `f32[n, 3]` or a struct's name. A NULL length is left to run time.
typedef struct {
  Token name;
  Expr **lengths;
  int rank;
} TypeExpr;

// A parameter, or a field of a struct.
typedef struct {
  Token name;
  TypeExpr *type; // may be NULL
  Expr *fallback; // the default; may be NULL
  bool is_ref;
} Parameter;

typedef enum { UNANNOTATED, ANNOTATED_TABLE, ANNOTATED_NO_TABLE } Annotation;

typedef enum {
  STMT_DECLARE, // token target: type = value, where the token is `let` or `var`
  STMT_ASSIGN,  // target token value, where the token is `=`, `+=`, ...
  STMT_EXPR,    // value
  STMT_IF,      // if value body else otherwise
  STMT_FOR,     // for target in value..limit body
  STMT_WHILE,   // while value body
  STMT_JUMP,    // token value, where the token is `break`, `continue` or `return`
  STMT_EMIT,    // token value, where the token is `emit` or `emits`
  STMT_REPEAT,  // repeat body finally otherwise
  // Of an actor or a graph:
  STMT_PORT, // token target[limit]: type rate value, where the token is `in` or `out`
  STMT_SETS, // sets target in value..limit every period
  STMT_TIME, // time value
  STMT_FIRE, // fire body, in which target is `phase`
} StmtKind;

struct Stmt {
  StmtKind kind;
  Token token;
  Expr *target, *value, *limit, *period;
  TypeExpr *type;
  Block body, otherwise;
  Annotation annotation;
  // Resolved, of a loop or a firing:
  Slots assigned; // the variables from outside it that its body changes
  bool breaks, returns;
};

typedef struct {
  const char *name;
  bool is_var;
  bool is_assigned; // after its declaration
} Local;

typedef enum {
  DECL_FUNCTION,
  DECL_STREAM,
  DECL_EXTERN,
  DECL_STRUCT,
  DECL_CONSTANT,
  DECL_IMPORT,
  DECL_ACTOR,
  DECL_GRAPH
} DeclKind;

typedef struct {
  DeclKind kind;
  Token name;            // of an import, the path
  Parameter *parameters; // or fields
  int parameter_count;
  TypeExpr *type; // of a constant or a function's result; may be NULL
  Expr *value;    // of a constant
  Block body;
  Annotation annotation;
  // Of a stream; each may be NULL.
  TypeExpr *input, *output;
  Expr *bound_per_item, *bound_extra;
  const char *operation; // of an actor
  // Resolved. Parameters take the first slots.
  Local *locals;
  int local_count;
  bool is_resolved;
} Decl;

// The parameter of `callee` that an argument of `call` is for; NULL if there is none.
const Parameter *parameter_for(const Decl *callee, const Expr *call, int argument);

void print_decl(FILE *out, const Decl *decl);

#endif
