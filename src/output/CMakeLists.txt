mien_layer(output USES mien_motion)
