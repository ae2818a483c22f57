mien_layer(engine USES mien_decode mien_output)
