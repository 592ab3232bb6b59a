# SPDX-License-Identifier: BSD-2-Clause
"""Prints each benchmark's table in Markdown, with its targets and whether they are met."""

import json
import math
import re
import sys
from pathlib import Path
from typing import Any, Callable

from samples import Samples, read_peers

POLICIES = ["blame", "growth", "lesser-evil", "size", "overuse", "kernel"]


def cell(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    if math.isnan(value):
        return "–"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def table(heads: list[str], rows: list[list[object]]) -> None:
    cells = [heads] + [[cell(value) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        print("|", " | ".join(text.ljust(width) for text, width in zip(row, widths)), "|")
    print()


def target(wanted: str, measured: str, is_met: bool) -> None:
    print(f"- {'Met' if is_met else 'NOT MET'}: {wanted}. Measured: {measured}.")


def ratio(dividend: float, divisor: float) -> float:
    return dividend / divisor if divisor else math.inf


def races(folder: Path) -> None:
    output = (folder / "output").read_text()
    cases = re.findall(r"^\S+ +\[(\S+) x\d+\] \S+ (\d+)/(\d+) ", output, re.MULTILINE)
    won = {kernel: sum(int(w) for k, w, _ in cases if k == kernel) for kernel, _, _ in cases}
    run = {kernel: sum(int(r) for k, _, r in cases if k == kernel) for kernel in won}
    table(["Kernel", "Races", "Won"], [[kernel, run[kernel], won[kernel]] for kernel in won])
    target("1,000 of 1,000 races won", f"{sum(won.values()):,} of {sum(run.values()):,}",
           sum(won.values()) >= 1000 and "\nFAIL " not in "\n" + output)


def peers(folder: Path) -> None:
    samples = read_peers(folder)
    rows: list[list[object]] = []
    for subject in samples.distinct("subject"):
        rows.append([subject])
        for domain in "slot", "machine":
            own = samples.where(subject=subject, domain=domain)
            ahead = own.where(killer="daemon")
            rows[-1] += [f"{len(ahead)} of {len(own)}", len(own.where(right="1")),
                         (own if subject == "kernel" else ahead).median("unused_kib") / 1024]
        rows[-1].append(len(samples.where(subject=subject, killer="nobody")))
    table(["", "Slot: ahead of the kernel", "Right victim", "Unused MiB",
           "Machine: ahead of the kernel", "Right victim", "Unused MiB", "Hung"], rows)
    table(["Runaway", "MiB/s reached"], [[kind, samples.where(kind=kind).median("mib_per_s")]
                                         for kind in samples.distinct("kind")])

    ahead = samples.where(killer="daemon")
    slot = ahead.where(subject="oomward", domain="slot").percentile("unused_kib", 100)
    slot_percent = 100 * slot / samples.where(domain="slot").median("limit_kib")
    ours, theirs = (ahead.where(subject=subject, domain="machine").median("unused_kib") / 1024
                    for subject in ("oomward", "earlyoom"))
    target("under 1% of a limit unused", f"{cell(slot_percent)}% at worst", slot_percent < 1)
    target("on the machine, at most a fifth of what earlyoom leaves",
           f"{cell(ours)} MiB against {cell(theirs)}", ours <= theirs / 5)


def reaction(folder: Path) -> None:
    samples = Samples.read(folder)
    sizes = samples.distinct("tasks")

    def ms(subject: str, tasks: str, percent: int) -> float:
        return samples.where(subject=subject, tasks=tasks).percentile("us", percent) / 1000

    table(["", "Tasks", "Rounds", "Median, ms", "99th percentile, ms"],
          [[subject, f"{int(tasks):,}", len(samples.where(subject=subject, tasks=tasks)),
            ms(subject, tasks, 50), ms(subject, tasks, 99)]
           for subject in samples.distinct("subject") for tasks in sizes])
    lost = len(samples.where(lost="1"))
    target("every round ends in a signal", f"{lost} lost to the kernel", not lost)
    for percent, name in (50, "median"), (99, "99th percentile"):
        leads = [ratio(ms("earlyoom", tasks, percent), ms("oomward-machine", tasks, percent))
                 for tasks in sizes]
        target(f"the machine's {name} 10 times faster than earlyoom's",
               ", ".join(map(cell, leads)) + " times", all(lead >= 10 for lead in leads))
        growths = [ratio(ms(subject, sizes[-1], percent), ms(subject, sizes[0], percent))
                   for subject in ("oomward-slot", "oomward-machine")]
        target(f"the {name} under twice as long at 10,000 tasks as at 100",
               f"{cell(growths[0])} times in a slot, {cell(growths[1])} on the machine",
               all(growth < 2 for growth in growths))


def pause(folder: Path) -> None:
    samples = Samples.read(folder)

    def ms(subject: str, domain: str, percent: int) -> float:
        return samples.where(subject=subject, domain=domain).percentile("us", percent) / 1000

    table(["", "Slot: median, ms", "Longest", "Machine: median, ms", "Longest"],
          [[subject, *(ms(subject, domain, percent)
                       for domain in ("slot", "machine") for percent in (50, 100))]
           for subject in samples.distinct("subject")])
    for domain in "slot", "machine":
        share = ratio(ms("oomward", domain, 50), ms("kernel", domain, 50))
        target(f"at most half the pause under the kernel alone ({domain})",
               f"{cell(share)} times", share <= 0.5)


def footprint(folder: Path) -> None:
    samples = Samples.read(folder)

    def figure(subject: str, name: str) -> float:
        return samples.where(subject=subject).median(name)

    table(["", f"Idle CPU in {cell(samples.median('seconds'))} s, ms", "Resident, KiB",
           "Of that unlocked"],
          [[subject, figure(subject, "cpu_us") / 1000, figure(subject, "resident_kib"),
            figure(subject, "unlocked_kib")] for subject in samples.distinct("subject")])
    cpu, memory = (ratio(figure("oomward", name), figure("earlyoom", name))
                   for name in ("cpu_us", "resident_kib"))
    target("at most a tenth of earlyoom's idle CPU", f"{cell(cpu)} times", cpu <= 0.1)
    target("at most earlyoom's resident memory, aiming for half",
           f"{cell(memory)} times, beside {cell(samples.median('map_bytes') / 1024)} KiB of maps",
           memory <= 1)
    unlocked = figure("oomward", "unlocked_kib")
    target("all of it locked", f"{cell(unlocked)} KiB unlocked", unlocked == 0)


def instructions(folder: Path) -> None:
    samples = Samples.read(folder)
    loads = {"faults": ("A page fault", 0.2), "forks": ("Fork, exit and wait", 1.0),
             "reads": ("Reading 64 KiB at a limit", 1.0)}

    def each(subject: str, load: str) -> float:
        own = samples.where(subject=subject, load=load)
        return own.median("instructions") / own.median("steps")

    table(["Instructions", "Kernel alone", "With oomward"],
          [[name, each("kernel", load), each("oomward", load)]
           for load, (name, _) in loads.items()])
    for load, (name, most_percent) in loads.items():
        percent = 100 * (each("oomward", load) / each("kernel", load) - 1)
        target(f"{name.lower()}, at most {most_percent:g}% more".replace("kib", "KiB"),
               f"{percent:.2f}%", percent <= most_percent)


def start(folder: Path) -> None:
    samples = Samples.read(folder)
    median_ms = {int(tasks): samples.where(tasks=tasks).median("ms")
                 for tasks in samples.distinct("tasks")}
    table(["Tasks", "Cgroups", "Start to guarding, ms"],
          [[f"{tasks:,}", f"{tasks // 10:,}", ms] for tasks, ms in median_ms.items()])
    over = median_ms[10000] / (median_ms[0] + 2 * max(median_ms[5000] - median_ms[0], 0))
    target("linear, so within 1.1 times the line through the first two",
           f"{cell(over)} times", over <= 1.1)


def read_json(folder: Path, name: str) -> Any:
    return json.loads(next(folder.glob(f"*/*/{name}.json")).read_text())


def decisions_in(row: dict[str, str], decisions: list[Any]) -> list[Any]:
    return [record for record in decisions if record["domain"] == row["domain"]
            and int(row["from_ms"]) <= record["mono_ns"] / 1e6 <= int(row["to_ms"])]


def mix(folder: Path) -> None:
    samples = Samples.read(folder)
    log = next(folder.glob("*/agent.jsonl")).read_text().splitlines()
    decisions = [record for record in map(json.loads, log) if record["event"] == "preempt"]
    incidents = samples.where(ending="culprit")
    firsts = [found[0] for row in incidents.rows if (found := decisions_in(row, decisions))]
    rows: list[list[object]] = []
    for policy in POLICIES:
        changes = {(change["domain"], change["incident"], change["victim"]["pid"]):
                   change["instead"] or {}
                   for change in read_json(folder, policy)["what_if"]["changes"]}
        right = sum(changes.get((first["domain"], first["incident"], first["victim"]["pid"]),
                                first["victim"]).get("comm") == "culprit" for first in firsts)
        rows.append([policy, right, f"{ratio(right, len(incidents)):.1%}"])
    table(["Policy", f"Right first victim, of {len(incidents)}", "Share"], rows)

    flawed = Samples([])
    for row in samples.rows:
        victims = {record["victim"]["comm"] for record in decisions_in(row, decisions)}
        wanted = {"culprit"} if row["ending"] == "culprit" else set()
        if victims != wanted or row["dead"] or row["kernel_kills"] != "0":
            flawed.rows.append(row)
            print("- Wrong:", *map("=".join, row.items()), "victims=" + ",".join(sorted(victims)))
    wins = len(incidents) - len(flawed.where(ending="culprit"))
    harmed = len(flawed.where(ending="near"))
    target("blame ends the culprit and nothing else in 99%", f"{wins} of {len(incidents)}",
           wins >= 0.99 * len(incidents))
    target("no kill without a culprit", f"{harmed} in {len(samples.where(ending='near'))} mixes",
           not harmed)


def precision(folder: Path) -> None:
    samples = Samples.read(folder)
    reports = {rule: read_json(folder, rule) for rule in ("wall", "margin")}
    keys = ["preemptions", "anticipated", "misterminated", "missed", "precision", "recall"]
    table(["Rule", *map(str.capitalize, keys)],
          [[rule, *(report[key] for key in keys)] for rule, report in reports.items()])
    wall = reports["wall"]
    target("at least 100 incidents and near misses",
           f"{len(samples.where(ending='culprit'))} and {len(samples.where(ending='near'))}",
           len(samples) >= 100)
    for key in "precision", "recall":
        target(f"{key} of 0.98 at the wall", cell(wall[key]), (wall[key] or 0) >= 0.98)


BENCHES: list[Callable[[Path], None]] = [races, peers, reaction, pause, footprint, instructions,
                                         start, mix, precision]


def main(results: Path, names: list[str]) -> None:
    for bench in BENCHES:
        if names and bench.__name__ not in names:
            continue
        folder = results / bench.__name__
        print(f"\n## {bench.__name__}\n")
        if (folder / "output").exists() or Samples.read(folder):
            bench(folder)
        else:
            print(f"Not measured; run `make bench-{bench.__name__}`.")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
