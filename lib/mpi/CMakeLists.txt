# The runtime's part for `build --mpi`. Only those executables link it, or MPI.
find_package(MPI COMPONENTS C)
if(NOT MPI_C_FOUND)
  return()
endif()

add_library(dsp_mpi STATIC gather.c main.c rank.c relay.c)
target_link_libraries(dsp_mpi PUBLIC dsp_runtime MPI::MPI_C)
add_dependencies(dspopt dsp_mpi)

list(JOIN MPI_C_LIBRARIES "\",\"" libraries)
set_property(SOURCE ../backend/link.c TARGET_DIRECTORY dspopt
             PROPERTY COMPILE_DEFINITIONS DSP_MPI_LIBRARIES="${libraries}")
