#include "base/curl_module.h"

#include <curl/curl.h>

#include <chrono>
#include <exception>

namespace mien {
namespace {

using Clock = std::chrono::steady_clock;
constexpr int kPollMilliseconds = 10;
constexpr std::size_t kMaxErrorBytes = 16 << 10;

template <class Handle, auto release>
using Owned = std::unique_ptr<Handle, std::integral_constant<decltype(release), release>>;

// One request, from joining the multi handle to leaving it.
class Exchange {
 public:
  Exchange(CURLM* multi, CURL* easy, const HttpLimits& limits, const HttpClient::OnBody& on_body)
      : multi_(multi), easy_(easy), limits_(limits), on_body_(on_body) {
    curl_easy_setopt(easy_, CURLOPT_WRITEFUNCTION, on_bytes);
    curl_easy_setopt(easy_, CURLOPT_WRITEDATA, this);
    curl_multi_add_handle(multi_, easy_);
  }
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange() { curl_multi_remove_handle(multi_, easy_); }

  HttpOutcome run(const HttpClient::Cancelled& cancelled) {
    while (outcome_.failure.empty()) {
      outcome_.cancelled = cancelled && cancelled();
      if (outcome_.cancelled || !advance()) break;
      if (seconds_since(last_heard_) > limits_.silence_seconds) {
        outcome_.failure = fmt::format("timed out: it sent nothing for {} s", limits_.silence_seconds);
      } else if (seconds_since(start_) > limits_.total_seconds) {
        outcome_.failure = fmt::format("timed out: its answer took more than {} s", limits_.total_seconds);
      }
      curl_multi_poll(multi_, nullptr, 0, kPollMilliseconds, nullptr);
    }
    curl_off_t retry_after = 0;
    curl_easy_getinfo(easy_, CURLINFO_RETRY_AFTER, &retry_after);
    outcome_.retry_after = retry_after;
    outcome_.status = status();
    return outcome_;
  }

 private:
  static double seconds_since(Clock::time_point time) {
    return std::chrono::duration<double>(Clock::now() - time).count();
  }

  int status() const {
    long code = 0;
    curl_easy_getinfo(easy_, CURLINFO_RESPONSE_CODE, &code);
    return code;
  }

  // False once the exchange is over.
  bool advance() {
    int count = 0;
    const CURLMcode code = curl_multi_perform(multi_, &count);
    if (thrown_) std::rethrow_exception(thrown_);
    if (code != CURLM_OK) outcome_.failure = fmt::format("failed: {}", curl_multi_strerror(code));
    const CURLMsg* done = curl_multi_info_read(multi_, &count);
    if (done && done->data.result != CURLE_OK && outcome_.failure.empty()) {
      outcome_.failure = fmt::format("{}: {}", status() == 0 ? "did not answer" : "broke off its answer",
                                     curl_easy_strerror(done->data.result));
    }
    return !done && outcome_.failure.empty();
  }

  bool take(std::string_view bytes) {
    if (status() / 100 != 2) {
      outcome_.error_body += bytes;
      return outcome_.error_body.size() < kMaxErrorBytes;
    }
    received_ += bytes.size();
    if (received_ > limits_.max_bytes) {
      outcome_.failure = fmt::format("sent more than the limit of {} bytes", limits_.max_bytes);
      return false;
    }
    on_body_(bytes);
    last_heard_ = Clock::now();  // after the callback, whose time is not the server's
    return true;
  }

  // No exception may cross libcurl's frames.
  static std::size_t on_bytes(const char* bytes, std::size_t /*one*/, std::size_t count, void* self) {
    auto& exchange = *static_cast<Exchange*>(self);
    try {
      return exchange.take({bytes, count}) ? count : 0;
    } catch (...) {
      exchange.thrown_ = std::current_exception();
      return 0;
    }
  }

  CURLM* multi_;
  CURL* easy_;
  const HttpLimits& limits_;
  const HttpClient::OnBody& on_body_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_heard_ = start_;
  std::size_t received_ = 0;
  std::exception_ptr thrown_;
  HttpOutcome outcome_;
};

class CurlTransport final : public HttpTransport {
 public:
  CurlTransport(const std::string& url, const std::string& key, const HttpLimits& limits) : limits_(limits) {
    if (!multi_ || !easy_) throw Error("cannot start libcurl");
    add_header("Content-Type: application/json");
    add_header("Expect:");  // or libcurl waits a second before a long body
    if (!key.empty()) add_header("Authorization: Bearer " + key);
    CURL* easy = easy_.get();
    curl_easy_setopt(easy, CURLOPT_URL, url.c_str());
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers_.get());
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "mien");
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(limits.connect_seconds * 1000));
    if (!url.starts_with("https:")) curl_easy_setopt(easy, CURLOPT_PROXY, "");
  }

  HttpOutcome post(const std::string& json, const HttpClient::OnBody& on_body,
                   const HttpClient::Cancelled& cancelled) override {
    curl_easy_setopt(easy_.get(), CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(json.size()));
    curl_easy_setopt(easy_.get(), CURLOPT_POSTFIELDS, json.c_str());
    if (json.empty()) curl_easy_setopt(easy_.get(), CURLOPT_HTTPGET, 1L);
    return Exchange(multi_.get(), easy_.get(), limits_, on_body).run(cancelled);
  }

 private:
  void add_header(const std::string& line) {
    curl_slist* headers = headers_.release();
    headers_.reset(curl_slist_append(headers, line.c_str()));
  }

  HttpLimits limits_;
  Owned<curl_slist, curl_slist_free_all> headers_;
  Owned<CURLM, curl_multi_cleanup> multi_{curl_multi_init()};
  Owned<CURL, curl_easy_cleanup> easy_{curl_easy_init()};
};

}  // namespace

HttpTransport* mien_open_http(const std::string& url, const std::string& key, const HttpLimits& limits) {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (started != CURLE_OK) throw Error("cannot start libcurl: {}", curl_easy_strerror(started));
  return new CurlTransport(url, key, limits);
}

}  // namespace mien
