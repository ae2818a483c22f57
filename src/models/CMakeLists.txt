mien_layer(models USES mien_nn mien_emotion)
