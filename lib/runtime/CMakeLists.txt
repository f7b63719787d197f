# What a compiled program needs at run time. It knows nothing of MLIR: built executables link it too.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(DSP_RUNTIME_DEPENDENCIES REQUIRED IMPORTED_TARGET sndfile jansson fftw3 fftw3f)

add_library(dsp_runtime STATIC
  bell.c
  check.c
  crew.c
  crossing.c
  engine.c
  executable.c
  fft.c
  file_options.c
  firing.c
  formats.c
  graph_call.c
  graph_job.c
  heap.c
  inputs.c
  job.c
  literal.c
  main.c
  measure.c
  meter.c
  outputs.c
  parameters.c
  pipeline.c
  plots.c
  print.c
  progress.c
  queue.c
  run.c
  sequential.c
  sink.c
  stream.c
  stream_state.c
  threads.c
  ../files/audio.c
  ../files/audio_pipe.c
  ../files/audio_sizes.c
  ../files/audio_types.c
  ../files/audio_writing.c
  ../files/backlog.c
  ../files/bytes.c
  ../files/columns.c
  ../files/datatype.c
  ../files/encoding.c
  ../files/extent.c
  ../files/format.c
  ../files/npy.c
  ../files/pages.c
  ../files/pcm.c
  ../files/raw.c
  ../files/reader.c
  ../files/report.c
  ../files/sigmf.c
  ../files/sigmf_writing.c
  ../files/signal.c
  ../files/signature.c
  ../files/spool.c
  ../files/staging.c
  ../files/tape.c
  ../files/tar.c
  ../files/writer.c
  ../pictures/codec.c
  ../pictures/constellation.c
  ../pictures/curves.c
  ../pictures/fourier.c
  ../pictures/gnuplot.c
  ../pictures/grid.c
  ../pictures/heat_map.c
  ../pictures/impulse.c
  ../pictures/page.c
  ../pictures/picture.c
  ../pictures/response.c
  ../pictures/spectra.c
  ../pictures/waveform.c
  ../text/cells.c
  ../text/codec.c
  ../text/dialect.c
  ../text/heading.c
  ../text/labels.c
  ../text/lines.c
  ../text/notation.c
  ../text/numbers.c
  ../text/plain_rows.c
  ../text/roles.c
  ../text/rows.c
  ../text/stamps.c
  ../text/time_column.c
  ../text/timing.c
  ../text/writing.c
)
set_target_properties(dsp_runtime PROPERTIES
  C_VISIBILITY_PRESET hidden
  POSITION_INDEPENDENT_CODE ON
  ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib"
)
target_link_libraries(dsp_runtime PUBLIC PkgConfig::DSP_RUNTIME_DEPENDENCIES Threads::Threads m)
