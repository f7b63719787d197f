# dsp_add_library(NAME FILE [STREAM] [ENTRY function] [TARGET triple] [CPU processor]
#                 [PARAMETERS name=value...] [RUNTIME name...] [OPTIONS option...] [DEPENDS file...])
#
# Makes the static library NAME of a .dsp program. What links it can include NAME.h.
cmake_policy(VERSION 3.20...3.25)

# The files among the values of parameters, without any :CHANNEL or :COLUMN.
function(_dsp_parameter_files result)
  set(files)
  foreach(parameter IN LISTS ARGN)
    string(REGEX MATCH "=(.*)" value "${parameter}")
    cmake_path(ABSOLUTE_PATH CMAKE_MATCH_1 OUTPUT_VARIABLE whole)
    string(REGEX REPLACE ":[^:/]*$" "" bare "${whole}")
    foreach(file "${whole}" "${bare}")
      if(EXISTS "${file}" AND NOT IS_DIRECTORY "${file}")
        list(APPEND files "${file}")
      endif()
    endforeach()
  endforeach()
  set(${result} "${files}" PARENT_SCOPE)
endfunction()

function(dsp_add_library name file)
  cmake_parse_arguments(PARSE_ARGV 2 arg "STREAM" "ENTRY;TARGET;CPU"
                        "PARAMETERS;RUNTIME;OPTIONS;DEPENDS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "dsp_add_library: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT arg_TARGET AND CMAKE_CROSSCOMPILING)
    set(arg_TARGET "${CMAKE_C_COMPILER_TARGET}")
    if(NOT arg_TARGET AND NOT arg_CPU)
      message(FATAL_ERROR "dsp_add_library: ${name} is cross-compiled, so it needs TARGET")
    endif()
  endif()

  set(options ${arg_PARAMETERS} ${arg_OPTIONS})
  if(arg_STREAM)
    list(APPEND options --stream)
  endif()
  foreach(keyword ENTRY TARGET CPU RUNTIME)
    string(TOLOWER ${keyword} option)
    foreach(value IN LISTS arg_${keyword})
      list(APPEND options "--${option}=${value}")
    endforeach()
  endforeach()

  cmake_path(ABSOLUTE_PATH file)
  _dsp_parameter_files(values ${arg_PARAMETERS})
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.dsp.dir")
  set(stem "${folder}/${name}")
  add_custom_command(
    OUTPUT "${stem}.o" "${stem}.h"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND dsp-opt::dsp-opt build "${file}" ${options} -o "${stem}.o" --depfile "${stem}.d"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    DEPENDS dsp-opt::dsp-opt "${file}" ${values} ${arg_DEPENDS}
    DEPFILE "${stem}.d"
    COMMENT "Building DSP object ${name}.o"
    VERBATIM)

  add_library(${name} STATIC "${stem}.o" "${stem}.h")
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
  target_include_directories(${name} INTERFACE "$<BUILD_INTERFACE:${folder}>")
  if(options MATCHES "(^|;)--threads")
    target_link_libraries(${name} INTERFACE -pthread)
  endif()
  if(options MATCHES "(^|;)--fft[=;]fftw")
    target_link_libraries(${name} INTERFACE fftw3 fftw3f)
  endif()
  target_link_libraries(${name} INTERFACE m)
endfunction()
