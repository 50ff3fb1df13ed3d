add_executable(opfuzz-npu-worker cli/workers/npu_worker.c)
target_link_libraries(opfuzz-npu-worker PRIVATE opfuzz_harness)
set_target_properties(opfuzz-npu-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/libexec")
install(TARGETS opfuzz-npu-worker DESTINATION libexec)
