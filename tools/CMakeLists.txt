add_executable(dsp-opt dsp-opt/command.c dsp-opt/main.c dsp-opt/usage.c)
target_link_libraries(dsp-opt PRIVATE dspopt_shared)

add_library(DspPlugin MODULE plugin/plugin.c)
target_link_libraries(DspPlugin PRIVATE dsp_passes)
target_compile_definitions(DspPlugin PRIVATE DSP_VERSION="${PROJECT_VERSION}")
target_link_options(DspPlugin PRIVATE -Wl,-z,defs)
set_target_properties(DspPlugin PROPERTIES PREFIX "")

if(DSP_BENCH)
  add_subdirectory(bench)
endif()
