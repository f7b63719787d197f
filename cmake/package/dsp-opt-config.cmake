# find_package(dsp-opt) gives the command dsp-opt::dsp-opt, the library dsp-opt::dspopt, and the
# function dsp_add_library.
if(CMAKE_VERSION VERSION_LESS 3.20)
  set(dsp-opt_FOUND FALSE)
  set(dsp-opt_NOT_FOUND_MESSAGE "dsp-opt needs CMake 3.20 or later")
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/dsp-opt-tool.cmake")
if(NOT CMAKE_CROSSCOMPILING) # the library is the host's
  include("${CMAKE_CURRENT_LIST_DIR}/dsp-opt-library.cmake")
endif()
include("${CMAKE_CURRENT_LIST_DIR}/DspAddLibrary.cmake")
