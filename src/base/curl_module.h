#pragma once

#include <string>

#include "base/http.h"
#include "base/module.h"

namespace mien {

struct HttpOutcome {
  int status = 0;
  bool cancelled = false;
  std::string failure;     // why the exchange did not finish; empty when it did
  std::string error_body;  // the start of the body, when the status is not 2xx
  long retry_after = 0;    // seconds; 0 when the server does not say
};

// What HttpClient needs of libcurl.
class HttpTransport {
 public:
  virtual ~HttpTransport() = default;
  // Without `json`, it is a GET.
  virtual HttpOutcome post(const std::string& json, const HttpClient::OnBody& on_body,
                           const HttpClient::Cancelled& cancelled) = 0;
};

// The caller owns the result.
MIEN_MODULE_ENTRY HttpTransport* mien_open_http(const std::string& url, const std::string& key,
                                                const HttpLimits& limits);

}  // namespace mien
