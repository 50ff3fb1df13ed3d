# One process for the whole folder, so that PyTorch is loaded once.
add_test(NAME python_package
         COMMAND "${OPFUZZ_TEST_INTERPRETER}" -B -m pytest -q -rs -p no:cacheprovider "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(python_package PROPERTIES ENVIRONMENT "OPFUZZ_BUILD=${PROJECT_BINARY_DIR}")
