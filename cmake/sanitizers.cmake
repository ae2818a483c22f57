# MIEN_SANITIZE=address builds everything with ASan and UBSan, ready for the fuzz targets to link;
# MIEN_SANITIZE=thread builds it with TSan. Both need Clang.
set(MIEN_SANITIZE "" CACHE STRING "Build with sanitizers: address or thread")
if(NOT MIEN_SANITIZE)
  return()
endif()

if(MIEN_SANITIZE STREQUAL "address")
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_options(-fsanitize=fuzzer-no-link
    -fsanitize-coverage-ignorelist=${PROJECT_SOURCE_DIR}/tests/fuzz/unguided.txt)
else()
  set(sanitizers -fsanitize=${MIEN_SANITIZE})
endif()
add_compile_options(${sanitizers} -gline-tables-only -fno-omit-frame-pointer)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(${sanitizers} -fuse-ld=lld)

# Without optimisation the build takes half the time. These layers do the arithmetic, and would crawl.
function(mien_optimise_hot_layers)
  foreach(layer text nn models)
    target_compile_options(mien_${layer} PRIVATE -O1)
  endforeach()
endfunction()
cmake_language(DEFER CALL mien_optimise_hot_layers)
