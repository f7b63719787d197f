#include "lib/backend/symbols.h"

#include <dlfcn.h>
#include <stddef.h>

// RTLD_DEFAULT covers the dependencies of the library that asks.
static LLVMErrorRef define_found(LLVMOrcDefinitionGeneratorRef generator, void *context,
                                 LLVMOrcLookupStateRef *state, LLVMOrcLookupKind kind,
                                 LLVMOrcJITDylibRef library, LLVMOrcJITDylibLookupFlags flags,
                                 LLVMOrcCLookupSet sought, size_t count) {
  (void)generator, (void)context, (void)state, (void)kind, (void)flags;
  LLVMErrorRef error = NULL;
  for (size_t i = 0; !error && i < count; i++) {
    void *address = dlsym(RTLD_DEFAULT, LLVMOrcSymbolStringPoolEntryStr(sought[i].Name));
    if (!address)
      continue;
    LLVMOrcRetainSymbolStringPoolEntry(sought[i].Name);
    LLVMOrcCSymbolMapPair symbol = {sought[i].Name,
                                    {(uintptr_t)address, {LLVMJITSymbolGenericFlagsExported, 0}}};
    error = LLVMOrcJITDylibDefine(library, LLVMOrcAbsoluteSymbols(&symbol, 1));
  }
  return error;
}

void search_own_libraries(LLVMOrcLLJITRef jit) {
  LLVMOrcJITDylibAddGenerator(LLVMOrcLLJITGetMainJITDylib(jit),
                              LLVMOrcCreateCustomCAPIDefinitionGenerator(define_found, NULL, NULL));
}
