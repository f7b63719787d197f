# The Debian package that `cpack` makes of the installed tree.
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The dsp-opt maintainers <dsp-opt@localhost>"
    CACHE STRING "The Maintainer field of the package")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "${PROJECT_DESCRIPTION}")
set(CPACK_PACKAGE_DESCRIPTION
"dsp-opt runs a signal chain, written at the level of scipy, on a file or a live
stream, or builds it into a heap-free C object. This package has the command,
the C library, the Python module, the mlir-opt plugin and the manual.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/package/prerm
                                       ${CMAKE_CURRENT_LIST_DIR}/package/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

# dpkg-shlibdeps finds what the binaries load. The list adds what `dsp-opt build` runs and links.
set(llvm ${LLVM_VERSION_MAJOR})
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "clang-${llvm}, lld-${llvm}, llvm-${llvm}, libc6-dev, libsndfile1-dev, libjansson-dev, libfftw3-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3-numpy, gnuplot-nox | gnuplot")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "python3-scipy, graphviz, libopenmpi-dev, openmpi-bin, mlir-${llvm}-tools, cmake, pkg-config")

include(CPack)
