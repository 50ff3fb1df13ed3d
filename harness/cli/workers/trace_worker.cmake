add_executable(opfuzz-trace-worker cli/workers/trace_worker.c cli/workers/trace_hooks.c)
target_link_libraries(opfuzz-trace-worker PRIVATE opfuzz_harness opfuzz_kernels)
set_target_properties(opfuzz-trace-worker PROPERTIES ENABLE_EXPORTS ON
                                                     RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/libexec")
add_dependencies(opfuzz opfuzz-trace-worker)
install(TARGETS opfuzz-trace-worker DESTINATION libexec)
