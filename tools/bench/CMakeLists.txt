# The benchmark. It runs dsp-opt and Faust itself and loads what they build, so a new case needs no
# rule here.
find_package(PkgConfig REQUIRED)
pkg_check_modules(BENCH_LIBRARIES REQUIRED IMPORTED_TARGET fftw3 fftw3f fftw3l sndfile soxr volk)
find_library(LIQUID_LIBRARY liquid REQUIRED)
find_program(FAUST_PROGRAM faust REQUIRED)
# The system's Python is the one that has its scipy.
find_program(BENCH_PYTHON python3 HINTS /usr/bin REQUIRED)

# The peers get their best: the host's instructions, vector maths, and the same freedom to
# reassociate and contract that our own code has.
set(PEER_FLAGS -O3 -march=native -ffp-contract=fast -fassociative-math -fno-signed-zeros
               -fno-trapping-math -fno-math-errno)
if(CMAKE_C_COMPILER_ID STREQUAL "Clang" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  list(APPEND PEER_FLAGS -fveclib=libmvec)
endif()
list(JOIN PEER_FLAGS " " PEER_FLAGS_TEXT)

add_library(
  dsp-bench-peers OBJECT
  peers/bare_pass.c
  peers/blocks.c
  peers/byte_tables.c
  peers/designs.c
  peers/ecg.c
  peers/faust.c
  peers/fftw.c
  peers/filter_applications.c
  peers/fm_receiver.c
  peers/fma_peak.c
  peers/liquid.c
  peers/overlap_save.c
  peers/pattern_loops.c
  peers/scipy.c
  peers/soxr.c
  peers/spectral_applications.c
  peers/volk.c
  peers/volk_viterbi.c
  peers/welch.c)
target_compile_options(dsp-bench-peers PRIVATE ${PEER_FLAGS})
set_source_files_properties(peers/pattern_loops.c PROPERTIES COMPILE_OPTIONS -ffast-math)
target_compile_definitions(
  dsp-bench-peers
  PUBLIC BENCH_SCRATCH="${CMAKE_CURRENT_BINARY_DIR}" BENCH_SOURCE_ROOT="${PROJECT_SOURCE_DIR}"
         BENCH_PYTHON="${BENCH_PYTHON}"
  PRIVATE BENCH_FAUST="${FAUST_PROGRAM}"
          BENCH_PEER_COMPILER="${CMAKE_C_COMPILER}" BENCH_PEER_FLAGS="${PEER_FLAGS_TEXT}")
target_link_libraries(dsp-bench-peers PUBLIC PkgConfig::BENCH_LIBRARIES ${LIQUID_LIBRARY} m)

# The peers of the small kernels may also assume that all numbers are finite. They are a shared
# library as ours are, because a call that goes far takes longer.
find_package(Eigen3 REQUIRED NO_MODULE)
add_library(dsp-bench-kernels SHARED peers/kernel_eigen.cpp peers/kernel_loops.c)
target_compile_options(dsp-bench-kernels PRIVATE -O3 -march=native -ffast-math -DNDEBUG)
target_link_libraries(dsp-bench-kernels PRIVATE Eigen3::Eigen)

add_executable(
  dsp-bench
  compiled.c
  files.c
  frames.c
  main.c
  options.c
  process.c
  race.c
  report.c
  scope.c
  signals.c
  table.c
  workloads.c
  sections/applications.c
  sections/command.c
  sections/compilation.c
  sections/fft.c
  sections/files.c
  sections/fir.c
  sections/graphs.c
  sections/iir.c
  sections/kernels.c
  sections/lms.c
  sections/patterns.c
  sections/resample.c
  sections/scaling.c
  sections/soc.c
  sections/streams.c
  sections/text.c
  sections/theorems.c
  sections/threads.c
  sections/welch.c
  sections/wifi.c)
target_compile_definitions(dsp-bench PRIVATE BENCH_COMPILER="$<TARGET_FILE:dsp-opt>")
target_link_libraries(dsp-bench PRIVATE dsp-bench-peers dsp-bench-kernels ${CMAKE_DL_LIBS})
set_target_properties(dsp-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_dependencies(dsp-bench dsp-opt)
