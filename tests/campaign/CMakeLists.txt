opfuzz_add_unit_tests(opfuzz_harness opfuzz_kernels)
target_sources(campaign_slices_test PRIVATE ../../harness/cli/campaign/slices.c ../../harness/cli/campaign/campaign_state.c)
