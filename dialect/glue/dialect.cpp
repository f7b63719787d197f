// The generated dialects, and the hooks through which they call C.
#include "dialect/glue/shims.h"

#include <mlir/Bytecode/BytecodeOpInterface.h>
#include <mlir/CAPI/Registration.h>
#include <mlir/CAPI/Rewrite.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Complex/IR/Complex.h>
#include <mlir/Dialect/Math/IR/Math.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/Dialect/UB/IR/UBOps.h>
#include <mlir/Transforms/InliningUtils.h>

#include <DspDialect.h.inc>
#define GET_OP_CLASSES
#include <DspOps.h.inc>
#include <FlowDialect.h.inc>
#define GET_OP_CLASSES
#include <FlowOps.h.inc>
#include <StreamDialect.h.inc>
#define GET_OP_CLASSES
#include <StreamOps.h.inc>

using namespace mlir;

namespace {

LogicalResult verifyInC(Operation *op) {
  return success(dsp_verify(wrap(op)));
}

LogicalResult verifyStreamInC(Operation *op) {
  return success(stream_verify(wrap(op)));
}

LogicalResult verifyFlowInC(Operation *op) {
  return success(flow_verify(wrap(op)));
}

struct AlwaysInline : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;
  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final {
    return true;
  }
  bool isLegalToInline(Region *, Region *, bool, IRMapping &) const final {
    return true;
  }
};

} // namespace

#include <DspDialect.cpp.inc>
#define GET_OP_CLASSES
#include <DspOps.cpp.inc>
#include <FlowDialect.cpp.inc>
#define GET_OP_CLASSES
#include <FlowOps.cpp.inc>
#include <StreamDialect.cpp.inc>
#define GET_OP_CLASSES
#include <StreamOps.cpp.inc>

void flow::FlowDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include <FlowOps.cpp.inc>
      >();
}

void stream::StreamDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include <StreamOps.cpp.inc>
      >();
}

void dsp::DspDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include <DspOps.cpp.inc>
      >();
  addInterfaces<AlwaysInline>();
}

void dsp::DspDialect::getCanonicalizationPatterns(RewritePatternSet &results) const {
  dsp_add_theorems(wrap(&results), wrap(getContext()));
}

MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(Dsp, dsp, dsp::DspDialect)
MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(Flow, flow, flow::FlowDialect)
MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(Stream, stream, stream::StreamDialect)
