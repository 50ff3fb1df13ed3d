pkg_check_modules(HARNESS_LIBRARIES REQUIRED IMPORTED_TARGET glib-2.0>=2.72 jansson libffi libxxhash)

# No sanitizers or coverage here: only the code under test is instrumented, and every program shares this one build.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/harness/cli/")
add_library(opfuzz_harness STATIC ${sources})
target_include_directories(opfuzz_harness PUBLIC "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/include")
# Elements pass through untyped buffers.
target_compile_options(opfuzz_harness PUBLIC -fno-strict-aliasing)
target_compile_definitions(opfuzz_harness PUBLIC OPFUZZ_VERSION="${PROJECT_VERSION}")
# Ubuntu 22.04 has GLib 2.72, so a call of anything newer must not compile quietly.
target_compile_definitions(opfuzz_harness PUBLIC GLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72
                                                 GLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72)
target_link_libraries(opfuzz_harness PUBLIC opfuzz_oracles PkgConfig::HARNESS_LIBRARIES ${CMAKE_DL_LIBS} m)

file(GLOB sources CONFIGURE_DEPENDS cli/*.c cli/commands/*.c cli/campaign/*.c)
add_executable(opfuzz ${sources})
target_link_libraries(opfuzz PRIVATE opfuzz_harness opfuzz_kernels)
set_target_properties(opfuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

# The build folder is laid out as an installation is, so that programs find their files in one way.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/opfuzz" "${PROJECT_BINARY_DIR}/libexec")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/include" "${PROJECT_BINARY_DIR}/include" SYMBOLIC)
foreach(folder corpora examples python templates)
    file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${PROJECT_BINARY_DIR}/share/opfuzz/${folder}" SYMBOLIC)
endforeach()

include(Instrumented.cmake)
file(GLOB programs CONFIGURE_DEPENDS cli/workers/*.cmake)
foreach(program IN LISTS programs)
    include("${program}")
endforeach()
