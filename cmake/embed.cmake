# A script that writes the bytes of FILES into the C++ file OUTPUT: see apps/server/embedded.h.
set(entries "")
foreach(name IN LISTS FILES)
  file(READ ${name} hex HEX)
  file(SIZE ${name} size)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND entries "    {\"${name}\", {\"${escaped}\", ${size}}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"server/embedded.h\"

std::span<const mien::server::EmbeddedFile> mien::server::embedded_files() {
  static constexpr EmbeddedFile kFiles[] = {
${entries}  };
  return kFiles;
}
")
