mien_layer(emotion USES mien_text)
