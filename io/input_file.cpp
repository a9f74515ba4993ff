#include "io/input_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "io/file_error.h"

namespace snugfit {

InputFile::InputFile(const std::string& path)
    : name_(path == "-" ? "standard input" : path),
      descriptor_(path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                              : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) throw_system_error(name_, "cannot read");
  if (struct stat status{}; ::fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode)) size_ = status.st_size;
}

InputFile::InputFile(InputFile&& other) noexcept
    : name_(std::move(other.name_)),
      descriptor_(std::exchange(other.descriptor_, -1)),
      size_(other.size_),
      peeked_(std::move(other.peeked_)),
      text_(other.text_) {}

InputFile::~InputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::string_view InputFile::peek() {
  std::string start(4096, '\0');
  start.resize(read(start));
  peeked_ = std::move(start);
  return peeked_;
}

std::string InputFile::read_all(std::size_t most) {
  if (size_ > most) throw_too_large(name_, most);
  std::string text;
  std::size_t filled = 0;
  while (filled == text.size()) {
    if (filled > most) throw_too_large(name_, most);
    const std::size_t wanted = std::max(size_ + 1, 2 * filled + 4096);
    text.resize(wanted > most / 2 && size_ == 0 ? most + 1 : wanted);  // a last small step would double the memory
    filled += read(std::span(text).subspan(filled));
  }
  text.resize(filled);
  return text;
}

std::size_t InputFile::read(std::span<char> bytes) {
  std::size_t filled = peeked_.copy(bytes.data(), bytes.size());
  peeked_.erase(0, filled);
  const std::size_t copied = text_.copy(bytes.data() + filled, bytes.size() - filled);
  text_.remove_prefix(copied);
  filled += copied;
  while (descriptor_ >= 0 && filled < bytes.size()) {
    const ssize_t count = ::read(descriptor_, bytes.data() + filled, bytes.size() - filled);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw_system_error(name_, "cannot read");
    if (count > 0) filled += static_cast<std::size_t>(count);
  }
  return filled;
}

}  // namespace snugfit
