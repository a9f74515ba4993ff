"""The problems that a suite runs on when it is given none."""

from pathlib import Path

from bench.product import Product

EXAMPLES = Path(__file__).parent.parent / "examples"
# For each suite: the shapes, and their numbers of buffers.
RECIPES = {
    "tight": (("planted",), (60, 100, 150)),
    "hard": (("training",), (5_000, 20_000, 50_000)),
    "methods": (("planted", "tiled"), (100, 1_000)),
    "threads": (("planted",), (1_000, 10_000)),
    "scale": (("training",), (100_000, 1_000_000, 10_000_000)),
    "devices": (("planted",), (100_000, 1_000_000)),
    "interfaces": (("training",), (100, 10_000, 1_000_000)),
    "warm": (("planted",), (100, 150, 200)),
    "page": (("training",), (1_000, 100_000, 1_000_000)),
}
USUAL_RECIPE = (("training", "inference", "planted"), (1_000, 20_000))


def problems_for(suite: str, product: Product, folder: Path) -> list[Path]:
    if suite == "structured":
        return [EXAMPLES]
    shapes, counts = RECIPES.get(suite, USUAL_RECIPE)
    return [
        product.generate(folder / f"{shape}-{buffers}.csv", shape, "--buffers", buffers)
        for shape in shapes
        for buffers in counts
    ]
