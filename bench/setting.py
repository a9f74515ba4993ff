"""What every suite is given."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.peer import Peer
from bench.product import Product
from bench.report import Scorecard


@dataclass(frozen=True)
class Setting:
    files: list[Path]
    product: Product
    peer: Peer
    targets: dict[str, Any]
    scorecard: Scorecard
    scratch: Path
