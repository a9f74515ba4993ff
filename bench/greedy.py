"""The default solve against every baseline and omni, on each problem and its mirror image. Lists every loss."""

import json
from pathlib import Path

from bench.instances import with_mirror_images
from bench.process import measure
from bench.report import count, percent, row, table
from bench.setting import Setting


def peaks_on(setting: Setting, file: Path) -> dict[str, int]:
    """By algorithm, for those that gave a plan."""
    folder = setting.scratch / "comparison"
    measure(setting.product.binary, "bench", file, "--threads", 0, "--output", folder)
    results = map(json.loads, (folder / "results.jsonl").read_text(encoding="utf-8").splitlines())
    peaks = {result["algorithm"]: result["peak"] for result in results if result["peak"] is not None}
    if peer := setting.peer.allocate(file, "omni"):
        peaks["omni"] = peer.peak
    return peaks


def run(setting: Setting) -> None:
    table("The default solve and its best rival", "Problem", "Peak", "Rivals", "The best", "Its peak", "Above ours")
    losses: list[tuple[str, str, int, int]] = []
    never_higher: list[tuple[str, bool]] = []
    for name, file in with_mirror_images(setting.files, setting.scratch):
        rivals = peaks_on(setting, file)
        if not (ours := rivals.pop("snugfit", None)):
            raise ValueError(f"{name}: the default solve gave no plan that holds any bytes")
        best = min(rivals, key=rivals.__getitem__)
        row(name, count(ours), count(len(rivals)), best, count(rivals[best]), percent(rivals[best] / ours - 1))
        losses += [(name, rival, peak, ours) for rival, peak in rivals.items() if peak < ours]
        never_higher.append((name, ours <= rivals[best]))

    if losses:
        table("Losses", "Problem", "Rival", "Its peak", "Our peak", "Above theirs")
    for name, rival, peak, ours in losses:
        row(name, rival, count(peak), count(ours), percent(ours / peak - 1))
    setting.scorecard.judge_files("A peak no higher than any rival's", never_higher)
