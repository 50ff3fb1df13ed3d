add_executable(tanh-loop tanh_loop.c)
target_link_libraries(tanh-loop PRIVATE m)
set_target_properties(tanh-loop PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/benchmarks")
