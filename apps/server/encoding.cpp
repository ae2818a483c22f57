#include "server/encoding.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <boost/beast/core/detail/base64.hpp>
#include <cerrno>
#include <system_error>

namespace mien::server {

static_assert(std::endian::native == std::endian::little);

std::string base64(std::string_view bytes) {
  namespace beast = boost::beast::detail::base64;
  std::string text(beast::encoded_size(bytes.size()), '\0');
  beast::encode(text.data(), bytes.data(), bytes.size());
  return text;
}

std::string base64_url(std::string_view bytes) {
  std::string text = base64(bytes);
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  std::erase(text, '=');
  return text;
}

std::string random_id() {
  std::array<char, 18> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0) throw std::system_error(errno, std::system_category());
  return base64_url({bytes.data(), bytes.size()});
}

std::string_view pcm_bytes(std::span<const std::int16_t> samples) {
  return {reinterpret_cast<const char*>(samples.data()), samples.size_bytes()};
}

std::string wav_bytes(std::span<const std::int16_t> samples, int sample_rate) {
  constexpr int kPcm = 1;
  constexpr int kChannels = 1;
  constexpr int kSampleBytes = 2;
  const auto field = [](std::uint32_t value, std::size_t bytes = 4) {
    return std::string(reinterpret_cast<const char*>(&value), bytes);
  };
  const std::string format = field(kPcm, 2) + field(kChannels, 2) + field(sample_rate) +
                             field(sample_rate * kSampleBytes) + field(kSampleBytes, 2) +
                             field(8 * kSampleBytes, 2);
  const std::string head = "WAVEfmt " + field(format.size()) + format + "data" + field(samples.size_bytes());
  return ("RIFF" + field(head.size() + samples.size_bytes()) + head).append(pcm_bytes(samples));
}

}  // namespace mien::server
