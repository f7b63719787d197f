# Tests in C, of what no program shows well from outside.
find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

function(dsp_unit_test topic library)
  add_executable(${topic}_test ${topic}_test.c)
  target_link_libraries(${topic}_test PRIVATE ${library} PkgConfig::CMOCKA)
  add_test(NAME unit_${topic} COMMAND ${topic}_test)
endfunction()

dsp_unit_test(api dspopt)
dsp_unit_test(api_calls dspopt_shared)
dsp_unit_test(api_hosting dspopt_shared)
dsp_unit_test(flow_analysis dspopt)
dsp_unit_test(interval dspopt)
dsp_unit_test(lexer dsp_dsl)
dsp_unit_test(linear dspopt)
dsp_unit_test(ops dspopt)
dsp_unit_test(promotion dspopt)
dsp_unit_test(scalar dspopt)
dsp_unit_test(synthesis dspopt)

add_subdirectory(runtime)
