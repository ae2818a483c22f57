mien_layer(base EXCLUDE curl_module.cpp
  USES fmt::fmt tomlplusplus::tomlplusplus ICU::uc Threads::Threads ${CMAKE_DL_LIBS})
find_package(FastFloat REQUIRED)
target_link_libraries(mien_base PRIVATE FastFloat::fast_float)
mien_module(base curl libcurl)
set_source_files_properties(resources.cpp PROPERTIES COMPILE_DEFINITIONS
  "MIEN_DATA_DIR=\"${PROJECT_SOURCE_DIR}\";MIEN_PROGRAM_DIR=\"${PROJECT_BINARY_DIR}\"")
