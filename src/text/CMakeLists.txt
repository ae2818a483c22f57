pkg_check_modules(xxhash REQUIRED libxxhash)  # its header alone
mien_layer(text USES mien_base ICU::uc)
target_include_directories(mien_text SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})
# These hold plain loops that are meant to be vectorised, which GCC's -O2 does not do.
set_source_files_properties(unicode.cpp words.cpp vocabulary.cpp PROPERTIES COMPILE_OPTIONS -O3)
