mien_layer(output EXCLUDE sdl_module.cpp sndfile_module.cpp USES mien_motion)
mien_module(output sdl sdl2)
mien_module(output sndfile sndfile)
