# What `cmake --install` writes. The tree holds no path of its own prefix, so it can be moved; its
# parts find each other by this layout, which is therefore fixed.
include(CMakePackageConfigHelpers)

set(templates ${CMAKE_CURRENT_LIST_DIR}/package)
set(staged ${PROJECT_BINARY_DIR}/package)
set(cmake_files lib/cmake/dsp-opt)
set(manual share/doc/dsp-opt)

# libMLIR lies outside the loader's own folders.
set_target_properties(dsp-opt dspopt_shared DspPlugin PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
set_target_properties(dsp-opt PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
set_target_properties(dspopt_shared PROPERTIES EXPORT_NAME dspopt)

install(TARGETS dsp-opt EXPORT tool DESTINATION bin)
install(TARGETS dspopt_shared EXPORT library DESTINATION lib INCLUDES DESTINATION include)
install(TARGETS DspPlugin dsp_runtime DESTINATION lib)
if(TARGET dsp_mpi)
  install(TARGETS dsp_mpi DESTINATION lib)
endif()
install(DIRECTORY include/ DESTINATION include)
install(FILES python/dspopt.py DESTINATION lib/python3/dist-packages)
install(FILES README.md LICENSE DESTINATION ${manual})
install(DIRECTORY docs examples DESTINATION ${manual} REGEX "/examples/[^/]+/build[^/]*$" EXCLUDE)

configure_file(${templates}/dspopt.pc.in ${staged}/dspopt.pc @ONLY)
install(FILES ${staged}/dspopt.pc DESTINATION lib/pkgconfig)

# A project for firmware has other pointers than the compiler that it runs.
write_basic_package_version_file(${staged}/dsp-opt-config-version.cmake
                                 COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES ${templates}/dsp-opt-config.cmake ${templates}/DspAddLibrary.cmake
              ${staged}/dsp-opt-config-version.cmake DESTINATION ${cmake_files})
foreach(part tool library)
  install(EXPORT ${part} NAMESPACE dsp-opt:: FILE dsp-opt-${part}.cmake DESTINATION ${cmake_files})
endforeach()

# The man page is --help, and some sections that have no place there.
find_program(DSP_HELP2MAN help2man)
if(DSP_HELP2MAN)
  add_custom_command(
    OUTPUT ${staged}/dsp-opt.1
    COMMAND ${DSP_HELP2MAN} --no-info --include=${templates}/dsp-opt.h2m
            --output=${staged}/dsp-opt.1 ./$<TARGET_FILE_NAME:dsp-opt>
    WORKING_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} # it gives the program's path to a shell
    DEPENDS dsp-opt ${templates}/dsp-opt.h2m
    VERBATIM)
  add_custom_target(dsp-man-page ALL DEPENDS ${staged}/dsp-opt.1)
  install(FILES ${staged}/dsp-opt.1 DESTINATION share/man/man1)
else()
  message(WARNING "There is no help2man, so no man page will be installed")
endif()
