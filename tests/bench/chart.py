# SPDX-License-Identifier: BSD-2-Clause
"""Draws the races beside the peers as SVG: a row for each daemon, and a bar for each measure."""

import math
import sys
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from samples import Samples, read_peers

LABEL_WIDTH = 172
PANEL_WIDTH = 230
BAR_WIDTH = 150
HEAD_HEIGHT = 52
ROW_HEIGHT = 24
OURS, THEIRS, TRACK, INK = "#0b6bcb", "#7d8793", "#eceff2", "#1c2128"


def add(parent: Element, tag: str, text: str = "", **attributes: object) -> None:
    named = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
    SubElement(parent, tag, named).text = text


def bars(own: Samples, most_mib: float) -> list[tuple[float, str]]:
    """Each panel's share of a full bar, and its label."""
    ahead, right = len(own.where(killer="daemon")), len(own.where(right="1"))
    mib = unused_mib(own)
    return [(ahead / len(own), f"{ahead} of {len(own)}"),
            (right / len(own), f"{right} of {len(own)}"),
            (0, "never first") if math.isnan(mib) else (mib / most_mib, f"{mib:.0f} MiB")]


def unused_mib(own: Samples) -> float:
    return own.where(domain="machine", killer="daemon").median("unused_kib") / 1024


def chart(samples: Samples) -> Element:
    subjects = {name: samples.where(subject=name) for name in samples.distinct("subject")
                if name != "kernel"}
    most_mib = max(1, *(mib for mib in map(unused_mib, subjects.values()) if not math.isnan(mib)))
    heads = [("Ahead of the kernel", "in a slot and on the machine"),
             ("Right victim", "the runaway, and nothing else"),
             ("Memory left unused", "on the machine; less is better")]
    width = LABEL_WIDTH + PANEL_WIDTH * len(heads) + 10
    height = HEAD_HEIGHT + ROW_HEIGHT * len(subjects) + 10
    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "role": "img", "fill": INK,
                          "viewBox": f"0 0 {width} {height}", "width": str(width),
                          "font-family": "sans-serif", "font-size": "13"})
    add(svg, "title", "oomward beside other out-of-memory daemons")
    add(svg, "rect", width=width, height=height, fill="white")
    for panel, (head, note) in enumerate(heads):
        add(svg, "text", head, x=LABEL_WIDTH + panel * PANEL_WIDTH, y=22, font_weight="bold")
        add(svg, "text", note, x=LABEL_WIDTH + panel * PANEL_WIDTH, y=39, font_size=12)
    for row, (name, own) in enumerate(subjects.items()):
        top, is_ours = HEAD_HEIGHT + row * ROW_HEIGHT, name == "oomward"
        add(svg, "text", name.replace("-tuned", ", tuned"), x=LABEL_WIDTH - 12, y=top + 13,
            text_anchor="end", font_weight="bold" if is_ours else "normal")
        for panel, (share, label) in enumerate(bars(own, most_mib)):
            left = LABEL_WIDTH + panel * PANEL_WIDTH
            add(svg, "rect", x=left, y=top, width=BAR_WIDTH, height=16, fill=TRACK)
            add(svg, "rect", x=left, y=top, width=round(share * BAR_WIDTH), height=16,
                fill=OURS if is_ours else THEIRS)
            add(svg, "text", label, x=left + BAR_WIDTH + 6, y=top + 13)
    return svg


if __name__ == "__main__":
    drawing = chart(read_peers(Path(sys.argv[1]) / "peers"))
    indent(drawing)
    print(tostring(drawing, encoding="unicode"))
