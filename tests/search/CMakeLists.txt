opfuzz_add_unit_tests(opfuzz_harness)

# For scripts/coverage: the kernels again, counting their lines and branches.
if(CMAKE_C_COMPILER_ID MATCHES Clang)
    find_package(OpenMP REQUIRED COMPONENTS C)
    add_executable(coverage-replay EXCLUDE_FROM_ALL coverage_replay.c ../register_operators.c
                   $<TARGET_PROPERTY:opfuzz_kernel_objects,SOURCES>)
    target_compile_options(coverage-replay PRIVATE -O1 -fprofile-instr-generate -fcoverage-mapping
                                                   -fprofile-update=atomic)
    target_link_options(coverage-replay PRIVATE -fprofile-instr-generate)
    target_link_libraries(coverage-replay PRIVATE opfuzz_harness OpenMP::OpenMP_C)
    set_target_properties(coverage-replay PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
endif()
