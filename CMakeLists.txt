cmake_minimum_required(VERSION 3.21)
project(opfuzz VERSION 0.2.0 LANGUAGES C DESCRIPTION "Fuzzing and differential testing of tensor operators")

option(OPFUZZ_BUILD_HARNESS "Build the opfuzz command beside the kernel library" ON)
option(OPFUZZ_BUILD_TESTS "Build the tests and benchmarks" OFF)
option(OPFUZZ_WERROR "Treat warnings as errors" OFF)

include(cmake/Flags.cmake)

add_subdirectory(kernels)
if(OPFUZZ_BUILD_HARNESS)
    add_subdirectory(oracles)
    add_subdirectory(harness)
    include(cmake/Catalogue.cmake)
endif()
if(OPFUZZ_BUILD_HARNESS AND OPFUZZ_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
    add_subdirectory(benchmarks)
endif()

include(cmake/Install.cmake)
include(cmake/OpfuzzPlugin.cmake)
