#include <fmt/format.h>

#include <string_view>

#include "cli/outline.h"
#include "text/unicode.h"

namespace mien::cli {
namespace {

constexpr std::string_view kEnd = R"(.SH ENVIRONMENT
.TP
.B MIEN_API_KEY
The key that clients of \fBmien serve\fR must send.
.TP
.B MIEN_LLM_KEY
The key for the server of \fB\-\-llm\fR.
.TP
.B MIEN_TTS_KEY
The key for the server of \fB\-\-tts\fR.
.TP
.B MIEN_DATA_DIR
The folder that holds models/ and assets/, in place of share/mien under the program's prefix.
.TP
.B MIEN_PROGRAM_DIR
The folder that holds the modules and the trainer, in place of lib/mien.
.SH EXIT STATUS
0 for success, 1 for bad input or a failure, and 2 for a wrong call.
Results go to standard output, and progress to standard error.
.SH SEE ALSO
share/doc/mien under the program's prefix has the full documentation, and the licence of each part in its file
copyright.
The shipped reply models are for non\-commercial use only.
)";

std::string escaped(std::string_view text) {
  std::string roff = text.starts_with('.') ? "\\&" : "";
  for (std::size_t offset = 0; offset < text.size();) {
    const char32_t letter = next_code_point(text, offset);
    if (letter == '-') {
      roff += "\\-";
    } else if (letter == '\\') {
      roff += "\\e";
    } else if (letter == '\'' || letter == '`') {
      roff += letter == '`' ? "\\(ga" : "\\(aq";  // and not curly quotes, which a shell would not read
    } else if (letter >= 0x80) {
      roff += fmt::format("\\[u{:04X}]", static_cast<unsigned>(letter));
    } else {
      roff += letter == '\n' ? ' ' : static_cast<char>(letter);
    }
  }
  return roff;
}

std::string entry(const OptionOutline& option) {
  std::string term = escaped(fmt::format("{}", fmt::join(option.names, ", ")));
  if (!term.empty()) term = "\\fB" + term + "\\fR";
  if (!option.value_name.empty()) {
    const std::string value =
        option.choices.empty() ? option.value_name : fmt::format("{}", fmt::join(option.choices, "|"));
    term += fmt::format("{}\\fI{}\\fR", term.empty() ? "" : " ", escaped(value));
  }
  const std::string usual = option.usual.empty() ? "" : " (" + option.usual + ")";
  return fmt::format(".TP\n{}\n{}\n", term, escaped(option.help + usual));
}

std::string examples(const CommandOutline& command) {
  if (command.examples.empty()) return "";
  std::string roff = ".PP\nExamples:\n.RS\n.EX\n";
  for (const std::string& example : command.examples) roff += escaped(example) + '\n';
  return roff + ".EE\n.RE\n";
}

void describe_subcommands(const CommandOutline& parent, const std::string& path, std::string& roff) {
  for (const CommandOutline& command : parent.subcommands) {
    const std::string name = path + ' ' + command.name;
    roff += fmt::format(".SS {}\n{}\n", escaped(name), escaped(command.summary));
    for (const OptionOutline& option : command.options) {
      if (option.names.empty() || option.names.back() != "--help") roff += entry(option);
    }
    roff += examples(command);
    describe_subcommands(command, name, roff);
  }
}

}  // namespace

std::string manual(const CommandOutline& program, const std::string& version) {
  std::string roff = fmt::format(
      ".TH MIEN 1 \"\" \"{0} {1}\" \"User Commands\"\n.nh\n.ad l\n.SH NAME\n{0} \\- {2}\n"
      ".SH SYNOPSIS\n.B {0}\n.I COMMAND\n.RI [ OPTION ]...\n.RI [ ARGUMENT ]...\n.SH DESCRIPTION\n",
      program.name, version, escaped(program.summary));
  for (const CommandOutline& command : program.subcommands) {
    roff += fmt::format(".TP 12\n.B {}\n{}\n", command.name, escaped(command.summary));
  }
  roff += examples(program) + ".SH OPTIONS\n";
  for (const OptionOutline& option : program.options) roff += entry(option);
  roff += ".SH COMMANDS\n";
  describe_subcommands(program, program.name, roff);
  return roff.append(kEnd);
}

}  // namespace mien::cli
