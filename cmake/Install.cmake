# The folders are fixed, not taken from GNUInstallDirs: programs find their files by these relative paths.
include(CMakePackageConfigHelpers)

add_library(opfuzz_headers INTERFACE)
target_include_directories(opfuzz_headers INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
                                                    "$<INSTALL_INTERFACE:include>")

# Exports a target as opfuzz::NAME, alike for find_package and FetchContent.
function(opfuzz_export target name)
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
    get_target_property(type ${target} TYPE)
    if(type STREQUAL EXECUTABLE)
        add_executable(opfuzz::${name} ALIAS ${target})
    else()
        add_library(opfuzz::${name} ALIAS ${target})
    endif()
    install(TARGETS ${target} EXPORT opfuzz-targets RUNTIME DESTINATION bin LIBRARY DESTINATION lib
            ARCHIVE DESTINATION lib)
endfunction()

# The static library needs the OpenMP runtime that it was compiled for, whichever compiler links it.
find_package(OpenMP REQUIRED COMPONENTS C)
set(private_libraries ${OpenMP_C_LIBRARIES} -lm)
set_target_properties(opfuzz_kernels PROPERTIES INTERFACE_LINK_LIBRARIES "${private_libraries}")
list(JOIN private_libraries " " private_libraries)

opfuzz_export(opfuzz_headers headers)
opfuzz_export(opfuzz_kernels_shared kernels)
opfuzz_export(opfuzz_kernels kernels_static)
install(DIRECTORY include/opfuzz include/ascendc_model DESTINATION include)
install(EXPORT opfuzz-targets NAMESPACE opfuzz:: DESTINATION lib/cmake/opfuzz)
write_basic_package_version_file(opfuzz-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/opfuzz-config.cmake cmake/OpfuzzPlugin.cmake "${PROJECT_BINARY_DIR}/opfuzz-config-version.cmake"
        DESTINATION lib/cmake/opfuzz)
configure_file(cmake/opfuzz.pc.in opfuzz.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/opfuzz.pc" DESTINATION lib/pkgconfig)

if(OPFUZZ_BUILD_HARNESS)
    opfuzz_export(opfuzz opfuzz)
    install(DIRECTORY corpora examples python templates DESTINATION share/opfuzz USE_SOURCE_PERMISSIONS
            PATTERN __pycache__ EXCLUDE)
    install(PROGRAMS scripts/slurm-array DESTINATION share/opfuzz)
    install(DIRECTORY docs DESTINATION share/doc/opfuzz)
    install(FILES README.md DESTINATION share/doc/opfuzz)
    # The README links to an example.
    file(CREATE_LINK ../../opfuzz/examples "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/examples" SYMBOLIC)
    install(FILES "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/examples" DESTINATION share/doc/opfuzz)
    add_custom_command(OUTPUT opfuzz.1 DEPENDS opfuzz COMMAND opfuzz --man > opfuzz.1)
    add_custom_target(opfuzz-manual ALL DEPENDS opfuzz.1)
    install(FILES "${PROJECT_BINARY_DIR}/opfuzz.1" DESTINATION share/man/man1)
endif()

if(PROJECT_IS_TOP_LEVEL AND OPFUZZ_BUILD_HARNESS)
    # A plug-in must be compiled by the same clang as the sanitizer runtime in the workers.
    execute_process(COMMAND ${OPFUZZ_CLANG} -dumpversion OUTPUT_VARIABLE version)
    string(REGEX MATCH "^[0-9]+" major "${version}")
    set(CPACK_GENERATOR DEB)
    set(CPACK_PACKAGE_CONTACT "opfuzz maintainers")
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SECTION devel)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${major}, libclang-rt-${major}-dev, libomp-${major}-dev, llvm-${major}, llvm, afl++")
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS python3-numpy)
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS python3-torch)
    set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
        "Drives kernels, Python models or an Ascend NPU with libFuzzer and AFL++,\nand judges every result against MPFR.")
    include(CPack)
endif()
