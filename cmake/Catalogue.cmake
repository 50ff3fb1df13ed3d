# Traces the catalogue into share/opfuzz/formulas/NAME.json, so that `--op NAME` needs no Python when it runs.
find_package(Python 3.9 REQUIRED COMPONENTS Interpreter)
set(formulas "${PROJECT_BINARY_DIR}/share/opfuzz/formulas")
file(GLOB tracer CONFIGURE_DEPENDS python/opfuzz/*.py)
add_custom_command(OUTPUT formulas.stamp DEPENDS ${tracer} VERBATIM
    COMMAND "${CMAKE_COMMAND}" -E env "PYTHONPATH=${PROJECT_SOURCE_DIR}/python" "${Python_EXECUTABLE}" -B -m opfuzz
            trace "${PROJECT_SOURCE_DIR}/python/opfuzz/catalogue.py" --into "${formulas}"
    COMMAND "${CMAKE_COMMAND}" -E touch formulas.stamp)
add_custom_target(opfuzz-formulas DEPENDS formulas.stamp)
add_dependencies(opfuzz opfuzz-formulas)
install(DIRECTORY "${formulas}" DESTINATION share/opfuzz)
