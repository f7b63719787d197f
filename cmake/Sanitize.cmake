# DSP_SANITIZE builds our C under ASan and UBSan, with every finding fatal, and with the coverage
# that guides libFuzzer. It sets DSP_SANITIZER_RUNTIME, which a program that is not instrumented
# must preload before it opens one of our libraries.
option(DSP_SANITIZE "Build under ASan and UBSan, and link the fuzz targets" OFF)
if(NOT DSP_SANITIZE)
  return()
endif()

# The C++ glue is left out: it shares inline allocators with libMLIR, which is not instrumented.
# The check of function types reads the bytes before a function, which compiled programs lack.
set(flags -O1 -gline-tables-only -fno-omit-frame-pointer -UNDEBUG
          -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize=function
          -fno-sanitize-recover=all)
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${flags}>")

# One shared runtime serves the programs, the libraries and the plugin. It must be the first
# library, which it would not be after -fsanitize=fuzzer, so libFuzzer is linked as a file.
execute_process(COMMAND ${CMAKE_C_COMPILER} -print-runtime-dir
                OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE)
find_file(DSP_SANITIZER_RUNTIME NAMES libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
          libclang_rt.asan.so HINTS ${folder} REQUIRED)
find_library(DSP_LIBFUZZER NAMES clang_rt.fuzzer-${CMAKE_SYSTEM_PROCESSOR} clang_rt.fuzzer
             HINTS ${folder} REQUIRED)
add_link_options(-fsanitize=address,undefined -shared-libsan LINKER:-rpath,${folder})
