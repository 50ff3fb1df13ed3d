add_library(oracle_slow_reference STATIC slow.c formulas.c)
target_link_libraries(oracle_slow_reference PUBLIC oracle_specimens)
opfuzz_add_unit_tests(oracle_slow_reference)

add_executable(formula-trial formula_trial.c)
target_link_libraries(formula-trial PRIVATE oracle_specimens)
set_target_properties(formula-trial PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
add_test(NAME oracles_formula_random
         COMMAND "${OPFUZZ_TEST_INTERPRETER}" -B "${CMAKE_CURRENT_SOURCE_DIR}/formula_random.py" $<TARGET_FILE:formula-trial>)
