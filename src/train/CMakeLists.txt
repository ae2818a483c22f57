find_package(ICU REQUIRED COMPONENTS i18n)
find_package(Torch REQUIRED)

# Only the files in torch/ see libtorch's headers.
set(torch_sources torch/torch_backend.cpp torch/torch_learner.cpp)
add_library(mien_torch OBJECT ${torch_sources})
target_include_directories(mien_torch PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(mien_torch PRIVATE -O1)
target_link_libraries(mien_torch PRIVATE torch)

mien_layer(train EXCLUDE ${torch_sources} USES mien_eval ICU::i18n)
target_link_libraries(mien_train PRIVATE mien_torch $<LINK_ONLY:torch>)
