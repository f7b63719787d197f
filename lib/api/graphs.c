// What compiling a graph needs beyond compiling a function.
#include "lib/api/compiler.h"

#include "dialect/flow/ops.h"
#include "lib/flow/product.h"

bool is_graph_source(const DspoptCompiler *compiler) {
  return compiler->source && !compiler->is_faulty && !compiler->is_ir &&
         !compiler->source->is_xml && starts_at_graph(&compiler->program, compiler->entry);
}

const DspSignature *dspopt_graph_parameters(DspoptCompiler *compiler) {
  if (!compiler)
    return NULL;
  if (compiler->graph_parameters || !is_graph_source(compiler) ||
      compiler->diagnostics.error_count > 0)
    return compiler->graph_parameters;
  MlirModule head = generate_module(compiler->context, &compiler->program, compiler->entry, NULL,
                                    PARAMETERS_ONLY);
  if (!head.ptr)
    return NULL;
  DspSignature signature =
      describe_signature(compiler, mlirBlockGetFirstOperation(mlirModuleGetBody(head)));
  mlirModuleDestroy(head);
  compiler->graph_parameters = arena_copy(&compiler->arena, &signature, sizeof signature);
  return compiler->graph_parameters;
}

void describe_boundary(Arena *arena, MlirOperation function, DspSignature *signature) {
  Port *ports[2] = {NULL, NULL};
  FOR_EACH_OP (op, body_of(function, 0)) {
    if (op_kind(op) != OP_INPUT && op_kind(op) != OP_OUTPUT)
      continue;
    ActorInfo info = actor_info(arena, op);
    bool is_output = info.kind == OP_OUTPUT;
    arrput(ports[is_output], info.ports[is_output ? INPUTS : OUTPUTS]->token);
    arrlast(ports[is_output]).name = info.name;
  }
  add_streamed_inputs(arena, ports[0], true, signature);
  set_streamed_results(arena, ports[1], 1, signature);
  signature->kind = DSP_GRAPH;
  arrfree(ports[0]);
  arrfree(ports[1]);
}

void describe_output_rates(Arena *arena, const CompiledGraph *compiled, DspSignature *signature) {
  const DspProduct *repetitions = compiled->analysis.repetitions;
  const DspActor *actors = compiled->runtime.actors;
  DspPort *results =
      arena_copy(arena, signature->results, (size_t)signature->result_count * sizeof(DspPort));
  for (int input = 0; input < compiled->graph.actor_count; input++) {
    for (int output = 0; output < compiled->graph.actor_count; output++) {
      if (actors[input].kind != DSP_GRAPH_INPUT || actors[input].boundary > 0 ||
          actors[output].kind != DSP_GRAPH_OUTPUT)
        continue;
      DspProduct common = product_gcd(&repetitions[input], &repetitions[output]);
      DspProduct down = product_quotient(&repetitions[input], &common);
      DspProduct up = product_quotient(&repetitions[output], &common);
      bool is_known = dsp_product_is_constant(&up) && dsp_product_is_constant(&down);
      results[actors[output].boundary].rate_scale =
          is_known ? (double)up.factor / (double)down.factor : 0;
    }
  }
  signature->results = results;
}
