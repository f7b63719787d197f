# The benchmark. It runs dsp-opt itself and loads what that builds, so a new case needs no rule here.
find_package(PkgConfig REQUIRED)
pkg_check_modules(BENCH_LIBRARIES REQUIRED IMPORTED_TARGET fftw3f sndfile volk)
find_library(LIQUID_LIBRARY liquid REQUIRED)

# The peers get their best: the host's instructions, vector maths, and the same freedom to
# reassociate and contract that our own code has.
add_library(dsp-bench-peers OBJECT peers/fir_libraries.c peers/fma_peak.c peers/plain_filters.c
                                   peers/plain_spectra.c)
target_compile_options(
  dsp-bench-peers PRIVATE -O3 -march=native -ffp-contract=fast -fassociative-math -fno-signed-zeros
                          -fno-trapping-math -fno-math-errno)
if(CMAKE_C_COMPILER_ID STREQUAL "Clang" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  target_compile_options(dsp-bench-peers PRIVATE -fveclib=libmvec)
endif()
target_link_libraries(dsp-bench-peers PUBLIC PkgConfig::BENCH_LIBRARIES ${LIQUID_LIBRARY} m)

add_executable(
  dsp-bench
  compiled.c
  contender.c
  main.c
  process.c
  race.c
  report.c
  scope.c
  workloads.c
  sections/applications.c
  sections/command.c
  sections/fir.c
  sections/theorems.c)
target_compile_definitions(
  dsp-bench PRIVATE BENCH_COMPILER="$<TARGET_FILE:dsp-opt>" BENCH_SOURCE_ROOT="${PROJECT_SOURCE_DIR}"
                    BENCH_SCRATCH="${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(dsp-bench PRIVATE dsp-bench-peers ${CMAKE_DL_LIBS})
set_target_properties(dsp-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_dependencies(dsp-bench dsp-opt)
