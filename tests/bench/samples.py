# SPDX-License-Identifier: BSD-2-Clause
"""Reads what the benchmarks' guests measured: lines of NAME=VALUE words."""

import math
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Samples:
    rows: list[dict[str, str]]

    @staticmethod
    def read(folder: Path) -> "Samples":
        files = sorted(folder.glob("*/*/samples"), key=lambda file: file.stat().st_mtime)
        return Samples([dict(word.split("=", 1) for word in line.split())
                        for file in files for line in file.read_text().splitlines()])

    def __len__(self) -> int:
        return len(self.rows)

    def where(self, **wanted: str) -> "Samples":
        return Samples([row for row in self.rows if wanted.items() <= row.items()])

    def distinct(self, name: str) -> list[str]:
        return list(dict.fromkeys(row[name] for row in self.rows if name in row))

    def numbers(self, name: str) -> list[float]:
        return [float(row[name]) for row in self.rows if name in row]

    def percentile(self, name: str, percent: float) -> float:
        """By nearest rank. NaN without samples, so that no comparison with it holds."""
        numbers = sorted(self.numbers(name))
        return numbers[math.ceil(len(numbers) * percent / 100) - 1] if numbers else math.nan

    def median(self, name: str) -> float:
        return self.percentile(name, 50)


def read_peers(folder: Path) -> Samples:
    """MemAvailable is an estimate, so the machine is full where the kernel alone kills."""
    samples = Samples.read(folder)
    for kind in samples.distinct("kind"):
        races = samples.where(domain="machine", kind=kind)
        full_kib = races.where(subject="kernel").median("unused_kib")
        for row in races.rows:
            row["unused_kib"] = str(max(float(row["unused_kib"]) - full_kib, 0))
    return samples
