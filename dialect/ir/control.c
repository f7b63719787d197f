// Building control flow.
#include "dialect/ir/control.h"

#include "dialect/glue/shims.h"
#include "dialect/ir/affine.h"

#include <mlir-c/Dialect/Func.h>
#include <mlir-c/Dialect/LLVM.h>
#include <stdio.h>

void ir_yield(Builder *b, Values values) {
  bool is_affine = op_kind(mlirBlockGetParentOperation(b->block)) == OP_AFFINE_FOR;
  build_effect(b, is_affine ? OP_AFFINE_YIELD : OP_SCF_YIELD, values, NO_ATTRIBUTES);
}

void ir_condition(Builder *b, MlirValue condition, Values values) {
  MlirValue *operands = NULL;
  arrput(operands, condition);
  append_values(&operands, values);
  build_effect(b, OP_CONDITION, values_of(operands), NO_ATTRIBUTES);
  arrfree(operands);
}

MlirOperation ir_if(Builder *b, MlirValue condition, MlirBlock then_block, MlirBlock else_block) {
  MlirValue *examples = operands_of(mlirBlockGetTerminator(then_block));
  MlirOperation op = build_like(b,
                                (OpSpec){.kind = OP_IF,
                                         .operands = VALUES(condition),
                                         .bodies = {then_block, else_block},
                                         .empty_regions = !else_block.ptr},
                                values_of(examples));
  arrfree(examples);
  return op;
}

MlirOperation ir_for(Builder *b, Values bounds_and_step, Values carried, MlirBlock body) {
  MlirValue *operands = NULL;
  append_values(&operands, bounds_and_step);
  append_values(&operands, carried);
  MlirOperation op = build_like(
      b, (OpSpec){.kind = OP_FOR, .operands = values_of(operands), .bodies = {body}}, carried);
  arrfree(operands);
  return op;
}

MlirOperation ir_while(Builder *b, Values carried, MlirBlock test, MlirBlock body) {
  MlirValue *passed = operands_of(mlirBlockGetTerminator(test));
  MlirOperation op =
      build_like(b, (OpSpec){.kind = OP_WHILE, .operands = carried, .bodies = {test, body}},
                 (Values){passed + 1, arrlen(passed) - 1});
  arrfree(passed);
  return op;
}

static MlirBlock loop_body(Builder *b, MlirValue from, Values carried) {
  MlirBlock body = block_like(b, VALUES(from));
  for (intptr_t i = 0; i < carried.count; i++)
    block_add(b, body, type_of(carried.at[i]));
  return body;
}

static Loop enter_loop(Builder *b, MlirOperation op) {
  MlirBlock body = body_of(op, 0);
  return (Loop){op, argument(body, 0), builder_enter(b, body)};
}

Loop loop_begin_stepping(Builder *b, MlirValue from, MlirValue to, MlirValue step, Values carried) {
  return enter_loop(b, ir_for(b, VALUES(from, to, step), carried, loop_body(b, from, carried)));
}

Loop loop_begin(Builder *b, MlirValue from, MlirValue to, int64_t step, Values carried) {
  MlirValue *operands = NULL;
  MlirAttribute lower = affine_map_of(from, &operands);
  int32_t lower_count = (int32_t)arrlen(operands);
  MlirAttribute upper = affine_map_of(to, &operands);
  int32_t segments[] = {lower_count, (int32_t)arrlen(operands) - lower_count,
                        (int32_t)carried.count};
  append_values(&operands, carried);

  Loop loop;
  if (lower.ptr && upper.ptr) {
    OpSpec spec = {.kind = OP_AFFINE_FOR,
                   .operands = values_of(operands),
                   .attributes = ATTRIBUTES({"lowerBoundMap", lower}, {"upperBoundMap", upper},
                                            {"step", mlirIntegerAttrGet(type_of(from), step)},
                                            operand_segments(b, 3, segments)),
                   .bodies = {loop_body(b, from, carried)}};
    loop = enter_loop(b, build_like(b, spec, carried));
  } else {
    loop = loop_begin_stepping(b, from, to, ir_index(b, step), carried);
  }
  arrfree(operands);
  return loop;
}

Loop loop_over(Builder *b, MlirValue count) {
  return loop_begin(b, ir_index(b, 0), count, 1, NO_VALUES);
}

MlirValue loop_carried(const Loop *loop, intptr_t index) {
  return argument(body_of(loop->op, 0), index + 1);
}

MlirOperation loop_end(Builder *b, const Loop *loop, Values next) {
  ir_yield(b, next);
  *b = loop->outside;
  return loop->op;
}

Carried carried_at(MlirOperation loop, intptr_t index) {
  bool is_for = op_kind(loop) == OP_FOR;
  return (Carried){argument(body_of(loop, 0), index + (is_for ? FOR_COUNTERS : 0)),
                   operand(loop, index + (is_for ? FOR_BOUNDS : 0)),
                   yielded(body_of(loop, is_for ? 0 : 1), index)};
}

void append_passed_on(MlirValue **stb_array, MlirOperation user, intptr_t index) {
  MlirOperation parent = mlirOperationGetParentOperation(user);
  OpKind kind = op_kind(user);
  MlirOperation carrier = kind == OP_SCF_YIELD ? parent : user;
  if (kind == OP_BUFFER_CAST || kind == OP_SELECT) {
    arrput(*stb_array, result(user, 0));
  } else if (kind == OP_CONDITION) {
    append_values(stb_array,
                  VALUES(result(parent, index - 1), argument(body_of(parent, 1), index - 1)));
  } else if (op_kind(carrier) == OP_WHILE) {
    arrput(*stb_array, argument(body_of(carrier, 0), index));
  } else if (op_kind(carrier) == OP_FOR) {
    index -= kind == OP_FOR ? FOR_BOUNDS : 0;
    append_values(stb_array, VALUES(result(carrier, index),
                                    argument(body_of(carrier, 0), index + FOR_COUNTERS)));
  } else if (op_kind(carrier) == OP_IF) {
    arrput(*stb_array, result(carrier, index));
  }
}

void loop_mark_parallel(const Loop *loop, int64_t cycles) {
  set_parallel_mark(loop->op, integer_attribute(loop->outside.context, cycles));
}

MlirAttribute parallel_mark(MlirOperation loop) {
  return attribute_of(loop, "dsp.parallel");
}

void set_parallel_mark(MlirOperation loop, MlirAttribute mark) {
  set_attribute(loop, "dsp.parallel", mark);
}

MlirBlock loop_body_of(MlirOperation loop) {
  return body_of(loop, op_kind(loop) == OP_WHILE);
}

typedef struct {
  char text[sizeof "dsp.width" + 20];
} WidthName;

static WidthName width_name(MlirValue argument) {
  WidthName name;
  (void)snprintf(name.text, sizeof name.text, "dsp.width%ld",
                 (long)mlirBlockArgumentGetArgNumber(argument));
  return name;
}

void record_width(MlirValue argument, int width) {
  MlirOperation loop = mlirBlockGetParentOperation(defining_block(argument));
  set_attribute(loop, width_name(argument).text,
                integer_attribute(mlirOperationGetContext(loop), width));
}

int recorded_width(MlirValue integer) {
  int full = bits_of(element_of(integer));
  MlirOperation loop = mlirBlockGetParentOperation(defining_block(integer));
  if (defining_op(integer).ptr || !mlirBlockEqual(defining_block(integer), loop_body_of(loop)))
    return full;
  int64_t width = integer_or(attribute_of(loop, width_name(integer).text), full);
  return width >= 0 && width < full ? (int)width : full;
}

MlirAttribute loop_hint(MlirOperation loop) {
  return attribute_of(loop, "loop_annotation");
}

void set_loop_hint(MlirOperation loop, MlirAttribute hint) {
  set_attribute(loop, "loop_annotation", hint);
}

void loop_keep_rolled(const Loop *loop) {
  set_loop_hint(loop->op, shim_keep_rolled(loop->outside.context));
}

Branch branch_begin(Builder *b, MlirValue condition) {
  return (Branch){.condition = condition, .outside = builder_enter(b, block_like(b, NO_VALUES))};
}

void branch_else(Builder *b, Branch *branch, Values then_results) {
  ir_yield(b, then_results);
  branch->then_block = b->block;
  builder_enter(b, block_like(b, NO_VALUES));
}

MlirOperation branch_end(Builder *b, Branch *branch, Values else_results) {
  ir_yield(b, else_results);
  MlirBlock last = b->block;
  *b = branch->outside;
  return branch->then_block.ptr ? ir_if(b, branch->condition, branch->then_block, last)
                                : ir_if(b, branch->condition, last, (MlirBlock){0});
}

While while_begin(Builder *b, Values carried) {
  While loop = {.test = block_like(b, carried)};
  append_values(&loop.initial, carried);
  loop.outside = builder_enter(b, loop.test);
  return loop;
}

void while_do(Builder *b, While *loop, MlirValue condition) {
  MlirValue *passed = arguments_of(loop->test);
  ir_condition(b, condition, values_of(passed));
  builder_enter(b, block_like(b, values_of(passed)));
  arrfree(passed);
}

MlirOperation while_end(Builder *b, While *loop, Values next) {
  ir_yield(b, next);
  MlirBlock body = b->block;
  *b = loop->outside;
  MlirOperation op = ir_while(b, values_of(loop->initial), loop->test, body);
  arrfree(loop->initial);
  return op;
}

void ir_return(Builder *b, Values values) {
  build_effect(b, OP_RETURN, values, NO_ATTRIBUTES);
}

static MlirAttribute function_type(MlirContext context, Values arguments, const MlirType *results,
                                   intptr_t count) {
  MlirType *inputs = types_of(arguments);
  MlirType type = mlirFunctionTypeGet(context, arguments.count, inputs, count, results);
  arrfree(inputs);
  return mlirTypeAttrGet(type);
}

void function_update_type(MlirOperation function) {
  MlirBlock entry = body_of(function, 0);
  MlirValue *arguments = arguments_of(entry);
  MlirValue *returned = NULL;
  for (MlirBlock block = entry; block.ptr && !returned; block = mlirBlockGetNextInRegion(block)) {
    MlirOperation last = mlirBlockGetTerminator(block);
    if (op_kind(last) == OP_RETURN)
      returned = operands_of(last);
  }
  MlirType *results = types_of(values_of(returned));
  set_attribute(function, "function_type",
                function_type(mlirOperationGetContext(function), values_of(arguments), results,
                              arrlen(results)));
  arrfree(arguments);
  arrfree(returned);
  arrfree(results);
}

MlirOperation ir_function(Builder *b, const char *name, MlirBlock body) {
  MlirOperation function = build_op(b, (OpSpec){.kind = OP_FUNC, .bodies = {body}});
  function_rename(function, name);
  function_update_type(function);
  return function;
}

void function_assume_no_overlap(MlirOperation function, intptr_t index) {
  mlirFuncSetArgAttr(function, index, string_ref("llvm.noalias"),
                     flag_attribute(mlirOperationGetContext(function), true));
}

void function_make_internal(MlirOperation function) {
  set_attribute(function, "llvm.linkage",
                mlirLLVMLinkageAttrGet(mlirOperationGetContext(function), MlirLLVMLinkageInternal));
}

const char *function_name(MlirOperation function) {
  return string_or(attribute_of(function, "sym_name"), "");
}

void function_rename(MlirOperation function, const char *name) {
  set_attribute(function, "sym_name", string_attribute(mlirOperationGetContext(function), name));
}

MlirOperation *functions_of(MlirOperation module) {
  MlirOperation *functions = NULL;
  FOR_EACH_OP (op, body_of(module, 0))
    if (op_kind(op) == OP_FUNC && body_of(op, 0).ptr)
      arrput(functions, op);
  return functions;
}

static void declare(Builder *b, const char *name, MlirAttribute type) {
  MlirOperation module = mlirBlockGetParentOperation(b->block);
  while (op_kind(module) != OP_MODULE)
    module = mlirOperationGetParentOperation(module);
  MlirAttribute symbol = string_attribute(b->context, name);
  FOR_EACH_OP (op, body_of(module, 0))
    if (mlirAttributeEqual(attribute_of(op, "sym_name"), symbol))
      return;
  Builder top = builder_at_end(body_of(module, 0), b->location);
  build_op(&top, (OpSpec){.kind = OP_FUNC,
                          .attributes = ATTRIBUTES(
                              {"sym_name", symbol}, {"function_type", type},
                              {"sym_visibility", string_attribute(b->context, "private")}),
                          .empty_regions = 1});
}

const char *called_function(MlirOperation call) {
  return mlirFlatSymbolRefAttrGetValue(attribute_of(call, "callee")).data;
}

MlirValue ir_call_external(Builder *b, const char *name, MlirType type, Values arguments) {
  intptr_t count = type.ptr ? 1 : 0;
  declare(b, name, function_type(b->context, arguments, &type, count));
  MlirAttribute callee = mlirFlatSymbolRefAttrGet(b->context, string_ref(name));
  MlirOperation call = build_op(b, (OpSpec){.kind = OP_FUNC_CALL,
                                            .operands = arguments,
                                            .results = &type,
                                            .result_count = count,
                                            .attributes = ATTRIBUTES({"callee", callee})});
  return count ? result(call, 0) : NO_VALUE;
}
