mien_layer(api USES mien_engine)
target_include_directories(mien_api PUBLIC ${PROJECT_SOURCE_DIR}/include)
set_source_files_properties(library.cpp PROPERTIES COMPILE_DEFINITIONS "MIEN_VERSION=\"${PROJECT_VERSION}\"")

# libmien, which users know as mien::mien. Before 1.0, each minor version may break the C++ ABI.
add_library(libmien SHARED $<TARGET_OBJECTS:mien_api>)
add_library(mien::mien ALIAS libmien)
set_target_properties(libmien PROPERTIES OUTPUT_NAME mien EXPORT_NAME mien LINKER_LANGUAGE CXX
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(libmien INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${MIEN_INCLUDE_DIR}>)
target_link_libraries(libmien PRIVATE mien_engine)

# Hidden visibility alone would still export the standard library's templates.
if(APPLE)
  target_link_options(libmien PRIVATE "LINKER:-exported_symbol,_mien_*,-exported_symbol,__ZN4mien3api*"
    "LINKER:-exported_symbol,__ZNK4mien3api*")
else()
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  # The modules stay loaded for good, so the library that they call back into must too.
  target_link_options(libmien PRIVATE "LINKER:--version-script=${exports},-z,nodelete")
  set_target_properties(libmien PROPERTIES LINK_DEPENDS ${exports})
endif()
