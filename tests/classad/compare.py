# SPDX-License-Identifier: BSD-2-Clause
"""Compares the ClassAd evaluator with HTCondor's own. Usage: compare.py EVALUATE [COUNT [SEED]]"""

import collections
import pathlib
import random
import subprocess
import sys
from collections.abc import Callable

import classad2  # type: ignore[import]

HERE = pathlib.Path(__file__).parent
ATTRIBUTES = """Cores = 8
Share = 0.75
Owner = "Alice"
Held = false
Total = Cores * 2048 + Spare ?: 100
Chained = Total / cores - SHARE
Sizes = { 512, 1024.5, Total, undefined }
Site = [ Cap = 3; Scaled = Cap * Cores; Inner = [ Cap = 2.5; Both = Cap + Scaled ] ]
"""
NUMBERS = (
    "0 1 2 3 7 64 1023 2048000 9223372036854775807 0.0 0.5 2.5 1e3 1.25e-2 true FALSE Cores "
    "share MY.Total Chained Held Site.Scaled Site.Inner.Both"
).split()
OTHERS = (
    'undefined UNDEFINED error Missing TARGET.Memory Owner "alice" "Bob" "" "12.5" "true" Sizes '
    'Site Site.Missing Site.Cores Site["cap"]'
).split()
# Those that take only integers are rare, or most expressions would end as errors.
INFIXES = "|| && || && + - * / + - * < <= > >= == != =?= =!= is ISNT".split() * 4
INFIXES += "% | ^ & << >> >>>".split()
OF_ONE = (
    "isUndefined isError isBoolean isInteger isReal isString isList isClassAd int real bool "
    "floor ceiling round size"
).split()


def term(draw: random.Random, depth: int) -> str:
    """Something that may stand beside any operator."""
    if depth <= 0 or draw.random() < 0.3:
        return draw.choice(NUMBERS if draw.random() < 0.93 else OTHERS)

    def inner() -> str:
        return expression(draw, depth - 1)

    def items() -> str:
        return "{" + ", ".join(inner() for _ in range(draw.randrange(4))) + "}"

    def cased(name: str) -> str:
        return draw.choice([name, name.lower(), name.upper()])

    forms: list[Callable[[], str]] = [
        lambda: f"({inner()})",
        lambda: f"({inner()})",
        lambda: f"({inner()})",
        lambda: f"({inner()}) ?: ({inner()})",
        lambda: f"{cased('ifThenElse')}({inner()}, {inner()}, {inner()})",
        lambda: f"{cased(draw.choice(OF_ONE))}({inner()})",
        lambda: f"{cased(draw.choice(OF_ONE))}({inner()})",
        lambda: f"{cased(draw.choice(['min', 'max', 'sum', 'avg']))}({items()})",
        lambda: f"{draw.choice(['pow', 'quantize'])}({inner()}, {inner()})",
        lambda: f"{draw.choice(['member', 'quantize'])}({inner()}, {items()})",
        lambda: f"{draw.choice(['Sizes', items()])}[{inner()}]",
    ]
    return draw.choice(forms)()


def expression(draw: random.Random, depth: int) -> str:
    """Operators follow each other without brackets, so that precedence decides."""
    words = []
    for _ in range(draw.choice([1, 1, 2, 2, 3, 4])):
        prefix = draw.choice("!!!!--+~") if draw.random() < 0.1 else ""
        words += [draw.choice(INFIXES), prefix + term(draw, depth)]
    if depth > 0 and draw.random() < 0.15:
        words += ["?", expression(draw, depth - 1), ":", expression(draw, depth - 1)]
    return " ".join(words[1:])


def theirs(ad: str) -> str:
    value = classad2.parseOne(ad, classad2.ParserType.Old).eval("X")
    if isinstance(value, classad2.Value):
        return f"{value.name.lower()} "
    if isinstance(value, int):
        return f"{'boolean' if isinstance(value, bool) else 'integer'} {int(value)}"
    if isinstance(value, float):
        return f"real {value.hex()}"
    if isinstance(value, str):
        return f"string {value}"
    return "list " if isinstance(value, list) else "record "


def ours(program: str, ads: list[str]) -> list[str]:
    text = "".join(ad + "\0" for ad in ads)
    output = subprocess.run([program], input=text, text=True, stdout=subprocess.PIPE, check=True)
    return [
        f"real {float.fromhex(line[5:]).hex()}" if line.startswith("real ") else line
        for line in output.stdout.splitlines()
    ]


def policy_ads() -> list[tuple[str, bool]]:
    """Each policy at sizes around its limit, and whether it must fire there."""
    ads = []
    for line in (HERE / "policies.txt").read_text().splitlines():
        if line.startswith("#"):
            continue
        limit, policy = line.split(" ", 1)
        sizes = [int(limit), int(limit) + 1] if int(limit) else [0, 10**6, 10**9]
        job = (HERE / "job.ad").read_text() + f"JobStatus = 2\nX = {policy}\n"
        for size in sizes:
            ad = f"{job}ResidentSetSize = {size}\nResidentSetSize_RAW = {size}\n"
            fires = size > int(limit) if int(limit) else policy.startswith("time() > 0")
            ads.append((ad, fires))
    return ads


def main(program: str, count: str = "10000", seed: str = "1") -> int:
    draw = random.Random(int(seed))
    policies = policy_ads()
    ads = [ad for ad, _ in policies]
    ads += [f"{ATTRIBUTES}X = {expression(draw, draw.randrange(4))}\n" for _ in range(int(count))]
    expected = [theirs(ad) for ad in ads]
    wrong = [
        f"{ad.rpartition('X = ')[2].strip()}\n  HTCondor: {want}\n  oomward:  {got}"
        for ad, want, got in zip(ads, expected, ours(program, ads), strict=True)
        if want != got
    ]
    wrong += [
        f"{ad.rpartition('X = ')[2].strip()}\n  HTCondor: {want}, against policies.txt"
        for (ad, fires), want in zip(policies, expected)
        if fires != (want == "boolean 1")
    ]
    for line in sorted(wrong, key=len)[:20]:
        print(line)
    print(f"{classad2.version()}: {len(policies)} policy cases and {count} random expressions")
    print(dict(collections.Counter(want.split()[0] for want in expected).most_common()))
    print(f"{len(wrong)} disagreements")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
