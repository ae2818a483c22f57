file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(bench_speed ${sources})
target_include_directories(bench_speed PRIVATE .)  # Highway includes limits.cpp again
target_link_libraries(bench_speed PRIVATE mien_commands ${CMAKE_DL_LIBS})

# fastText is optional. It is the system's library, or the one under CMAKE_PREFIX_PATH.
pkg_check_modules(fasttext QUIET IMPORTED_TARGET fasttext)
if(NOT fasttext_FOUND)
  return()
endif()
target_include_directories(bench_speed SYSTEM PRIVATE ${fasttext_INCLUDEDIR}/fasttext)
target_link_libraries(bench_speed PRIVATE PkgConfig::fasttext)
set(fasttext_build "the library in ${fasttext_PREFIX}")
set_source_files_properties(fasttext_peer.cpp PROPERTIES
  COMPILE_DEFINITIONS "MIEN_FASTTEXT=\"${fasttext_build}\"")
