# libFuzzer targets. Every build of the tests compiles them, and a sanitized one also links them.
add_library(fuzz_support STATIC support/context.c support/signals.c support/target.c)
target_link_libraries(fuzz_support PRIVATE dsp_runtime)
add_library(fuzz_json_mutator OBJECT support/json_mutator.c)
add_library(fuzz_program_mutator OBJECT support/program_mutator.c)

# dsp_fuzz_target(NAME LIBRARY...)
function(dsp_fuzz_target name)
  add_library(fuzz_${name}_object OBJECT ${name}.c)
  target_compile_definitions(fuzz_${name}_object
                             PRIVATE DSP_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
  if(NOT DSP_SANITIZE)
    return()
  endif()
  add_executable(fuzz_${name})
  target_link_libraries(fuzz_${name} PRIVATE fuzz_${name}_object fuzz_support ${ARGN}
                                             ${DSP_LIBFUZZER} stdc++)
  add_test(NAME fuzz_${name}
    COMMAND ${DSP_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py ${PROJECT_BINARY_DIR} ${name})
endfunction()

dsp_fuzz_target(language dspopt fuzz_program_mutator)
dsp_fuzz_target(npy)
dsp_fuzz_target(platform dspopt fuzz_json_mutator)
dsp_fuzz_target(sdf3 dspopt)
dsp_fuzz_target(sigmf dsp_dialect fuzz_json_mutator)
dsp_fuzz_target(table)
dsp_fuzz_target(wav)
