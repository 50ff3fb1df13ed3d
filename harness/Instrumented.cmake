# Workers hold the built-in kernels compiled for an engine. Each engine has its own compiler, whichever one builds the
# rest of the project, so these are custom commands.
find_program(OPFUZZ_CLANG NAMES clang REQUIRED)
# Plug-ins must be compiled for the workers' own sanitizer runtime, whichever clang comes first in PATH later on.
execute_process(COMMAND ${OPFUZZ_CLANG} -print-prog-name=clang OUTPUT_VARIABLE clang OUTPUT_STRIP_TRAILING_WHITESPACE)
file(REAL_PATH "${clang}" clang)
cmake_path(GET clang PARENT_PATH OPFUZZ_LLVM_FOLDER)
set(OPFUZZ_CLANGXX "${OPFUZZ_LLVM_FOLDER}/clang++")
set_property(SOURCE base/installation.c PROPERTY COMPILE_DEFINITIONS OPFUZZ_LLVM_FOLDER="${OPFUZZ_LLVM_FOLDER}")
pkg_check_modules(WORKER_LIBRARIES REQUIRED glib-2.0 jansson libffi libxxhash mpfr)
set(OPFUZZ_SANITIZERS -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
file(GLOB_RECURSE OPFUZZ_KERNEL_SOURCES CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/kernels/*.c")

list(TRANSFORM WORKER_LIBRARIES_LIBRARY_DIRS PREPEND "-Wl,-rpath," OUTPUT_VARIABLE OPFUZZ_WORKER_RPATHS)

# Links libexec/NAME from SOURCES, which get no instrumentation, and the kernels, which COMPILER compiles with the
# sanitizers and FLAGS. With no COMPILER it takes the plain kernel library. LINKER is a C++ driver, so that C++ plug-ins
# load.
# A worker has a fixed address. Where vm.mmap_rnd_bits is 32, as on Ubuntu 24.04, a position-independent one may be loaded
# where AddressSanitizer before LLVM 17 then maps its heap, and crashes as it starts.
function(opfuzz_add_worker name)
    cmake_parse_arguments(PARSE_ARGV 1 worker "" "" "SOURCES;ENVIRONMENT;COMPILER;FLAGS;LINKER;LINK_FLAGS;DEPENDS")
    set(objects "")
    if(NOT worker_COMPILER)
        set(OPFUZZ_KERNEL_SOURCES "")
        set(objects $<TARGET_FILE:opfuzz_kernels>)
    endif()
    foreach(source IN LISTS OPFUZZ_KERNEL_SOURCES)
        file(RELATIVE_PATH stem "${PROJECT_SOURCE_DIR}" "${source}")
        string(MAKE_C_IDENTIFIER "${stem}" stem)
        set(object "${CMAKE_CURRENT_BINARY_DIR}/${name}.dir/${stem}.o")
        add_custom_command(OUTPUT "${object}" DEPENDS "${source}" DEPFILE "${object}.d" VERBATIM
            COMMENT "Instrumenting ${stem} for ${name}"
            COMMAND env ${worker_ENVIRONMENT} ${CMAKE_C_COMPILER_LAUNCHER} ${worker_COMPILER}
                    -std=c11 -O2 -gline-tables-only -fPIC -fopenmp -ffp-contract=off -D_GNU_SOURCE
                    "-I${PROJECT_SOURCE_DIR}" "-I${PROJECT_SOURCE_DIR}/include"
                    ${OPFUZZ_SANITIZERS} ${worker_FLAGS} -MD -MF "${object}.d" -c "${source}" -o "${object}")
        list(APPEND objects "${object}")
    endforeach()
    file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${name}.dir")

    add_library(${name}-entry OBJECT ${worker_SOURCES} cli/workers/plain_memory.c)
    target_link_libraries(${name}-entry PRIVATE opfuzz_harness)
    set(program "${PROJECT_BINARY_DIR}/libexec/${name}")
    add_custom_command(OUTPUT "${program}" VERBATIM COMMAND_EXPAND_LISTS COMMENT "Linking ${name}"
        DEPENDS ${objects} ${name}-entry $<TARGET_OBJECTS:${name}-entry> opfuzz_harness opfuzz_oracles ${worker_DEPENDS}
        COMMAND env ${worker_ENVIRONMENT} ${worker_LINKER} ${OPFUZZ_SANITIZERS} -fopenmp -no-pie ${OPFUZZ_WORKER_RPATHS}
                $<TARGET_OBJECTS:${name}-entry> $<TARGET_FILE:opfuzz_harness> ${objects}
                $<TARGET_FILE:opfuzz_oracles> ${worker_LINK_FLAGS} ${WORKER_LIBRARIES_LDFLAGS}
                -Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset,--as-needed -o "${program}")
    add_custom_target(${name} ALL DEPENDS "${program}")
    install(PROGRAMS "${program}" DESTINATION libexec)
endfunction()
