mien_layer(speech EXCLUDE espeak_module.cpp USES mien_text)
mien_module(speech espeak espeak-ng)
