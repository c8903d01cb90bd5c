# What `cmake --install` and CPack lay down. It is the same for every back end and architecture.

include(CMakePackageConfigHelpers)
write_basic_package_version_file(ck_tile-config-version.cmake COMPATIBILITY SameMinorVersion
                                 ARCH_INDEPENDENT)

install(DIRECTORY include/ DESTINATION include FILES_MATCHING PATTERN "*.hpp"
        REGEX "/include/(hip|compat)$" EXCLUDE)
# In include/hip, the emulator's stand-ins would overwrite HIP's own headers.
install(DIRECTORY include/hip DESTINATION include/ck_tile/stand_in)
# A shared prefix is no place for a folder named compat.
install(DIRECTORY include/compat DESTINATION include/ck_tile)
install(FILES cmake/ck_tile-config.cmake "${PROJECT_BINARY_DIR}/ck_tile-config-version.cmake"
              cmake/flags.cmake cmake/select_backend.cmake cmake/target.cmake
        DESTINATION share/ck_tile/cmake)
install(PROGRAMS script/detect-target script/rocm-prefix DESTINATION share/ck_tile/script)
install(FILES LICENSE DESTINATION share/doc/ck-tile-dev RENAME copyright)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_FILE_NAME "ck_tile-${PROJECT_VERSION}")
set(CPACK_PACKAGE_CONTACT "the ck_tile authors")
set(CPACK_DEBIAN_PACKAGE_NAME ck-tile-dev)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE all)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libboost-context-dev)
include(CPack)
