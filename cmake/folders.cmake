# Where Mien's files go under an installation's prefix. src/base/resources.cpp finds them by these names.
include(GNUInstallDirs)
foreach(kind BIN LIB DATA INCLUDE)
  file(RELATIVE_PATH MIEN_${kind}_DIR ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_${kind}DIR})
endforeach()
set(MIEN_MODULE_DIR ${MIEN_LIB_DIR}/mien)
set(MIEN_DATA_DIR ${MIEN_DATA_DIR}/mien)

# In the build tree they all lie side by side.
foreach(folder assets models)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/${folder} SYMBOLIC)
endforeach()
