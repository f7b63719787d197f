// What the MLIR and LLVM C APIs lack.
#include "dialect/glue/shims.h"

#include <llvm/IR/Function.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>
#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Pass.h>
#include <mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/LLVMIR/LLVMAttrs.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>
#include <mlir/Parser/Parser.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Pass/PassRegistry.h>
#include <mlir/Rewrite/PatternApplicator.h>

using namespace mlir;

void shim_register_pass(MlirPass (*create)(const void *description), const void *description) {
  registerPass([=] { return std::unique_ptr<Pass>(unwrap(create(description))); });
}

void shim_emit(MlirLocation location, MlirDiagnosticSeverity severity, const char *message) {
  if (severity == MlirDiagnosticError)
    emitError(unwrap(location), message);
  else if (severity == MlirDiagnosticWarning)
    emitWarning(unwrap(location), message);
  else if (severity == MlirDiagnosticNote)
    unwrap(location).getContext()->getDiagEngine().emit(
        std::move(Diagnostic(unwrap(location), DiagnosticSeverity::Note) << message));
  else
    emitRemark(unwrap(location), message);
}

MlirModule shim_parse_module(MlirContext context, const char *name, const char *text) {
  return wrap(parseSourceString<ModuleOp>(text, ParserConfig(unwrap(context)), name).release());
}

void shim_lower_to_branches(MlirContext context, const MlirOperation *ops, size_t count) {
  RewritePatternSet patterns(unwrap(context));
  populateSCFToControlFlowConversionPatterns(patterns);
  FrozenRewritePatternSet frozen(std::move(patterns));
  PatternApplicator applicator(frozen);
  applicator.applyDefaultCostModel();
  PatternRewriter rewriter(unwrap(context));
  for (MlirOperation op : ArrayRef(ops, count))
    (void)applicator.matchAndRewrite(unwrap(op), rewriter);
}

MlirAttribute shim_fast_math(MlirContext context, const char *flags) {
  auto parsed = arith::symbolizeFastMathFlags(flags).value_or(arith::FastMathFlags::none);
  return wrap(Attribute(arith::FastMathFlagsAttr::get(unwrap(context), parsed)));
}

MlirAttribute shim_combine_by_and(MlirContext context) {
  return wrap(
      Attribute(vector::CombiningKindAttr::get(unwrap(context), vector::CombiningKind::AND)));
}

MlirAttribute shim_keep_rolled(MlirContext context) {
  MLIRContext *c = unwrap(context);
  BoolAttr disable = BoolAttr::get(c, true);
  auto vectorize = LLVM::LoopVectorizeAttr::get(c, disable, {}, {}, {}, {}, {}, {});
  auto interleave = LLVM::LoopInterleaveAttr::get(c, IntegerAttr::get(IntegerType::get(c, 32), 1));
  auto unroll = LLVM::LoopUnrollAttr::get(c, disable, {}, {}, {}, {}, {}, {});
  return wrap(Attribute(LLVM::LoopAnnotationAttr::get(c, {}, vectorize, interleave, unroll, {}, {},
                                                      {}, {}, {}, {}, {}, {}, {}, {}, {})));
}

static const llvm::MCSubtargetInfo &processor(LLVMTargetMachineRef machine) {
  return *reinterpret_cast<llvm::TargetMachine *>(machine)->getMCSubtargetInfo();
}

bool shim_has_feature(LLVMTargetMachineRef machine, const char *feature) {
  // Asking for a feature that the architecture does not have at all would print a warning.
  for (const llvm::SubtargetFeatureKV &known : processor(machine).getAllProcessorFeatures())
    if (StringRef(feature).drop_front() == known.Key)
      return processor(machine).checkFeatures(feature);
  return false;
}

bool shim_knows_cpu(LLVMTargetMachineRef machine, const char *cpu, const char *features) {
  if (!processor(machine).isCPUStringValid(cpu))
    return false;
  llvm::MCSubtargetInfo named = processor(machine);
  named.setDefaultFeatures(cpu, cpu, "");
  return named.checkFeatures(features);
}

bool shim_is_elf_or_wasm(const char *triple) {
  llvm::Triple parsed(llvm::Triple::normalize(triple));
  return parsed.isOSBinFormatELF() || parsed.isOSBinFormatWasm();
}

void shim_call_standard_names(LLVMTargetMachineRef machine) {
  reinterpret_cast<llvm::TargetMachine *>(machine)->Options.EABIVersion = llvm::EABI::GNU;
}

void shim_outline(LLVMValueRef function, const FunctionPart *ranges, size_t count) {
  llvm::CodeExtractorAnalysisCache cache(*llvm::unwrap<llvm::Function>(function));
  for (FunctionPart range : ArrayRef(ranges, count)) {
    llvm::CodeExtractor extractor(
        ArrayRef(reinterpret_cast<llvm::BasicBlock **>(range.blocks), range.count));
    if (llvm::Function *part = extractor.extractCodeRegion(cache))
      part->addFnAttr(llvm::Attribute::NoInline);
  }
}
