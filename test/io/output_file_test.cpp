#include "io/output_file.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>

#include "io/file_error.h"
#include "test/support/scratch_folder.h"

namespace snugfit {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

void replace(const std::string& path, std::string_view contents) {
  OutputFile output(path);
  output.write(contents);
  output.commit();
}

TEST(OutputFile, ShowsNothingUntilItCommits) {
  ScratchFolder folder;
  OutputFile output(folder.write("plan", "old"));
  EXPECT_THAT(folder.names(), ElementsAre("plan"));
  output.write("new");
  EXPECT_EQ(folder.read("plan"), "old");
  output.commit();
  EXPECT_EQ(folder.read("plan"), "new");
  EXPECT_THAT(folder.names(), ElementsAre("plan"));
}

TEST(OutputFile, LeavesNoTraceWhenAbandoned) {
  const ScratchFolder folder;
  OutputFile(folder.path("plan")).write("half");
  EXPECT_THAT(folder.names(), testing::IsEmpty());
}

TEST(OutputFile, LeavesNoTraceWhenKilled) {
  ScratchFolder folder;
  const int nameless = ::open(folder.path(".").c_str(), O_WRONLY | O_TMPFILE, 0600);
  if (nameless < 0) GTEST_SKIP() << "this file system has no nameless files";
  ::close(nameless);
  OutputFile output(folder.write("plan", "old"));
  EXPECT_EXIT((output.write("half"), std::raise(SIGKILL)), testing::KilledBySignal(SIGKILL), "");
  EXPECT_THAT(folder.names(), ElementsAre("plan"));
  EXPECT_EQ(folder.read("plan"), "old");
}

TEST(OutputFile, KeepsPermissions) {
  ScratchFolder folder;
  const std::string path = folder.write("plan", "old");
  const fs::perms usual = fs::status(path).permissions();
  fs::permissions(path, fs::perms(0640));
  replace(path, "new");
  EXPECT_EQ(fs::status(path).permissions(), fs::perms(0640));
  replace(folder.path("fresh"), "new");
  EXPECT_EQ(fs::status(folder.path("fresh")).permissions(), usual);
}

TEST(OutputFile, WritesThroughSymbolicLinks) {
  const ScratchFolder folder;
  fs::create_symlink("middle", folder.path("link"));
  fs::create_symlink(folder.path("plan"), folder.path("middle"));
  for (const char* contents : {"through a dangling link", "through a live link"}) {
    replace(folder.path("link"), contents);
    EXPECT_EQ(folder.read("plan"), contents);
    EXPECT_TRUE(fs::is_symlink(folder.path("link")));
  }
}

TEST(OutputFile, RefusesAnImpossiblePathAtOnce) {
  const ScratchFolder folder;
  fs::create_symlink("loop", folder.path("loop"));
  for (const std::string& path : {folder.path("no/plan"), folder.path("."), folder.path("new/"), folder.path("loop"),
                                  folder.path(std::string(300, 'x')), std::string("/dev/fd/987")}) {
    EXPECT_THROW(OutputFile{path}, FileError) << path;
  }
}

TEST(OutputFile, RefusesAReadOnlyFileOrFolder) {
  ScratchFolder folder;
  fs::permissions(folder.path("."), fs::perms::all);
  fs::permissions(folder.write("plan", "old"), fs::perms(0444));
  fs::create_directory(folder.path("closed"));
  fs::permissions(folder.path("closed"), fs::perms(0555));
  // Root may write anywhere.
  constexpr uid_t kNobody = 65534;
  const bool is_root = ::geteuid() == 0;
  if (is_root && ::setresuid(kNobody, kNobody, 0) != 0) GTEST_SKIP() << "cannot become another user";
  EXPECT_THROW(OutputFile{folder.path("plan")}, FileError);
  EXPECT_THROW(OutputFile{folder.path("closed/plan")}, FileError);
  EXPECT_THROW(prepare_output_folder(folder.path("closed")), FileError);
  if (is_root) {
    ASSERT_EQ(::setresuid(0, 0, 0), 0);
  }
}

}  // namespace
}  // namespace snugfit
