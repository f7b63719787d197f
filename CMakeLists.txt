cmake_minimum_required(VERSION 3.25)
project(dsp-opt VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Compiler for digital signal processing")

option(DSP_WERROR "Treat warnings as errors" OFF)
option(DSP_TESTS "Build the tests" OFF)
option(DSP_BENCH "Build the benchmark" OFF)

# MLIR identifies traits by compiler-spelled type names, so the glue must be built as libMLIR was.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "The C++ glue needs clang: pass -DCMAKE_CXX_COMPILER=clang++-22")
endif()
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_package(MLIR REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
include(cmake/Embed.cmake)

include_directories(${PROJECT_SOURCE_DIR})
include_directories(SYSTEM ${MLIR_INCLUDE_DIRS})
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra $<$<BOOL:${DSP_WERROR}>:-Werror>)
add_link_options(-fuse-ld=lld)
include(cmake/Sanitize.cmake)

add_subdirectory(dialect)
add_subdirectory(dsl)
add_subdirectory(lib)
add_subdirectory(tools)
include(cmake/Install.cmake)
include(cmake/Package.cmake)

if(DSP_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
