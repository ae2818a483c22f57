# MIEN_SANITIZE=address builds everything with ASan and UBSan, ready for the fuzz targets to link;
# MIEN_SANITIZE=thread builds it with TSan. Both need Clang.
set(MIEN_SANITIZE "" CACHE STRING "Build with sanitizers: address or thread")
if(NOT MIEN_SANITIZE)
  return()
endif()

if(MIEN_SANITIZE STREQUAL "address")
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_options(-fsanitize=fuzzer-no-link
    -fsanitize-coverage-ignorelist=${PROJECT_SOURCE_DIR}/tests/fuzz/ignorelist.txt)
else()
  set(sanitizers -fsanitize=${MIEN_SANITIZE})
endif()
add_compile_options(${sanitizers} -gline-tables-only -fno-omit-frame-pointer)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(${sanitizers} -fuse-ld=lld)

# Without optimisation the build takes half the time. Only the layers that do the arithmetic would crawl.
function(mien_set_sanitized_optimisation)
  foreach(layer text nn models)
    target_compile_options(mien_${layer} PRIVATE -O1)
  endforeach()
  # Some of these layers' files ask for -O1, to compile sooner than the rest.
  foreach(layer output server commands)
    get_target_property(folder mien_${layer} SOURCE_DIR)
    file(GLOB_RECURSE sources ${folder}/*.cpp)
    set_source_files_properties(${sources} TARGET_DIRECTORY mien_${layer} PROPERTIES COMPILE_OPTIONS "")
  endforeach()
endfunction()
cmake_language(DEFER CALL mien_set_sanitized_optimisation)
