#include "io/output_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <charconv>
#include <cstdio>
#include <utility>

#include "io/file_error.h"

namespace snugfit {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOwnDescriptors = "/proc/self/fd/";

}  // namespace

OutputFile::OutputFile(const std::string& path) : name_(path == "-" ? "standard output" : path), target_(path) {
  if (path == "-") {
    kind_ = Kind::kInherited;
    inherited_ = STDOUT_FILENO;
  } else {
    resolve_target();
  }
  probe();
}

OutputFile::~OutputFile() { discard(); }

bool OutputFile::is_standard_output() const { return inherited_ == STDOUT_FILENO; }

// Follows links one at a time, because the last may dangle, and because /dev/stdout must stop at its descriptor:
// replacing the file behind it would undo the shell's redirection.
void OutputFile::resolve_target() {
  constexpr int kMaxLinks = 40;
  std::error_code ignored;  // probe() reports a path that cannot be reached
  for (int links = 0; links < kMaxLinks; ++links) {
    if (fs::equivalent(target_.parent_path(), "/dev/fd", ignored)) {
      const std::string number = target_.filename();
      std::from_chars(number.data(), number.data() + number.size(), inherited_);
      kind_ = Kind::kInherited;
      return;
    }
    if (!fs::is_symlink(target_, ignored)) return;
    target_ = target_.parent_path() / fs::read_symlink(target_, ignored);
  }
  fail(ELOOP);
}

void OutputFile::probe() {
  if (kind_ == Kind::kInherited) {
    const int flags = ::fcntl(inherited_, F_GETFL);
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) fail(EBADF);
    return;
  }
  struct stat status {};
  if (::stat(target_.c_str(), &status) == 0) {
    if (S_ISDIR(status.st_mode)) fail(EISDIR);
    if (::access(target_.c_str(), W_OK) != 0) fail(errno);
    if (!S_ISREG(status.st_mode)) kind_ = Kind::kStream;
  } else if (errno != ENOENT || !target_.has_filename()) {
    fail(errno);
  }
  if (kind_ == Kind::kReplaced) {
    open_temporary();
    discard();
  }
}

void OutputFile::open() {
  if (kind_ == Kind::kReplaced) {
    open_temporary();
    return;
  }
  descriptor_ = kind_ == Kind::kInherited ? ::fcntl(inherited_, F_DUPFD_CLOEXEC, 0)
                                          : ::open(target_.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor_ < 0) fail(errno);
}

// `create` makes the file at a path, and returns false with errno set if it cannot.
template <class Create>
void OutputFile::name_temporary(Create create) {
  for (int attempt = 0; temporary_.empty(); ++attempt) {
    fs::path path = target_.parent_path() / fmt::format(".snugfit-{}-{}.tmp", ::getpid(), attempt);
    if (create(path.c_str())) {
      temporary_ = std::move(path);
    } else if (errno != EEXIST) {
      fail(errno);
    }
  }
}

// Such a file vanishes with the process, however that ends. Naming it later takes /proc.
bool OutputFile::open_nameless([[maybe_unused]] mode_t mode) {
#ifdef O_TMPFILE
  if (::access(kOwnDescriptors, F_OK) != 0) return false;
  descriptor_ = ::open((target_.parent_path() / ".").c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);
#endif
  return descriptor_ >= 0;
}

void OutputFile::open_temporary() {
  struct stat old {};
  const bool replacing = ::stat(target_.c_str(), &old) == 0;
  const mode_t mode = replacing ? 0600 : 0666;
  if (!open_nameless(mode)) {
    name_temporary([&](const char* path) {
      descriptor_ = ::open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
      return descriptor_ >= 0;
    });
  }
  if (!replacing) return;
  // Only root may give a file away, and some file systems have no modes: neither should cost the user a plan.
  if (::fchown(descriptor_, old.st_uid, old.st_gid) != 0) {
    [[maybe_unused]] const int ignored = ::fchown(descriptor_, static_cast<uid_t>(-1), old.st_gid);
  }
  ::fchmod(descriptor_, old.st_mode & 0777);
}

void OutputFile::write(std::string_view bytes) {
  if (descriptor_ < 0) open();
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) fail(errno);
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void OutputFile::commit(Durability durability) {
  if (descriptor_ < 0) open();
  if (kind_ == Kind::kReplaced) {
    // EINVAL comes from a file system that has nothing to sync.
    if (durability == Durability::kSynced && ::fsync(descriptor_) != 0 && errno != EINVAL) fail(errno);
    const std::string self = kOwnDescriptors + std::to_string(descriptor_);
    name_temporary(
        [&](const char* path) { return ::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0; });
  }
  if (::close(std::exchange(descriptor_, -1)) != 0) fail(errno);
  if (kind_ == Kind::kReplaced && std::rename(temporary_.c_str(), target_.c_str()) != 0) fail(errno);
  temporary_.clear();
}

void OutputFile::discard() {
  if (descriptor_ >= 0) ::close(std::exchange(descriptor_, -1));
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
  temporary_.clear();
}

void OutputFile::fail(int code) const { throw_system_error(name_, "cannot write", code); }

void create_folders(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw_system_error(folder, "cannot make the folder", error.value());
}

void prepare_output_folder(const fs::path& folder) {
  create_folders(folder);
  if (::access(folder.c_str(), W_OK | X_OK) != 0) throw_system_error(folder, "cannot write");
}

}  // namespace snugfit
