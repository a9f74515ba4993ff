// Turns results into tuples and dictionaries, from which the package makes its classes. Needs the GIL.
#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>
#include <string_view>

#include "api/explain.h"
#include "core/checker.h"

namespace snugfit::python {

namespace nb = nanobind;

// A name from a file need not be UTF-8.
[[nodiscard]] nb::object to_text(std::string_view text);

// `lower` and `upper`, as arrays that take the problem's memory.
[[nodiscard]] nb::tuple take_lifetimes(Problem& problem);

// The leading fields of snugfit.Result.
[[nodiscard]] nb::tuple to_python(Result result, std::uint64_t problem_digest);
// The keywords of snugfit.Check, snugfit.Explanation, snugfit.Problem and snugfit.Options.
[[nodiscard]] nb::dict to_python(const CheckResult& checked);
[[nodiscard]] nb::dict to_python(const Problem& problem, Explanation explanation);
[[nodiscard]] nb::dict to_python(Problem problem);
[[nodiscard]] nb::dict to_python(const Options& options);

}  // namespace snugfit::python
