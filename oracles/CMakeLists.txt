pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET GLOBAL mpfr)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(opfuzz_oracles STATIC ${sources})
target_include_directories(opfuzz_oracles PUBLIC "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(opfuzz_oracles PUBLIC PkgConfig::MPFR PkgConfig::JANSSON m)
# The screen's loops vectorise only if they need not preserve exception flags. Neither flag changes a value.
target_compile_options(opfuzz_oracles PRIVATE -O3 -fno-trapping-math -fno-math-errno)
