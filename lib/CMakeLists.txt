add_subdirectory(runtime)

# The passes, which the plugin shares with the compiler.
file(GLOB sources CONFIGURE_DEPENDS eval/*.c transform/*.c lower/*.c kernels/*.c fft/*.c
     ranges/*.c tuning/*.c interface/*.c stream/*.c causal/*.c tables/*.c flow/*.c
     synthesis/*.c narrow/*.c patterns/*.c
     placement/*.c)
add_library(dsp_passes STATIC passes.c backend/target.c ${sources})
find_package(PkgConfig REQUIRED)
pkg_check_modules(DSP_FORMATS REQUIRED IMPORTED_TARGET GLOBAL jansson libxml-2.0)
target_link_libraries(dsp_passes PUBLIC dsp_dialect PkgConfig::DSP_FORMATS)

file(GLOB sources CONFIGURE_DEPENDS api/*.c backend/*.c soc/*.c)
list(FILTER sources EXCLUDE REGEX backend/target.c$)
add_library(dspopt STATIC ${sources})
target_link_libraries(dspopt PUBLIC dsp_passes dsp_dsl dsp_runtime)
target_compile_definitions(dspopt PRIVATE DSP_VERSION="${PROJECT_VERSION}"
                                          DSP_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")
set_target_properties(dsp_passes dspopt PROPERTIES C_VISIBILITY_PRESET hidden)

add_subdirectory(mpi)

# What a user's object needs of the runtime is linked into it as bitcode.
function(dsp_embed_bitcode symbol)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PARTS;FLAGS")
  foreach(part ${arg_PARTS})
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${part}.bc)
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${LLVM_TOOLS_BINARY_DIR}/clang -std=c17 ${arg_FLAGS} -emit-llvm
              -I${PROJECT_SOURCE_DIR} -c ${CMAKE_CURRENT_SOURCE_DIR}/runtime/${part}.c -o ${output}
              -MD -MF ${output}.d
      DEPENDS runtime/${part}.c
      DEPFILE ${output}.d)
    list(APPEND bitcode ${output})
  endforeach()
  dsp_embed(dspopt ${symbol} ${bitcode})
endfunction()
dsp_embed_bitcode(dsp_support_bitcode PARTS fft pipeline print threads FLAGS -D_GNU_SOURCE -O2 -fPIC)
dsp_embed_bitcode(dsp_thumb_bitcode PARTS arithmetic
                  FLAGS --target=thumbv7em-none-eabihf -ffreestanding -Os)

# The same as a shared library, which shows only what include/ declares.
add_library(dspopt_shared SHARED $<TARGET_OBJECTS:dspopt>)
target_link_libraries(dspopt_shared PRIVATE dspopt)
target_include_directories(dspopt_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
# MLIR keeps pointers to our passes, so the library must stay even after dlclose.
target_link_options(dspopt_shared PRIVATE LINKER:--version-script=${exports}
                                          LINKER:--undefined-glob=dsp_job_* LINKER:-z,nodelete)
set_target_properties(dspopt_shared PROPERTIES OUTPUT_NAME dspopt VERSION ${PROJECT_VERSION}
                                               SOVERSION 0 LINK_DEPENDS ${exports})

# The Python module finds the library two folders up, here as under an install prefix.
configure_file(${PROJECT_SOURCE_DIR}/python/dspopt.py
               ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/python3/dist-packages/dspopt.py COPYONLY)
