mien_layer(corpus USES mien_engine)
