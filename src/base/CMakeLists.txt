mien_layer(base EXCLUDE curl_module.cpp
  USES fmt::fmt tomlplusplus::tomlplusplus ICU::uc Threads::Threads ${CMAKE_DL_LIBS})
find_package(FastFloat REQUIRED)
target_link_libraries(mien_base PRIVATE FastFloat::fast_float)
mien_module(base curl libcurl)
foreach(folder MIEN_BIN_DIR MIEN_LIB_DIR MIEN_MODULE_DIR MIEN_DATA_DIR)
  set_property(SOURCE resources.cpp APPEND PROPERTY COMPILE_DEFINITIONS "${folder}=\"${${folder}}\"")
endforeach()
