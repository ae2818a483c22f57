#pragma once

#include "base/files.h"

namespace mien {

// From now on, a file that this process reads cannot also be an OutputFile, whichever comes first and by
// whatever name, and no two OutputFiles can be open for one file. The second use is a UsageError. Standard
// input counts as read, and standard output as written. A program turns this on; a library does not.
void protect_inputs();

// Whatever opens a file for reading calls this, as open_file() does.
void note_input(const Path& path);
// For a file that was read in order to be saved again, such as a conversation.
void forget_input(const Path& path);

// OutputFile calls these.
void claim_output(const Path& path);
void release_output(const Path& path);

}  // namespace mien
