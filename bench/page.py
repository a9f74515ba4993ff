"""The time that a report's page takes to open, and to draw a frame, in headless Chromium."""

import re
import shutil
import subprocess
from pathlib import Path

from bench.process import measure
from bench.report import count, duration, row, table
from bench.setting import Setting

BROWSER = "chromium-headless-shell"


def page_seconds(page: Path) -> tuple[float | None, float | None]:
    """The time to open the page, and the median time of a frame while zooming. None without the browser."""
    if shutil.which(BROWSER) is None:
        return None, None
    with page.open("a", encoding="utf-8") as file:
        file.write(f"<script>{Path(__file__).with_name('page_frames.js').read_text(encoding='utf-8')}</script>")
    flags = ["--no-sandbox", "--disable-gpu", "--window-size=1600,1000", "--enable-logging=stderr", "--dump-dom"]
    command = [BROWSER, *flags, page.as_uri()]
    log = subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True).stderr
    found = re.search(r"opened ([\d.]+) frame ([\d.]+)", log)
    if found is None:
        raise ValueError(f"the page did not draw: {log}")
    return float(found[1]) / 1000, float(found[2]) / 1000


def run(setting: Setting) -> None:
    table("The page", "File", "Buffers", "Size", "Opens", "Frame")
    plan, page = setting.scratch / "plan.csv", setting.scratch / "page.html"
    smooth: list[tuple[str, bool | None]] = []
    for file in setting.files:
        buffers = setting.product.solve_once(file, "--work-limit", 0, output=plan).buffers
        measure(setting.product.binary, "report", file, plan, "--output", page)
        size = f"{page.stat().st_size / 1e6:.2f} MB"
        opens, frame = page_seconds(page)
        row(file.stem, count(buffers), size, duration(opens), duration(frame))
        if buffers <= setting.targets["smooth_buffers"]:
            smooth.append((file.stem, None if frame is None else frame <= setting.targets["frame_seconds"]))
    limits = duration(setting.targets["frame_seconds"]), count(setting.targets["smooth_buffers"])
    setting.scorecard.judge_files("A frame in {}, up to {} buffers".format(*limits), smooth)
