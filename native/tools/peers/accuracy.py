"""Measures the accuracy of `lmcipher solve` on a folder of puzzles.

usage: accuracy.py LMCIPHER FOLDER [--half 0|1] [--only REGEX] [--mistakes] [-- SOLVE OPTIONS]
"""

import argparse
import json
import re
import subprocess
import time
from pathlib import Path
from typing import Any

from puzzles import PuzzleSet, letters, load, same_keyword, wrong_letters


def solve(lmcipher: str, puzzles: PuzzleSet, options: list[str]) -> list[dict[str, Any]]:
    lines = ["--lines"] if len(puzzles.puzzles) > 1 else []
    text = "\n".join(p.ciphertext for p in puzzles.puzzles)
    command = [lmcipher, "solve", "--json", *lines, *puzzles.options, *options]
    done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=False)
    results = [json.loads(line) for line in done.stdout.splitlines()]
    if len(results) != len(puzzles.puzzles):
        raise SystemExit(done.stderr)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lmcipher")
    parser.add_argument("folder", type=Path)
    parser.add_argument("options", nargs="*")
    parser.add_argument("--only", default="", help="the sets whose names match")
    parser.add_argument("--half", type=int, choices=(0, 1), default=1, help="0 to tune on, 1 to report")
    parser.add_argument("--count", type=int, default=300, help="Wikipedia ciphers of each length")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--mistakes", action="store_true", help="list them")
    args = parser.parse_intermixed_args()

    print(f"{'set':18} {'puzzles':>7} {'error':>7} {'exact':>7} {'keywords':>9} {'refused':>7} {'seconds':>7}")
    for puzzles in load(args.folder, args.count, args.seed, args.half):
        if not re.search(args.only, puzzles.name):
            continue
        start = time.perf_counter()
        pairs = list(zip(solve(args.lmcipher, puzzles, args.options), puzzles.puzzles, strict=True))
        seconds = time.perf_counter() - start
        wrong = [wrong_letters(result.get("plaintext", ""), puzzle) for result, puzzle in pairs]
        error = sum(wrong) / sum(len(letters(puzzle.plaintext)) for puzzle in puzzles.puzzles)
        found = [same_keyword(result.get("keyword", "?"), puzzle) for result, puzzle in pairs if puzzle.keyword]
        refused = sum(result.get("verdict", "unreadable") == "unreadable" for result, _ in pairs)
        print(
            f"{puzzles.name:18} {len(pairs):7} {error:7.2%} {wrong.count(0) / len(pairs):7.1%}"
            f" {f'{sum(found)}/{len(found)}' if found else '':>9} {refused:7} {seconds:7.1f}",
            flush=True,
        )
        for n, (result, puzzle) in zip(wrong, pairs, strict=True):
            if n and args.mistakes:
                print(f"  want {puzzle.plaintext!r} {puzzle.keyword}\n   got {result.get('plaintext')!r}", end=" ")
                print(*(result.get(field, "") for field in ("keyword", "verdict", "language", "unsure", "error")))


if __name__ == "__main__":
    main()
