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

# The sanitizer must see the code under test, so this has its own copy.
add_executable(runtime_pipeline_test pipeline_test.c ${PROJECT_SOURCE_DIR}/lib/runtime/pipeline.c
                                     ${PROJECT_SOURCE_DIR}/lib/runtime/threads.c)
if(NOT DSP_SANITIZE) # ASan and TSan exclude each other
  target_compile_options(runtime_pipeline_test PRIVATE -fsanitize=thread)
  target_link_options(runtime_pipeline_test PRIVATE -fsanitize=thread)
endif()
target_link_libraries(runtime_pipeline_test PRIVATE PkgConfig::RUNTIME_TEST_CMOCKA)
add_test(NAME runtime_pipeline COMMAND runtime_pipeline_test)
