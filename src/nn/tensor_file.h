#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"

namespace mien::nn {

struct StoredTensor {
  std::string type;  // as safetensors names it: "F32", "I8", "U8"
  std::vector<std::size_t> shape;
  std::string_view bytes;
};

// A safetensors file, mapped into memory. Every size and offset is checked on opening.
class TensorFile {
 public:
  explicit TensorFile(const Path& path);

  bool contains(const std::string& name) const { return tensors_.contains(name); }
  // These throw when the tensor is missing or of another type or size. Their messages leave out the path.
  const StoredTensor& tensor(const std::string& name) const;
  std::vector<float> floats(const std::string& name, std::size_t count) const;
  // Empty when there is no such entry.
  std::string_view metadata(const std::string& key) const;

 private:
  void parse(std::string_view bytes);

  std::shared_ptr<const char> mapping_;
  std::map<std::string, StoredTensor> tensors_;
  std::map<std::string, std::string> metadata_;
};

class TensorFileWriter {
 public:
  void set_metadata(const std::string& key, std::string value) { metadata_[key] = std::move(value); }
  void add(const std::string& name, std::vector<std::size_t> shape, std::span<const float> values);
  void add(const std::string& name, std::vector<std::size_t> shape, std::span<const std::int8_t> values);
  void add(const std::string& name, std::string_view bytes);
  // The file appears whole or not at all.
  void save(const Path& path) const;

 private:
  struct Entry {
    std::string name;
    std::string type;
    std::vector<std::size_t> shape;
    std::string bytes;
  };

  std::vector<Entry> entries_;
  std::map<std::string, std::string> metadata_;
};

}  // namespace mien::nn
