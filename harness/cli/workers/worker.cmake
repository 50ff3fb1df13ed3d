# Where the archive lies, and whether its name holds the processor's, differs between builds of clang, which alone knows.
execute_process(COMMAND ${OPFUZZ_CLANG} -fsanitize=fuzzer "-###" -x c /dev/null ERROR_VARIABLE commands)
string(REGEX MATCH "[^\"]*/libclang_rt\\.fuzzer(-[^\"/]*)?\\.a" libfuzzer "${commands}")
string(REPLACE /libclang_rt.fuzzer /libclang_rt.fuzzer_no_main libfuzzer "${libfuzzer}")
if(NOT EXISTS "${libfuzzer}")
    message(FATAL_ERROR "clang has no libFuzzer: install libclang-rt-dev")
endif()

# The worker must know where the edge counters are, so it takes their announcements itself and passes them on.
# libFuzzer's exit handler would call it a crash when a process that the target forked exits, and write a file.
set(own_libfuzzer "${CMAKE_CURRENT_BINARY_DIR}/libfuzzer.a")
add_custom_command(OUTPUT "${own_libfuzzer}" DEPENDS "${libfuzzer}" VERBATIM
    COMMAND ${CMAKE_OBJCOPY} --redefine-sym __sanitizer_cov_8bit_counters_init=libfuzzer_counters_init
            --redefine-sym atexit=libfuzzer_atexit
            "${libfuzzer}" "${own_libfuzzer}")

# Edges only: the mutator has no use for traced comparisons, which would slow long cases five times over.
opfuzz_add_worker(opfuzz-worker
    SOURCES cli/workers/worker.c
    COMPILER ${OPFUZZ_CLANG}
    FLAGS -fsanitize-coverage=inline-8bit-counters,pc-table
    LINKER ${OPFUZZ_CLANGXX}
    LINK_FLAGS "${own_libfuzzer}"
    DEPENDS "${own_libfuzzer}")

# The same program, for source plug-ins that are built with ThreadSanitizer.
opfuzz_add_worker(opfuzz-race-worker
    SOURCES cli/workers/worker.c
    LINKER ${OPFUZZ_CLANGXX}
    LINK_FLAGS -fno-sanitize=address -fsanitize=thread "${own_libfuzzer}"
    DEPENDS "${own_libfuzzer}")
