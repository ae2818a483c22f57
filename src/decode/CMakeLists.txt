mien_layer(decode USES mien_models)
