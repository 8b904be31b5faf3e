"""Runs `lmcipher solve`, subbreaker and colossus on the same puzzles, and compares them.

Each puzzle gets a new process of each solver in turn, so the times include loading
the models. They are processor seconds, which other work on the machine disturbs least.
"""

import argparse
import math
import re
import resource
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from puzzles import Puzzle, letters, load, wrong_letters


def run(command: list[str | Path], text: str = "") -> str:
    return subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=False).stdout


def subbreaker(program: str, puzzle: Puzzle) -> str:
    return run([program, "break"], puzzle.ciphertext).split("Plaintext:")[1]


def colossus(folder: Path, puzzle: Puzzle) -> str:
    """Uses the settings of colossus's own test of Aristocrats."""
    with tempfile.TemporaryDirectory() as scratch:
        cipher = Path(scratch, "cipher.txt")
        cipher.write_text(letters(puzzle.ciphertext).upper() + "\n", encoding="utf-8")
        command: list[str | Path] = [folder / "colossus", "-type", "patristocrat", "-cipher", cipher, "-logprob"]
        command += ["-ngramsize", "4", "-ngramfile", folder / "english_quadgrams.txt"]
        output = run([*command, "-nrestarts", "8", "-nhillclimbs", "120000", "-seed", "1"])
    return str(re.findall(r"^>>>.*, ([A-Z ]+)$", output, re.MULTILINE)[-1])


def spent() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lmcipher")
    parser.add_argument("folder", type=Path, help="of puzzles")
    parser.add_argument("colossus", type=Path, help="a folder with the program and its quadgrams")
    parser.add_argument("--subbreaker", default="subbreaker")
    parser.add_argument("--most", type=int, default=70, help="puzzles of each set, evenly spaced")
    args = parser.parse_args()
    solvers: dict[str, Callable[[Puzzle], str]] = {
        "lmcipher": lambda p: run([args.lmcipher, "solve"], p.ciphertext),
        "subbreaker": lambda p: subbreaker(args.subbreaker, p),
        "colossus": lambda p: colossus(args.colossus, p),
    }

    print(
        f"{'set':14} {'solver':11} {'puzzles':>7} {'error':>7} {'exact':>7} {'median s':>9} {'mean s':>7} {'ratio':>6}"
    )
    for group in load(args.folder, 1, 1):
        if group.name not in ("aristocrats", "patristocrats"):
            continue
        puzzles = group.puzzles[:: math.ceil(len(group.puzzles) / args.most)]
        wrong: dict[str, list[int]] = {name: [] for name in solvers}
        seconds: dict[str, list[float]] = {name: [] for name in solvers}
        for puzzle in puzzles:
            for name, solver in solvers.items():
                before = spent()
                wrong[name].append(wrong_letters(solver(puzzle), puzzle))
                seconds[name].append(spent() - before)
        total = sum(len(letters(puzzle.plaintext)) for puzzle in puzzles)
        for name in solvers:
            median = statistics.median(seconds[name])
            print(
                f"{group.name:14} {name:11} {len(puzzles):7} {sum(wrong[name]) / total:7.2%}"
                f" {wrong[name].count(0) / len(puzzles):7.1%} {median:9.3f} {statistics.mean(seconds[name]):7.3f}"
                f" {median / statistics.median(seconds['lmcipher']):6.1f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
