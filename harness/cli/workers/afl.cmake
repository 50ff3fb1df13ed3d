option(OPFUZZ_AFL "Build the second engine, if AFL++ is installed" ON)
find_program(OPFUZZ_AFL_CLANG NAMES afl-clang-fast)
find_program(OPFUZZ_AFL_CLANGXX NAMES afl-clang-fast++)
if(NOT OPFUZZ_AFL OR NOT OPFUZZ_AFL_CLANG OR NOT OPFUZZ_AFL_CLANGXX)
    message(STATUS "Building without AFL++")
    return()
endif()

# Unless told not to, AFL++'s compiler adds -O3 and unrolls loops, which is slow and tests other code than we ship.
set(ask_afl AFL_QUIET=1 AFL_DONT_OPTIMIZE=1)
opfuzz_add_worker(opfuzz-afl-worker
    SOURCES cli/workers/afl_worker.c
    ENVIRONMENT ${ask_afl}
    COMPILER ${OPFUZZ_AFL_CLANG}
    LINKER ${OPFUZZ_AFL_CLANGXX})

add_library(opfuzz-afl-mutator MODULE cli/workers/afl_mutator.c)
target_link_libraries(opfuzz-afl-mutator PRIVATE opfuzz_harness opfuzz_kernels)
target_link_options(opfuzz-afl-mutator PRIVATE LINKER:--exclude-libs=ALL)
set_target_properties(opfuzz-afl-mutator PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/libexec")
install(TARGETS opfuzz-afl-mutator LIBRARY DESTINATION libexec)
