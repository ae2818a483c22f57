mien_layer(motion USES mien_speech mien_emotion)
