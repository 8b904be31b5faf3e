"""Measures how far the verdicts, marks and probabilities of `lmcipher solve` can be trusted.

usage: calibration.py LMCIPHER FOLDER PROSE [--half 0|1]

The puzzles are the English ones of FOLDER/codebusters.jsonl, and sentences of
FOLDER/wikipedia.txt and of the text file PROSE. Tune on half 0 and report half 1.
"""

import argparse
import json
from bisect import bisect_right
from pathlib import Path

from accuracy import solve
from puzzles import Puzzle, PuzzleSet, letters, read_half, sentences

# The lower ends of the bands of stated probability.
BANDS = [0, 0.3, 0.5, 0.7, 0.9, 0.98, 0.999]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lmcipher")
    parser.add_argument("folder", type=Path)
    parser.add_argument("prose", type=Path)
    parser.add_argument("--half", type=int, choices=(0, 1), default=1)
    args = parser.parse_args()

    rows = map(json.loads, read_half(args.folder / "codebusters.jsonl", args.half))
    puzzles = [Puzzle(row["ciphertext"], row["plaintext"]) for row in rows if row["language"] == "en"]
    for path in (args.folder / "wikipedia.txt", args.prose):
        puzzles += sentences("\n".join(read_half(path, args.half)), 750, 1)
    results = solve(args.lmcipher, PuzzleSet("all", puzzles), [])

    right = [letters(r["plaintext"]) == letters(p.plaintext) for r, p in zip(results, puzzles, strict=True)]
    solved = [(ok, bool(r["unsure"])) for r, ok in zip(results, right, strict=True) if r["verdict"] == "solved"]
    print(f"{len(puzzles)} puzzles, {sum(right)} exactly right, {len(solved)} solved")
    print(f"solved with some letter marked: {sum(marked for _, marked in solved)}")
    print(f"solved with a wrong letter: {sum(not ok for ok, _ in solved)}")
    print(f"solved with a wrong letter and none marked: {solved.count((False, False))}")
    print(f"{'from':>6} {'answers':>7} {'stated':>7} {'right':>7}")
    for band, start in enumerate(BANDS, 1):
        found = [(r["probability"], ok) for r, ok in zip(results, right, strict=True)]
        found = [(p, ok) for p, ok in found if bisect_right(BANDS, p) == band]
        if found:
            stated, true = (sum(column) / len(found) for column in zip(*found, strict=True))
            print(f"{start:6} {len(found):7} {stated:7.1%} {true:7.1%}")


if __name__ == "__main__":
    main()
