mien_layer(eval USES mien_corpus)
