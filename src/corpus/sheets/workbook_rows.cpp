// Reads one sheet of an .xlsx workbook (ECMA-376), a row at a time. Only the shared strings are kept in
// memory.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <pugixml.hpp>

#include "corpus/input/label_values.h"
#include "corpus/input/table.h"
#include "corpus/sheets/cell_values.h"
#include "corpus/sheets/zip.h"
#include "text/unicode.h"

namespace mien {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::size_t kMaxStringBytes = 1 << 30;
constexpr std::size_t kMaxSheets = 1000;
constexpr double kDaysFrom1900To1904 = 1462;

// Some programs write <x:row> where Excel writes <row>.
std::string_view local_name(std::string_view name) { return name.substr(name.find(':') + 1); }

pugi::xml_node child(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node node) { return local_name(node.name()) == name; });
}

// A string's runs, without their phonetic guides.
std::string string_of(pugi::xml_node item) {
  std::string text;
  for (const pugi::xml_node part : item) {
    const std::string_view name = local_name(part.name());
    if (name == "t" || name == "r") text += (name == "t" ? part : child(part, "t")).text().get();
  }
  text = unescaped_cell(text);
  std::erase(text, '\r');
  return text;
}

// The elements of one name in a part of the workbook, each parsed on its own.
class Elements {
 public:
  Elements(const Input& input, const std::string& part, std::string_view name)
      : input_(input), part_(part), name_(name), entry_(ZipEntry::open(input.path(), part)) {}

  bool exists() const { return entry_ != nullptr; }

  // Empty at the end, and valid until the next call.
  pugi::xml_node next() {
    std::size_t start = npos;
    while (entry_) {
      const std::size_t open = buffer_.find('<', position_);
      const std::size_t close = buffer_.find('>', open);
      if (close == npos) {
        position_ = std::min(open, buffer_.size());
        if (!read_more(start)) break;
        continue;
      }
      position_ = close + 1;
      const std::string_view tag = std::string_view(buffer_).substr(open + 1, close - open - 1);
      const bool closes = tag.starts_with('/');
      const std::string_view name = tag.substr(closes);
      if (local_name(name.substr(0, name.find_first_of(" /\t\r\n"))) != name_) continue;
      if (start == npos) start = open;
      if (!closes && !tag.ends_with('/')) continue;
      const unsigned options = pugi::parse_default | pugi::parse_ws_pcdata_single;
      if (!document_.load_buffer_inplace(buffer_.data() + start, position_ - start, options,
                                         pugi::encoding_utf8))
        break;
      return document_.document_element();
    }
    if (start != npos) throw Error("{} is damaged: {} is not valid XML", input_.name(), part_);
    return {};
  }

 private:
  bool read_more(std::size_t& start) {
    const std::size_t done = std::min(start, position_);
    buffer_.erase(0, done);
    position_ -= done;
    if (start != npos) start = 0;
    if (buffer_.size() > kMaxRecordBytes) {
      throw Error("{} has a row or cell longer than the limit of {} MiB", input_.name(),
                  kMaxRecordBytes >> 20);
    }
    return entry_->read(buffer_);
  }

  const Input& input_;
  std::string part_;
  std::string_view name_;
  std::unique_ptr<ZipEntry> entry_;
  std::string buffer_;
  std::size_t position_ = 0;
  pugi::xml_document document_;
};

class WorkbookRows : public RowSource {
 public:
  explicit WorkbookRows(Input& input) : input_(input) {
    if (input.path() == "-") throw Error("a workbook cannot be read from standard input; give its file name");
    Elements relations(input, "xl/_rels/workbook.xml.rels", "Relationship");
    if (!relations.exists())
      throw Error("{} is not an .xlsx workbook; save it as .xlsx or .csv", input.name());
    std::map<std::string, std::string> sheet_parts;
    while (const pugi::xml_node relation = relations.next()) {
      const std::string target = relation.attribute("Target").value();
      const std::string part = target.starts_with('/') ? target.substr(1) : "xl/" + target;
      const std::string_view type = relation.attribute("Type").value();
      if (type.ends_with("/worksheet")) sheet_parts[relation.attribute("Id").value()] = part;
      if (type.ends_with("/sharedStrings") && string_ends_.size() == 1) read_strings(part);
      if (type.ends_with("/styles") && formats_.empty()) read_formats(part);
    }
    from_1904_ = Elements(input, "xl/workbook.xml", "workbookPr").next().attribute("date1904").as_bool();
    open_part(choose_sheet(sheet_parts));
    chosen_ = true;
  }

  bool has_typed_cells() const override { return true; }

  bool next(Row& row) override { return read_row(row); }

 private:
  bool read_row(Row& row) {
    const pugi::xml_node node = rows_->next();
    if (!node) return false;
    row = {.line = line_ = node.attribute("r").as_uint(line_ + 1)};
    std::size_t bytes = 0;
    for (const pugi::xml_node cell : node) {
      if (local_name(cell.name()) != "c") continue;
      std::size_t number = 0;
      for (const char* letter = cell.attribute("r").value(); *letter >= 'A' && number <= kMaxColumns;
           ++letter) {
        number = 26 * number + (*letter - 'A' + 1);
      }
      number = std::max(number, row.cells.size() + 1);
      if (number > kMaxColumns) input_.fail(line_, "the row has more than {} cells", kMaxColumns);
      row.cells.resize(number);
      read_cell(cell, row);
      if (find_invalid_utf8(row.cells.back()) != npos)
        input_.fail(line_, "cell {} is not valid UTF-8", number);
      if ((bytes += row.cells.back().size()) > kMaxRecordBytes) {
        input_.fail(line_, "the row is longer than the limit of {} MiB", kMaxRecordBytes >> 20);
      }
    }
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    return true;
  }

  void read_strings(const std::string& part) {
    Elements items(input_, part, "si");
    while (const pugi::xml_node item = items.next()) {
      strings_ += string_of(item);
      string_ends_.push_back(strings_.size());
      if (strings_.size() + sizeof(std::size_t) * string_ends_.size() > kMaxStringBytes) {
        throw Error("{} has more text than the limit of 1 GiB; save it as .csv", input_.name());
      }
    }
  }

  void read_formats(const std::string& part) {
    constexpr std::size_t kLongestCode = 255;
    Elements code_lists(input_, part, "numFmts");
    std::map<int, std::string> codes;
    for (const pugi::xml_node format : code_lists.next()) {
      codes[format.attribute("numFmtId").as_int()] =
          std::string(format.attribute("formatCode").value()).substr(0, kLongestCode);
    }
    Elements style_lists(input_, part, "cellXfs");
    for (const pugi::xml_node style : style_lists.next()) {
      const int id = style.attribute("numFmtId").as_int();
      formats_.emplace_back(codes.contains(id) ? std::string_view(codes[id]) : built_in_format(id));
    }
  }

  void open_part(const std::string& part) {
    rows_ = std::make_unique<Elements>(input_, part, "row");
    if (!rows_->exists()) throw Error("{} is damaged: a sheet is missing", input_.name());
    line_ = 0;
  }

  // How surely a sheet holds the texts: 0 when it is empty, 2 when it has a header that names them.
  int rate_sheet(const std::string& part) {
    open_part(part);
    std::size_t filled_rows = 0;
    for (Row row; filled_rows < kRowsSearched && read_row(row); filled_rows += !is_blank(row)) {
      const std::vector<std::string_view> cells(row.cells.begin(), row.cells.end());
      if (names_text_column(cells, input_.options())) return 2;
    }
    return filled_rows > 0 ? 1 : 0;
  }

  std::string choose_sheet(std::map<std::string, std::string>& parts) {
    const std::string& wanted = input_.options().sheet;
    std::vector<std::string> names;
    std::string chosen;
    int best = 1;
    int sheets_with_data = 0;
    Elements sheets(input_, "xl/workbook.xml", "sheet");
    for (std::size_t count = 1; const pugi::xml_node sheet = sheets.next(); ++count) {
      if (count > kMaxSheets) throw Error("{} has more than {} sheets", input_.name(), kMaxSheets);
      const auto is_id = [](pugi::xml_attribute attribute) { return local_name(attribute.name()) == "id"; };
      const std::string& part = parts[sheet.find_attribute(is_id).value()];
      const std::string_view name = sheet.attribute("name").value();
      const bool hidden = folded(sheet.attribute("state").value()).ends_with("hidden");
      if (!wanted.empty() && folded(trimmed(name)) == folded(trimmed(wanted))) return part;
      if (part.empty() || (hidden && wanted.empty())) continue;
      const int rating = wanted.empty() ? rate_sheet(part) : 1;
      sheets_with_data += rating > 0;
      if (rating < best) continue;
      if (std::exchange(best, rating) < rating) names.clear();
      names.push_back(excerpt(name));
      chosen = part;
    }
    if (!wanted.empty()) {
      throw Error("{} has no sheet {}; it has {}", input_.name(), excerpt(wanted), fmt::join(names, ", "));
    }
    if (names.empty()) throw Error("{} has no sheet with data", input_.name());
    if (names.size() > 1) {
      throw Error("{} has data in the sheets {}; choose one with --sheet", input_.name(),
                  fmt::join(names, ", "));
    }
    while (--sheets_with_data > 0) input_.skip(0, "sheet without a text column");
    return chosen;
  }

  void read_cell(pugi::xml_node cell, Row& row) const {
    std::string& text = row.cells.back();
    const std::string_view type = cell.attribute("t").as_string("n");
    const pugi::xml_text value = child(cell, "v").text();
    if (type == "inlineStr") {
      text = string_of(child(cell, "is"));
    } else if (value.empty()) {
      if (chosen_ && child(cell, "f") && type != "str")
        input_.skip(line_, "formula that was saved without its value");
    } else if (type == "s") {
      const std::size_t index = value.as_uint();
      if (index + 1 >= string_ends_.size())
        input_.fail(line_, "the workbook is damaged: a cell's text is missing");
      text = strings_.substr(string_ends_[index], string_ends_[index + 1] - string_ends_[index]);
    } else if (type == "b") {
      text = value.as_bool() ? "TRUE" : "FALSE";
      row.numbers.push_back(
          {.column = row.cells.size() - 1, .value = value.as_bool() ? "1" : "0", .boolean = true});
    } else if (std::optional<double> number = type == "n" ? parse_number(value.get()) : std::nullopt) {
      const std::size_t style = cell.attribute("s").as_uint();
      const std::string format = style < formats_.size() ? formats_[style] : "";
      if (from_1904_ && *number >= 1 && is_date_format(format)) *number += kDaysFrom1900To1904;
      text = number_as_text(*number, format);
      row.numbers.push_back({row.cells.size() - 1, fmt::format("{}", *number), format});
    } else {
      text = unescaped_cell(value.get());
    }
  }

  Input& input_;
  std::string strings_;
  std::vector<std::size_t> string_ends_{0};
  std::vector<std::string> formats_;  // by style
  bool from_1904_ = false;
  bool chosen_ = false;  // false while the sheets are being looked through
  std::unique_ptr<Elements> rows_;
  std::size_t line_ = 0;
};

}  // namespace

std::unique_ptr<RowSource> open_sheet(Input& input) { return std::make_unique<WorkbookRows>(input); }

}  // namespace mien
