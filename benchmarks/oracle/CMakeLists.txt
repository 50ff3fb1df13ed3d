# The oracles' tests use these specimens too.
add_library(oracle_specimens STATIC specimen.c awkward.c agreement.c)
target_link_libraries(oracle_specimens PUBLIC opfuzz_oracles)
target_compile_definitions(oracle_specimens PUBLIC FORMULA_FOLDER="${PROJECT_BINARY_DIR}/share/opfuzz/formulas")
add_dependencies(oracle_specimens opfuzz-formulas)

foreach(program oracle_speed screen_agreement)
    string(REPLACE "_" "-" name ${program})
    add_executable(${name} ${program}.c)
    target_link_libraries(${name} PRIVATE oracle_specimens)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/benchmarks")
endforeach()
