#!/usr/bin/env python3
"""Captures the demo for the README, as an SVG that steps through three of its screens.

    cargo build --release && scripts/capture-demo.py [PROGRAM]

Needs tmux and git. Every cell comes from the program's own output.
"""

import html
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COLUMNS, ROWS = 120, 34
CELL_WIDTH, CELL_HEIGHT, MARGIN = 8.4, 17, 12
SECONDS_EACH = 5


def capture(program, folder):
    def tmux(*words):
        command = ["tmux", "-u", "-f", os.devnull, "-S", f"{folder}/tmux", *words]
        return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout

    def wait_for(*texts):
        deadline = time.monotonic() + 60
        while not all(text in tmux("capture-pane", "-p") for text in texts):
            if time.monotonic() > deadline:
                sys.exit(f"the demo never showed {texts}")
            time.sleep(0.05)
        return tmux("capture-pane", "-p", "-e", "-N")

    os.symlink(shutil.which("git"), f"{folder}/git")
    alone = ["env", "-i", f"HOME={folder}", f"PATH={folder}", "TERM=xterm-256color"]
    tmux("new", "-d", "-x", str(COLUMNS), "-y", str(ROWS), *alone, program, "demo")
    try:
        wait_for("? help")
        tmux("send-keys", "T", "j", "Enter")
        live = wait_for("cross-check", "confirmed", "refuted", "tok/s")
        wait_for("n new")
        tmux("send-keys", "t")
        triage = wait_for("Suggested fix")
        tmux("send-keys", "v")
        return [live, triage, wait_for("] hunk")]
    finally:
        tmux("send-keys", "C-c", "C-c")


def runs(screen):
    """Yields (row, column, text, style) for each stretch of one style."""
    style = {}
    flags = {1: "bold", 2: "dim", 3: "italic", 4: "underline", 7: "reverse"}
    ends = {22: ["bold", "dim"], 23: ["italic"], 24: ["underline"], 27: ["reverse"], 39: [38], 49: [48]}
    for row, line in enumerate(screen.splitlines()):
        column = 0
        for codes, text in re.findall(r"(?:\x1b\[([\d;]*)m)?([^\x1b]*)", line):
            codes = [int(code) for code in codes.split(";") if code]
            while codes:
                code = codes.pop(0)
                if code in (38, 48):
                    style[code], codes = "#%02x%02x%02x" % tuple(codes[1:4]), codes[4:]
                elif code in flags:
                    style[flags[code]] = True
                else:
                    style = {key: value for key, value in style.items() if code and key not in ends.get(code, [])}
            if text:
                yield row, column, text, dict(style)
            column += len(text)


def draw(screen, ground):
    boxes, words = [], []
    for row, column, text, style in runs(screen):
        ink, paper = style.get(38, "#fff"), style.get(48, ground)
        if style.get("reverse"):
            ink, paper = paper, ink
        x, y = column * CELL_WIDTH, row * CELL_HEIGHT
        if paper != ground:
            boxes.append(f'<rect x="{x:g}" y="{y}" width="{len(text) * CELL_WIDTH:g}" height="{CELL_HEIGHT}" fill="{paper}"/>')
        classes = " ".join(flag for flag in ("bold", "dim", "italic", "underline") if style.get(flag))
        # Each stretch is pinned to its cells, whichever font the reader has.
        for part in re.finditer(r"[!-~]+(?: [!-~]+)*|([^ -~])\1*", text):
            place = f'x="{x + part.start() * CELL_WIDTH:g}" y="{y + 13}" textLength="{len(part[0]) * CELL_WIDTH:g}"'
            words.append(f'<text {place} fill="{ink}" class="{classes}">{html.escape(part[0])}</text>')
    return "".join(boxes + words).replace(' class=""', "")


def picture(screens):
    ground = next(style[48] for *_, style in runs(screens[0]) if 48 in style)
    width, height = COLUMNS * CELL_WIDTH + 2 * MARGIN, ROWS * CELL_HEIGHT + 2 * MARGIN
    # A viewer that does not animate shows the first.
    scenes = "\n".join(
        f'<g class="scene" opacity="{int(place == 0)}" style="animation-delay:{place * SECONDS_EACH}s">{draw(screen, ground)}</g>'
        for place, screen in enumerate(screens)
    )
    return f"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:g} {height}" width="{width:g}" height="{height}">
<style>
text {{ font: 14px "DejaVu Sans Mono", Menlo, Consolas, monospace }}
.bold {{ font-weight: bold }} .dim {{ opacity: 0.6 }} .italic {{ font-style: italic }} .underline {{ text-decoration: underline }}
.scene {{ animation: show {len(screens) * SECONDS_EACH}s step-end infinite }}
@keyframes show {{ 0% {{ opacity: 1 }} {100 / len(screens):.2f}%, 100% {{ opacity: 0 }} }}
</style>
<rect width="100%" height="100%" rx="8" fill="{ground}"/>
<g transform="translate({MARGIN} {MARGIN})">
{scenes}
</g>
</svg>
"""


if __name__ == "__main__":
    program = Path(sys.argv[1]).resolve() if sys.argv[1:] else ROOT / "target/release/magpie-tui"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        screens = capture(str(program), folder)
    (ROOT / "docs/demo.svg").write_text(picture(screens), encoding="utf-8")
