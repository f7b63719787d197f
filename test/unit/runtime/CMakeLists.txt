# Tests of the runtime alone, on hand-made programs.
find_package(PkgConfig REQUIRED)
pkg_check_modules(RUNTIME_TEST_CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_library(runtime_test_fixture STATIC fixture.c)
target_link_libraries(runtime_test_fixture PUBLIC dsp_runtime PkgConfig::RUNTIME_TEST_CMOCKA)

foreach(topic arguments fft files heap outputs)
  add_executable(runtime_${topic}_test ${topic}_test.c)
  target_link_libraries(runtime_${topic}_test PRIVATE runtime_test_fixture)
  add_test(NAME runtime_${topic} COMMAND runtime_${topic}_test)
endforeach()
