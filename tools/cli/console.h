// What the command prints, other than plans.
#pragma once

#include <cstdio>
#include <exception>
#include <string>
#include <string_view>

#include "io/notes.h"

namespace snugfit::cli {

// To stdout or stderr. Throws FileError if the text does not get through.
void print(std::FILE* stream, std::string_view text);

// Starts each message.
void set_program_name(const char* name);

// One line on standard error. Never throws, because there would be nowhere to say so.
void print_message(std::string_view kind, std::string_view text) noexcept;
void print_notes(const Notes& notes);

// what(), unless that would hide a lack of memory.
[[nodiscard]] const char* cause_of(const std::exception& error);

// Ids may hold line ends and terminal escapes.
[[nodiscard]] std::string escape_controls(std::string_view text);

}  // namespace snugfit::cli
