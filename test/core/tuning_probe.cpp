// Prints one constant of a tuning build, for the tests that set it.
#include <cstdio>

#include "core/tuning.h"

int main() { std::printf("%d sixteenths\n", snugfit::tuning::kLadderAimAtBound); }
