// The boundary between C and C++: what the MLIR and LLVM C APIs lack, and the C functions that the
// generated dialect code calls.
#ifndef DSP_GLUE_SHIMS_H
#define DSP_GLUE_SHIMS_H

#include <llvm-c/TargetMachine.h>
#include <mlir-c/Diagnostics.h>
#include <mlir-c/Pass.h>
#include <mlir-c/Rewrite.h>

#ifdef __cplusplus
extern "C" {
#endif

MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Dsp, dsp);
MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Flow, flow);
MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Stream, stream);

// Written in C.
bool dsp_verify(MlirOperation op);
bool flow_verify(MlirOperation op);
bool stream_verify(MlirOperation op);
void dsp_add_theorems(MlirRewritePatternSet patterns, MlirContext context);

// Makes a pass known by its name to every pipeline parser in the process.
void shim_register_pass(MlirPass (*create)(const void *description), const void *description);
void shim_emit(MlirLocation location, MlirDiagnosticSeverity severity, const char *message);
// Like mlirModuleCreateParse, with a file name for the locations.
MlirModule shim_parse_module(MlirContext context, const char *name, const char *text);

// Applies the patterns of convert-scf-to-cf to these operations, in this order.
void shim_lower_to_branches(MlirContext context, const MlirOperation *ops, size_t count);

// Attributes of stock dialects.
MlirAttribute shim_fast_math(MlirContext context, const char *flags);
MlirAttribute shim_combine_by_and(MlirContext context);
MlirAttribute shim_keep_rolled(MlirContext context);

// Whether the machine's processor has a feature, spelled as in "+avx2".
bool shim_has_feature(LLVMTargetMachineRef machine, const char *feature);
// Whether its architecture has a processor of this name, with all of these features.
bool shim_knows_cpu(LLVMTargetMachineRef machine, const char *cpu, const char *features);
bool shim_is_elf_or_wasm(const char *triple);
// Makes code for Arm call memcpy and memset, where it would call __aeabi_memcpy and its kin.
void shim_call_standard_names(LLVMTargetMachineRef machine);

typedef struct {
  LLVMBasicBlockRef *blocks; // of which only the first is entered from elsewhere
  size_t count;
} FunctionPart;

// Moves each range of a function's blocks to a function of its own, which is never inlined.
void shim_outline(LLVMValueRef function, const FunctionPart *ranges, size_t count);

#ifdef __cplusplus
}
#endif

#endif
