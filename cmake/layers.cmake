# mien_layer(NAME [EXCLUDE files...] [USES targets...]) makes the library mien_NAME from every
# .cpp file under the current folder.
function(mien_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 LAYER "" "" "EXCLUDE;USES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  list(REMOVE_ITEM sources "" ${LAYER_EXCLUDE})
  if(NOT sources)
    add_library(mien_${name} INTERFACE)
    target_link_libraries(mien_${name} INTERFACE ${LAYER_USES})
    return()
  endif()
  add_library(mien_${name} STATIC ${sources})
  target_include_directories(mien_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(mien_${name} PUBLIC ${LAYER_USES})
endfunction()

# mien_module(LAYER [FOLDER/]NAME PACKAGE) makes mien-NAME.so from NAME_module.cpp and a pkg-config package. It is built
# with the layer but not linked to it: see base/module.h.
function(mien_module layer path package)
  cmake_path(GET path FILENAME name)
  pkg_check_modules(${name} REQUIRED IMPORTED_TARGET ${package})
  add_library(mien-${name} MODULE ${path}_module.cpp)
  set_target_properties(mien-${name} PROPERTIES PREFIX "")
  target_include_directories(mien-${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(mien-${name} PRIVATE PkgConfig::${name} fmt::fmt)
  add_dependencies(mien_${layer} mien-${name})
  set_property(GLOBAL APPEND PROPERTY MIEN_MODULES mien-${name})
endfunction()
