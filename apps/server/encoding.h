#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace mien::server {

std::string base64(std::string_view bytes);
// Without padding.
std::string base64_url(std::string_view bytes);
// 144 bits from the system's generator, fit for a URL.
std::string random_id();

// 16 bits, little-endian.
std::string_view pcm_bytes(std::span<const std::int16_t> samples);
// A mono WAV file in memory.
std::string wav_bytes(std::span<const std::int16_t> samples, int sample_rate);

}  // namespace mien::server
