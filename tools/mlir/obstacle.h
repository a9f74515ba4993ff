// Why an allocation cannot move into an arena.
#pragma once

#include <array>

namespace snugfit::plugin {

enum class Obstacle {
  kDynamicShape,
  kLayout,
  kMemorySpace,
  kElementType,
  kTooLarge,
  kEscapes,
  kDealloc,
  kConcurrent,
  kAddress,
  kUnknownUse
};

struct ObstacleText {
  const char* name;  // in the statistics
  const char* reason;
};

// In the order of Obstacle.
inline constexpr std::array kObstacleTexts{
    ObstacleText{"dynamic-shape", "its shape is dynamic"},
    ObstacleText{"layout", "its layout is not the identity"},
    ObstacleText{"memory-space", "no argument is an arena for its memory space"},
    ObstacleText{"element-type", "the size of its elements is not known"},
    ObstacleText{"too-large", "its size or alignment is past 2^61 bytes"},
    ObstacleText{"escapes",
                 "it escapes: it is stored, handed over, returned, carried round a loop, or used past its dealloc"},
    ObstacleText{"dealloc", "it may be freed out of sight, or by a dealloc that may free another buffer that stays"},
    ObstacleText{"concurrent", "it could be in use by several threads, or live twice at once"},
    ObstacleText{"address", "its address is taken, and MLIR would fold that to the address of the arena"},
    ObstacleText{"unknown-use", "it reaches an op or a function whose use of it is not known"},
};

}  // namespace snugfit::plugin
