#include "base/files.h"

#include <atomic>

#include "base/parallel.h"
#include "support/helpers.h"

namespace mien {
namespace {

TEST(OutputFile, LeavesTheOldFileUntilItCommits) {
  const TempFolder folder;
  const Path path = folder.write("out.txt", "old");
  { OutputFile(path).stream() << "new"; }
  EXPECT_EQ(read_file(path, 100), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
  write_file(path, "new");
  EXPECT_EQ(read_file(path, 100), "new");
}

TEST(Files, ErrorsNameTheCause) {
  const TempFolder folder;
  const Path path = folder.write("in.txt", "12345");
  EXPECT_ERROR(write_file(folder.path() / "absent" / "out", "x"), "No such file");
  EXPECT_ERROR(write_file("/dev/full", "x"), "No space");
  EXPECT_ERROR(read_file(folder.path(), 100), "folder");
  EXPECT_ERROR(read_file(path, 4), "limit");
  EXPECT_ERROR(refuse_to_overwrite(path, folder.path() / "." / "in.txt"), "also an input");
}

TEST(ParallelFor, VisitsEachIndexOnceAndPassesOnErrors) {
  std::atomic<std::size_t> sum = 0;
  parallel_for(1000, [&](std::size_t index, int) { sum += index; });
  EXPECT_EQ(sum, 499500U);
  EXPECT_ERROR(parallel_for(9,
                            [](std::size_t index, int) {
                              if (index == 7) throw Error("seven");
                            }),
               "seven");
}

}  // namespace
}  // namespace mien
