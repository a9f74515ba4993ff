"""A static memory allocator for ML compilers.

>>> import snugfit
>>> result = snugfit.solve(lower=[0, 1, 2], upper=[2, 3, 4], size=[64, 32, 64])
>>> result.status, result.peak
('optimal', 96)
"""

from snugfit._batch import solve_many
from snugfit._core import Cancel, DeviceUnavailableError, FileError, InvalidProblemError
from snugfit._core import version as __version__
from snugfit._explanation import Explanation, Shortfall, explain
from snugfit._files import ModelError, dump, load
from snugfit._problem import Alias, Gap, MayShare, Operator, Options, Penalty, Pool, Problem
from snugfit._result import Contradiction, MethodStats, PoolResult, Result, Stats
from snugfit._solve import Check, check, lifetimes, solve

__all__ = [
    "Alias",
    "Cancel",
    "Check",
    "Contradiction",
    "DeviceUnavailableError",
    "Explanation",
    "FileError",
    "Gap",
    "InvalidProblemError",
    "MayShare",
    "MethodStats",
    "ModelError",
    "Operator",
    "Options",
    "Penalty",
    "Pool",
    "PoolResult",
    "Problem",
    "Result",
    "Shortfall",
    "Stats",
    "__version__",
    "check",
    "dump",
    "explain",
    "lifetimes",
    "load",
    "solve",
    "solve_many",
]
