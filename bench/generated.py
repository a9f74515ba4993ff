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
    "dataflow": (("dataflow",), (1_000, 100_000)),
    "devices": (("planted",), (100_000, 1_000_000)),
    "interfaces": (("training",), (100, 10_000, 1_000_000)),
    "warm": (("planted",), (100, 150, 200)),
    "page": (("training",), (1_000, 100_000, 1_000_000)),
}
# For the suite interfaces: a file's name, its shape and constraints, and its numbers of buffers.
BEYOND_LIFETIMES = (
    ("graph-{}.json", ("dataflow",), (100, 100_000)),
    ("clocks-{}.csv", ("training", "--constraints", "streams"), (100, 1_000_000)),
    ("choices-{}.json", ("training", "--constraints", "branches,may-share"), (100, 100_000)),
)
USUAL_RECIPE = (("training", "inference", "planted"), (1_000, 20_000))


def problems_for(suite: str, product: Product, folder: Path) -> list[Path]:
    if suite == "structured":
        return [EXAMPLES]
    shapes, counts = RECIPES.get(suite, USUAL_RECIPE)
    recipes = [(shape + ("-{}.json" if shape == "dataflow" else "-{}.csv"), (shape,), counts) for shape in shapes]
    return [
        product.generate(folder / name.format(buffers), *words, "--buffers", buffers)
        for name, words, sizes in (*recipes, *(BEYOND_LIFETIMES if suite == "interfaces" else ()))
        for buffers in sizes
    ]
