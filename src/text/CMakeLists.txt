mien_layer(text USES mien_base ICU::uc)
