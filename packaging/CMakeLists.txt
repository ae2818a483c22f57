# What `cmake --install` and `cpack` give. The components are `runtime` and `trainer`.
include(CMakePackageConfigHelpers)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME runtime)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Emotional conversation for a robot, avatar or game character")
set(root ${PROJECT_SOURCE_DIR})
set(share ${CMAKE_INSTALL_DATAROOTDIR})

# The program. A library from outside the system's folders, such as another libtorch, is found where it was.
get_property(modules GLOBAL PROPERTY MIEN_MODULES)
set_target_properties(mien libmien ${modules} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS mien DESTINATION ${MIEN_BIN_DIR})
install(TARGETS ${modules} DESTINATION ${MIEN_MODULE_DIR})
install(DIRECTORY ${root}/assets ${root}/models DESTINATION ${MIEN_DATA_DIR})
install(DIRECTORY ${root}/docs ${root}/examples DESTINATION ${share}/doc/mien)
install(FILES ${root}/README.md ${root}/LICENSE DESTINATION ${share}/doc/mien)
install(FILES ${root}/NOTICE DESTINATION ${share}/doc/mien RENAME copyright)
# The pages link to these as they lie in a checkout.
set(links ${CMAKE_CURRENT_BINARY_DIR}/links)
file(MAKE_DIRECTORY ${links}/include)
string(REGEX REPLACE "[^/]+" ".." to_prefix ${share}/doc/mien)
file(CREATE_LINK copyright ${links}/NOTICE SYMBOLIC)
file(CREATE_LINK ${to_prefix}/${MIEN_DATA_DIR}/assets ${links}/assets SYMBOLIC)
file(CREATE_LINK ${to_prefix}/${MIEN_DATA_DIR}/models ${links}/models SYMBOLIC)
file(CREATE_LINK ../${to_prefix}/${MIEN_INCLUDE_DIR}/mien ${links}/include/mien SYMBOLIC)
install(DIRECTORY ${links}/ DESTINATION ${share}/doc/mien)
# The notices of the libraries that are compiled in, where the system has them.
foreach(package libcli11-dev libeigen3-dev libfast-float-dev libxxhash-dev nlohmann-json3-dev)
  install(FILES ${CMAKE_SYSROOT}/usr/share/doc/${package}/copyright DESTINATION ${share}/doc/mien/third-party
    RENAME ${package} OPTIONAL)
endforeach()

if(MIEN_TRAINER)
  set_target_properties(mien-train PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS mien-train DESTINATION ${MIEN_MODULE_DIR} COMPONENT trainer)
  install(FILES ${root}/NOTICE DESTINATION ${share}/doc/mien-train RENAME copyright COMPONENT trainer)
endif()

# The library.
install(TARGETS libmien EXPORT mien DESTINATION ${MIEN_LIB_DIR})
install(DIRECTORY ${root}/include/mien DESTINATION ${MIEN_INCLUDE_DIR})
install(EXPORT mien NAMESPACE mien:: FILE mienConfig.cmake DESTINATION ${MIEN_LIB_DIR}/cmake/mien)
write_basic_package_version_file(mienConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/mienConfigVersion.cmake DESTINATION ${MIEN_LIB_DIR}/cmake/mien)
string(REGEX REPLACE "[^/]+" ".." pkgconfig_to_prefix ${MIEN_LIB_DIR}/pkgconfig)
configure_file(mien.pc.in mien.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/mien.pc DESTINATION ${MIEN_LIB_DIR}/pkgconfig)

# Completion. Debian's zsh looks in the first folder under /usr, and in the second under /usr/local.
install(FILES mien.bash DESTINATION ${share}/bash-completion/completions RENAME mien)
install(FILES mien.zsh DESTINATION ${share}/zsh/vendor-completions RENAME _mien)
install(FILES mien.zsh DESTINATION ${share}/zsh/site-functions RENAME _mien)
install(FILES mien.fish DESTINATION ${share}/fish/vendor_completions.d)

# The program writes its own man page.
set(MIEN_HOST_PROGRAM "" CACHE FILEPATH "A mien that runs on this machine, to write a cross build's man page")
if(MIEN_HOST_PROGRAM)
  set(writer ${MIEN_HOST_PROGRAM})
elseif(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  set(writer mien)
endif()
if(writer)
  add_custom_command(OUTPUT mien.1 COMMAND ${writer} --manual > mien.1 DEPENDS ${writer})
  add_custom_target(manual ALL DEPENDS mien.1)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/mien.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
else()
  add_custom_target(manual)
  message(STATUS "There will be no man page: set MIEN_HOST_PROGRAM or CMAKE_CROSSCOMPILING_EMULATOR")
endif()

# Debian packages. Speech stays in the main one, because apt cannot fetch one local file for another.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "Mien's maintainers" CACHE STRING "The packages' Maintainer field")
set(CPACK_STRIP_FILES ON)
set(CPACK_THREADS 0)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_COMPONENTS_ALL runtime)
if(MIEN_TRAINER)
  list(APPEND CPACK_COMPONENTS_ALL trainer)
endif()
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION misc)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_NAME mien)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SUGGESTS mien-train)
set(CPACK_DEBIAN_RUNTIME_DESCRIPTION "Mien hears the emotion in English or Chinese text, answers it, and speaks
with the face and body that fit, offline. This package has the program, the
models, and the C++ and C library.

The code and the classifiers are under Apache-2.0. The reply models are for
non-commercial use only. The speech module links eSpeak NG, under the GPL.")
set(CPACK_DEBIAN_TRAINER_PACKAGE_NAME mien-train)
set(CPACK_DEBIAN_TRAINER_PACKAGE_DEPENDS "mien (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_TRAINER_PACKAGE_RECOMMENDS libopenblas0-openmp)
set(CPACK_DEBIAN_TRAINER_DESCRIPTION "This package has the trainer behind `mien train`, under Apache-2.0.")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
include(CPack)
