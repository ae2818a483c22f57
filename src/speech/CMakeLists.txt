mien_layer(speech USES mien_text)
