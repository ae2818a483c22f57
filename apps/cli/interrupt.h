#pragma once

#include <atomic>
#include <string>

#include "base/files.h"

namespace mien::cli {

// An OutputFile whose unfinished bytes are also removed when a signal such as Ctrl-C ends the program.
class InterruptibleFile : public OutputFile {
 public:
  explicit InterruptibleFile(const Path& path);
  ~InterruptibleFile();

 private:
  std::string unfinished_;
  std::atomic<const char*>* slot_ = nullptr;
};

}  // namespace mien::cli
