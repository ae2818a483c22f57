find_package(Eigen3 REQUIRED NO_MODULE)
mien_layer(corpus EXCLUDE sheets/zip_module.cpp USES mien_engine Eigen3::Eigen)
mien_module(corpus sheets/zip libzip)

find_library(CSV_LIBRARY csv REQUIRED)
find_package(pugixml REQUIRED)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
target_link_libraries(mien_corpus PRIVATE ${CSV_LIBRARY} pugixml::pugixml PkgConfig::YAML)
