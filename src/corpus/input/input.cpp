#include "corpus/input/input.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unicode/ucnv.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "base/own_inputs.h"
#include "text/unicode.h"

namespace mien {
namespace {

constexpr std::size_t kBlockBytes = 64 << 10;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr auto npos = std::string_view::npos;

}  // namespace

void SkipLog::add(std::string_view reason, const std::string& file, std::size_t line) {
  const auto known = std::ranges::find(entries_, reason, &Skipped::reason);
  if (known != entries_.end()) {
    ++known->count;
  } else {
    entries_.push_back({std::string(reason), 1, line ? fmt::format("{}:{}", file, line) : file});
  }
}

void SkipLog::report(const ReadOptions& options) const {
  if (options.on_skipped) std::ranges::for_each(entries_, options.on_skipped);
}

class Input::Decoder {
 public:
  explicit Decoder(const std::string& encoding) {
    UErrorCode status = U_ZERO_ERROR;
    from_.adoptInstead(ucnv_open(encoding.c_str(), &status));
    to_.adoptInstead(ucnv_open("UTF-8", &status));
    ucnv_setToUCallBack(from_.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
    if (U_FAILURE(status)) {
      throw UsageError("unknown encoding \"{}\"; try gb18030, big5, utf-16 or windows-1252", encoding);
    }
  }

  // Appends the text up to the first invalid byte. No bytes mark the end.
  void decode(std::string_view bytes, std::string& out) {
    const std::size_t start = out.size();
    out.resize(start + 4 * (bytes.size() + pivot_.size()));
    char* target = out.data() + start;
    const char* source = bytes.data();
    ucnv_convertEx(to_.getAlias(), from_.getAlias(), &target, out.data() + out.size(), &source,
                   source + bytes.size(), pivot_.data(), &pivot_source_, &pivot_target_,
                   pivot_.data() + pivot_.size(), 0, static_cast<UBool>(bytes.empty()), &status_);
    out.resize(target - out.data());
  }
  bool failed() const { return U_FAILURE(status_); }

 private:
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;
  std::array<UChar, 1024> pivot_{};
  UChar* pivot_source_ = pivot_.data();
  UChar* pivot_target_ = pivot_.data();
  UErrorCode status_ = U_ZERO_ERROR;
};

Input::Input(const Path& path, ReadOptions options, SkipLog& log)
    : path_(path),
      name_(path == "-" ? "standard input" : path.string()),
      extension_(folded(path.extension().string())),
      options_(std::move(options)),
      log_(log) {
  const std::string encoding = folded(options_.encoding);
  if (!encoding.empty() && encoding != "utf-8" && encoding != "utf-8-sig") {
    decoder_ = std::make_unique<Decoder>(encoding);
  }
  if (path != "-") note_input(path);
  descriptor_ = path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor_ < 0) throw Error("cannot read {}: {}", name_, std::strerror(errno));
  struct stat status {};
  regular_ = ::fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode);
}

Input::~Input() { ::close(descriptor_); }

std::unique_ptr<Input> Input::open_beside(const std::string& file_name) const {
  return std::make_unique<Input>(path_.parent_path() / file_name, options_, log_);
}

bool Input::exists_beside(const std::string& file_name) const {
  std::error_code ignored;
  return path_ != "-" && std::filesystem::is_regular_file(path_.parent_path() / file_name, ignored);
}

bool Input::fill() {
  buffer_.erase(0, position_);
  position_ = 0;
  const std::size_t before = buffer_.size();
  while (buffer_.size() == before) {
    if (decoder_ && decoder_->failed()) {
      fail(lines_read_ + std::ranges::count(buffer_, '\n') + 1, "the text is not valid {}",
           options_.encoding);
    }
    if (ended_) return false;
    std::array<char, kBlockBytes> block;
    const ssize_t size = ::read(descriptor_, block.data(), block.size());
    if (size < 0 && errno == EINTR) continue;
    ended_ = size <= 0;
    if (size < 0) throw Error("cannot read {}: {}", name_, std::strerror(errno));
    if (decoder_) {
      decoder_->decode({block.data(), static_cast<std::size_t>(size)}, buffer_);
    } else {
      buffer_.append(block.data(), size);
    }
  }
  return true;
}

void Input::start() {
  if (started_) return;
  started_ = true;
  while (buffer_.size() < kBlockBytes && buffer_.find('\n') == npos && fill()) {
  }
  if (buffer_.starts_with(kByteOrderMark)) buffer_.erase(0, kByteOrderMark.size());
  head_ = buffer_;
  if (head_.find('\n') == npos && head_.find('\r') != npos) line_end_ = '\r';  // Excel's "CSV (Macintosh)"
}

std::string_view Input::head() {
  start();
  return head_;
}

std::vector<std::string_view> Input::head_lines(std::size_t most) {
  std::vector<std::string_view> lines;
  for (std::string_view rest = head(); !rest.empty() && lines.size() < most;) {
    std::string_view line = rest.substr(0, rest.find(line_end_));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (line.find_first_not_of(" \t") != npos) lines.push_back(line);
  }
  return lines;
}

bool Input::next_line(std::string_view& line) {
  start();
  std::size_t end = buffer_.find(line_end_, position_);
  while (end == npos && buffer_.size() - position_ <= kMaxRecordBytes) {
    const std::size_t searched = buffer_.size() - position_;
    if (!fill()) break;
    end = buffer_.find(line_end_, searched);
  }
  if (position_ == buffer_.size()) return false;
  line = std::string_view(buffer_).substr(position_, std::min(end, buffer_.size()) - position_);
  position_ = end == npos ? buffer_.size() : end + 1;
  ++lines_read_;
  if (line.size() > kMaxRecordBytes) {
    ended_ |= end == npos;  // for a caller that reads on, the rest of it is no line
    fail(lines_read_, "the line is longer than the limit of {} MiB", kMaxRecordBytes >> 20);
  }
  while (line.ends_with('\r')) line.remove_suffix(1);
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());  // of joined files
  require_valid(line, lines_read_);
  return true;
}

std::string_view Input::peek() {
  start();
  if (position_ == buffer_.size()) fill();
  return std::string_view(buffer_).substr(position_);
}

void Input::consume(std::size_t bytes) {
  lines_read_ += std::count(buffer_.data() + position_, buffer_.data() + position_ + bytes, line_end_);
  position_ += bytes;
}

std::string Input::read_all(std::size_t max_bytes) {
  std::string text;
  for (std::string_view block = peek(); !block.empty(); block = peek()) {
    text += block;
    consume(block.size());
    if (text.size() > max_bytes) throw Error("{} is larger than the limit of {} MiB", name_, max_bytes >> 20);
  }
  require_valid(text, 1);
  return text;
}

bool Input::ready() {
  while (!regular_ && !ended_ && buffer_.find(line_end_, position_) == npos) {
    pollfd waiting{descriptor_, POLLIN, 0};
    if (!started_ || buffer_.size() - position_ > kBlockBytes || ::poll(&waiting, 1, 0) <= 0) return false;
    fill();
  }
  return true;
}

void Input::require_valid(std::string_view text, std::size_t first_line) const {
  const std::size_t offset = std::min(find_invalid_utf8(text), text.find('\0'));
  if (offset == npos) return;
  const std::string_view advice = options_.encoding.empty()
                                      ? "; save the file as UTF-8, or name its encoding with --encoding "
                                        "(such as gb18030, utf-16 or windows-1252)"
                                      : "";
  fail(first_line + std::count(text.begin(), text.begin() + offset, '\n'),
       "byte 0x{:02X} is not valid UTF-8 text{}", static_cast<unsigned char>(text[offset]), advice);
}

std::vector<std::string_view> split_at(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t end = text.find(separator); end != npos; end = text.find(separator)) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + separator.size());
  }
  pieces.push_back(text);
  return pieces;
}

std::string excerpt(std::string_view text) {
  std::size_t end = 0;
  for (int count = 0; count < 40 && end < text.size(); ++count) next_code_point(text, end);
  return fmt::format("\"{}{}\"", text.substr(0, end), end < text.size() ? "..." : "");
}

}  // namespace mien
