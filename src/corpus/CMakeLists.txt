find_package(Eigen3 REQUIRED NO_MODULE)
mien_layer(corpus USES mien_engine Eigen3::Eigen)
