# The three suites, as ctest runs them: lit, cmocka, and the comparisons with numpy and scipy.
set(DSP_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python that has pytest, numpy and scipy")

add_test(NAME lit
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/lit --verbose --succinct --no-progress-bar
          --param build=${PROJECT_BINARY_DIR} --param llvm_tools=${LLVM_TOOLS_BINARY_DIR}
          --param preload=${DSP_SANITIZER_RUNTIME}
          ${CMAKE_CURRENT_SOURCE_DIR}/lit)

add_subdirectory(unit)
add_subdirectory(fuzz)

# It lies beside dsp-opt, where test/python/generator finds it.
add_executable(dsp-trial trial/evaluation.c trial/main.c)
target_link_libraries(dsp-trial PRIVATE dspopt)

# A test per file, so that ctest can run them side by side. pytest fails if it collects nothing.
set(environment
  DSP_OPT=$<TARGET_FILE:dsp-opt>
  MLIR_OPT=${LLVM_TOOLS_BINARY_DIR}/mlir-opt
  PYTHONDONTWRITEBYTECODE=1)
file(GLOB python_tests CONFIGURE_DEPENDS python/test_*.py)
foreach(file ${python_tests})
  get_filename_component(stem ${file} NAME_WE)
  string(REGEX REPLACE "^test_" "python_" name ${stem})
  add_test(NAME ${name}
    COMMAND ${DSP_PYTHON} -m pytest -q -p no:cacheprovider
            --basetemp=${CMAKE_CURRENT_BINARY_DIR}/${name} ${file})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
