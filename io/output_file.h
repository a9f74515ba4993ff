// A destination that gets all of its new contents or none.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <string_view>

#include "io/sink.h"

namespace snugfit {

// A regular file is written beside its final place, with no name where the file system allows, and put there by
// commit(). Standard output ("-"), pipes and devices cannot be replaced, so they are written directly. Every member
// throws FileError.
class OutputFile final : public Sink {
 public:
  // With kSynced, even a power cut leaves the old contents or the new.
  enum class Durability { kSynced, kUnsynced };

  // Finds out now whether the path can be written, but leaves nothing on disk.
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() override;

  void write(std::string_view bytes) override;
  void commit(Durability durability = Durability::kSynced);

  [[nodiscard]] bool is_standard_output() const;

 private:
  enum class Kind { kInherited, kStream, kReplaced };

  void resolve_target();
  void probe();
  void open();
  void open_temporary();
  [[nodiscard]] bool open_nameless(mode_t mode);
  template <class Create>
  void name_temporary(Create create);
  void discard();
  [[noreturn]] void fail(int code) const;

  std::string name_;
  std::filesystem::path target_;  // with symbolic links followed
  Kind kind_ = Kind::kReplaced;
  int inherited_ = -1;  // the descriptor that "-" or /dev/fd/N names
  int descriptor_ = -1;
  std::filesystem::path temporary_;  // empty while it has no name
};

// Makes the folder and its parents, as far as they are missing. Throws FileError.
void create_folders(const std::filesystem::path& folder);
// The same, and finds out now whether files can be written in it.
void prepare_output_folder(const std::filesystem::path& folder);

}  // namespace snugfit
