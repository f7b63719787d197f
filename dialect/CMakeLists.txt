set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})

function(dsp_tablegen source output action)
  add_custom_command(
    OUTPUT ${generated}/${output}
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/mlir-tblgen ${action} -I${LLVM_INCLUDE_DIR}
            ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${generated}/${output}
    DEPENDS ${source})
  target_sources(dsp_dialect PRIVATE ${generated}/${output})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS */*.c */*.cpp)
add_library(dsp_dialect STATIC ${sources})
foreach(name Dsp Flow Stream)
  string(TOLOWER ${name} folder)
  dsp_tablegen(${folder}/${name}.td ${name}Dialect.h.inc -gen-dialect-decls)
  dsp_tablegen(${folder}/${name}.td ${name}Dialect.cpp.inc -gen-dialect-defs)
  dsp_tablegen(${folder}/${name}.td ${name}Ops.h.inc -gen-op-decls)
  dsp_tablegen(${folder}/${name}.td ${name}Ops.cpp.inc -gen-op-defs)
endforeach()
target_include_directories(dsp_dialect SYSTEM PRIVATE ${generated})
set_target_properties(dsp_dialect PROPERTIES C_VISIBILITY_PRESET hidden)

# The C API is not part of libMLIR.so. Naming its archives as files, rather than as targets, keeps
# their static dependencies out: a second copy of MLIR would break the plugin.
foreach(part RegisterEverything Target Conversion Transforms Affine Arith Complex ControlFlow Func
             LLVM Math MemRef SCF Tensor Vector IR)
  target_link_libraries(dsp_dialect PUBLIC $<TARGET_FILE:MLIRCAPI${part}>)
endforeach()
target_link_libraries(dsp_dialect PUBLIC MLIR LLVM m)

# stb_ds's hash shifts bytes into the sign of an int, which would stop every sanitized run.
set_source_files_properties(support/containers.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=shift)
