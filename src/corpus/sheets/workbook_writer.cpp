// Writes the least that Excel needs of a workbook (ECMA-376). The sheet waits in a temporary file.
#include <algorithm>
#include <map>

#include "corpus/sheets/cell_values.h"
#include "corpus/sheets/row_spool.h"
#include "corpus/sheets/sheet_writer.h"
#include "corpus/sheets/zip.h"

namespace mien {
namespace {

constexpr std::size_t kMaxCellLength = 32767;
constexpr int kFirstCustomFormat = 164;
constexpr std::string_view kSchemas = "http://schemas.openxmlformats.org";

std::string part(std::string_view root, std::string_view schema, std::string_view content) {
  return fmt::format(
      R"(<?xml version="1.0" encoding="UTF-8" standalone="yes"?><{0} xmlns="{1}/{2}">{3}</{0}>)", root,
      kSchemas, schema, content);
}

std::string spreadsheet_part(std::string_view root, std::string_view content) {
  return part(root, "spreadsheetml/2006/main", content);
}

std::string relation(std::string_view type, std::string_view target) {
  return fmt::format(
      R"(<Relationship Id="{1}" Type="{0}/officeDocument/2006/relationships/{1}" Target="{2}"/>)", kSchemas,
      type, target);
}

std::string content_type(std::string_view name, std::string_view type) {
  return fmt::format(
      R"(<Override PartName="/xl/{}.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.{}+xml"/>)",
      name, type);
}

std::string column_letters(std::size_t column) {
  return (column < 26 ? "" : column_letters(column / 26 - 1)) + static_cast<char>('A' + column % 26);
}

// The number, when Excel would show it just as it is written. General turns 12 digits into 1.2E+11.
std::optional<StoredNumber> as_number(std::string_view text) {
  const std::string_view digits = text.substr(text.starts_with('-'));
  const std::size_t point = std::min(digits.find('.'), digits.size());
  const auto are_digits = [](std::string_view run) {
    return !run.empty() && run.find_first_not_of("0123456789") == std::string_view::npos;
  };
  if (digits.size() > 11 || !are_digits(digits.substr(0, point)) || (digits[0] == '0' && point > 1))
    return std::nullopt;
  if (point == digits.size()) return StoredNumber{.value = std::string(text)};
  if (!are_digits(digits.substr(point + 1))) return std::nullopt;
  return StoredNumber{.value = std::string(text),
                      .format = "0." + std::string(digits.size() - point - 1, '0')};
}

std::size_t utf16_length(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0) != 0x80; }) +
         std::ranges::count_if(text, [](unsigned char byte) { return byte >= 0xF0; });
}

class WorkbookWriter : public SheetWriter {
 public:
  WorkbookWriter(OutputFile& file, bool find_numbers) : file_(file), find_numbers_(find_numbers) {
    // Without a width, a date with its time shows as ########.
    const std::string empty = spreadsheet_part(
        "worksheet", R"(<sheetFormatPr defaultColWidth="19" defaultRowHeight="15"/><sheetData>)");
    sheet_.write(empty.substr(0, empty.rfind('<')));
  }

  void write(const Row& row) override {
    if (++rows_ > kMaxSheetRows)
      throw Error("a sheet holds at most {} rows; write a .csv file instead", kMaxSheetRows);
    if (row.cells.size() > kMaxColumns) throw Error("a sheet holds at most {} columns", kMaxColumns);
    xml_ = fmt::format(R"(<row r="{}">)", rows_);
    auto stored = row.numbers.begin();
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      const std::string& text = row.cells[column];
      std::optional<StoredNumber> number = find_numbers_ ? as_number(text) : std::nullopt;
      if (stored != row.numbers.end() && stored->column == column) number = *stored++;
      if (text.empty()) continue;
      xml_ += fmt::format(R"(<c r="{}{}" )", column_letters(column), rows_);
      if (number) {
        const std::size_t style = styles_.try_emplace(number->format, styles_.size()).first->second;
        xml_ +=
            fmt::format(R"(s="{}" t="{}"><v>{}</v></c>)", style, number->boolean ? 'b' : 'n', number->value);
      } else {
        add_text(text);
      }
    }
    sheet_.write(xml_ += "</row>");
  }

  void finish() override {
    sheet_.write("</sheetData></worksheet>");
    const std::string types =
        R"(<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>)" +
        content_type("workbook", "sheet.main") + content_type("worksheets/sheet1", "worksheet") +
        content_type("styles", "styles");
    const auto relations = [](std::string_view list) {
      return part("Relationships", "package/2006/relationships", list);
    };
    const std::string sheets = fmt::format(
        R"(<sheets><sheet xmlns:r="{}/officeDocument/2006/relationships" name="Sheet1" sheetId="1" r:id="worksheet"/></sheets>)",
        kSchemas);
    write_zip(file_.stream(),
              {{"[Content_Types].xml", part("Types", "package/2006/content-types", types)},
               {"_rels/.rels", relations(relation("officeDocument", "xl/workbook.xml"))},
               {"xl/workbook.xml", spreadsheet_part("workbook", sheets)},
               {"xl/_rels/workbook.xml.rels",
                relations(relation("worksheet", "worksheets/sheet1.xml") + relation("styles", "styles.xml"))},
               {"xl/styles.xml", styles_part()},
               {"xl/worksheets/sheet1.xml", "", sheet_.rewound()}});
  }

 private:
  void add_text(std::string_view text) {
    if (text.size() > kMaxCellLength && utf16_length(text) > kMaxCellLength) {
      throw Error(
          "row {} has a text longer than the {} characters of an Excel cell; write a .csv file instead",
          rows_, kMaxCellLength);
    }
    xml_ += R"(t="inlineStr"><is><t xml:space="preserve">)";
    append_escaped_cell(text, xml_);
    xml_ += "</t></is></c>";
  }

  std::string styles_part() const {
    std::vector<std::string_view> codes(styles_.size());
    for (const auto& [code, style] : styles_) codes[style] = code;
    std::string formats;
    std::string styles;
    int next_id = kFirstCustomFormat;
    for (const std::string_view code : codes) {
      int id = built_in_format_id(code);
      if (id == 0 && !code.empty()) {
        id = next_id++;
        formats += fmt::format(R"(<numFmt numFmtId="{}" formatCode=")", id);
        append_escaped_cell(code, formats);
        formats += "\"/>";
      }
      styles += fmt::format(
          R"(<xf numFmtId="{}" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>)", id);
    }
    return spreadsheet_part(
        "styleSheet",
        (formats.empty() ? "" : "<numFmts>" + formats + "</numFmts>") +
            R"(<fonts><font><sz val="11"/><name val="Calibri"/></font></fonts>)"
            R"(<fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>)"
            R"(<borders><border/></borders><cellStyleXfs><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>)"
            "<cellXfs>" +
            styles +
            R"(</cellXfs><cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>)");
  }

  OutputFile& file_;
  bool find_numbers_;
  TemporaryFile sheet_;
  std::map<std::string, std::size_t> styles_{{"", 0}};  // by number format
  std::size_t rows_ = 0;
  std::string xml_;
};

}  // namespace

std::unique_ptr<SheetWriter> write_workbook(OutputFile& file, bool find_numbers) {
  return std::make_unique<WorkbookWriter>(file, find_numbers);
}

}  // namespace mien
