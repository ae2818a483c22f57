find_package(Eigen3 REQUIRED NO_MODULE)
mien_layer(corpus USES mien_engine Eigen3::Eigen)

find_library(CSV_LIBRARY csv REQUIRED)
target_link_libraries(mien_corpus PRIVATE ${CSV_LIBRARY})
