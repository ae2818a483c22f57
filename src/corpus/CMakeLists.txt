find_package(Eigen3 REQUIRED NO_MODULE)
mien_layer(corpus USES mien_engine Eigen3::Eigen)

find_library(CSV_LIBRARY csv REQUIRED)
find_package(pugixml REQUIRED)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
target_link_libraries(mien_corpus PRIVATE ${CSV_LIBRARY} pugixml::pugixml PkgConfig::YAML ${CMAKE_DL_LIBS})

# libzip is loaded when a workbook is opened, by the name of its major version: libzip.so.4.
find_library(ZIP_LIBRARY zip REQUIRED)
file(REAL_PATH ${ZIP_LIBRARY} zip_file)
string(REGEX MATCH "libzip\\.so\\.[0-9]+" zip_name ${zip_file})
set_source_files_properties(sheets/zip.cpp PROPERTIES COMPILE_DEFINITIONS "MIEN_LIBZIP=\"${zip_name}\"")
