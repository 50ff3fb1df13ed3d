pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# Makes a cmocka program and a test of each *_test.c in the calling folder, linked to the given libraries.
function(opfuzz_add_unit_tests)
    get_filename_component(area "${CMAKE_CURRENT_SOURCE_DIR}" NAME)
    file(GLOB sources CONFIGURE_DEPENDS *_test.c)
    foreach(source IN LISTS sources)
        get_filename_component(stem "${source}" NAME_WE)
        set(name ${area}_${stem})
        add_executable(${name} "${source}")
        if(opfuzz_harness IN_LIST ARGN)
            target_sources(${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests/register_operators.c")
        endif()
        target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}")
        target_compile_definitions(${name} PRIVATE SOURCE_ROOT="${PROJECT_SOURCE_DIR}")
        target_link_libraries(${name} PRIVATE ${ARGN} PkgConfig::CMOCKA m)
        set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
        add_test(NAME ${name} COMMAND ${name})
    endforeach()
endfunction()

# Debian's interpreter, for which scripts/test installs pytest, NumPy and mpmath.
set(OPFUZZ_TEST_INTERPRETER /usr/bin/python3 CACHE FILEPATH "The Python that runs the command-line tests")

file(GLOB areas CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(area IN LISTS areas)
    get_filename_component(folder "${area}" DIRECTORY)
    add_subdirectory("${folder}")
endforeach()

# Each file is a test, so that they run side by side.
file(GLOB scripts CONFIGURE_DEPENDS cli/test_*.py)
foreach(script IN LISTS scripts)
    get_filename_component(stem "${script}" NAME_WE)
    add_test(NAME cli_${stem} COMMAND "${OPFUZZ_TEST_INTERPRETER}" -B -m pytest -q -rs -p no:cacheprovider "${script}")
    set_tests_properties(cli_${stem} PROPERTIES ENVIRONMENT "OPFUZZ_BUILD=${PROJECT_BINARY_DIR}")
endforeach()
