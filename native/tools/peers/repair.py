"""Measures how well `lmcipher solve` repairs the texts that garble.py has made.

usage: repair.py LMCIPHER FOLDER [--only REGEX] [--by kind|source] [--mistakes]

White space is compared loosely. "Unmarked" is the share of characters that are
wrong, in an answer that is called solved and does not list them as unsure.
"""

import argparse
import json
import re
import resource
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

from rapidfuzz.distance import Levenshtein


def measure(lmcipher: str, file: Path, mistakes: bool) -> Counter[str]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([lmcipher, "solve", "--json", file], capture_output=True, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = json.loads(done.stdout or "{}")
    got = " ".join(result.get("plaintext", "").split())
    want = " ".join(file.with_suffix(".plain").read_text(encoding="utf-8").split())
    edits = Levenshtein.editops(want, got)
    missed = [want[edit.src_pos] for edit in edits if edit.tag != "insert"]
    fonts = [result, *result.get("stretches", [])]
    marked = "".join(font["key"].get(symbol, symbol) for font in fonts for symbol in font.get("unsure", []))
    solved = result.get("verdict") == "solved"
    unmarked = [got[e.dest_pos] for e in edits if e.tag != "delete" and solved and got[e.dest_pos] not in marked]
    if mistakes and edits:
        changes = Counter(
            want[c.src_start : c.src_end] + "→" + got[c.dest_start : c.dest_end]
            for c in edits.as_opcodes()
            if c.tag != "equal"
        )
        common = [f"{change[:20]}×{n}" for change, n in changes.most_common(8)]
        print(file.name, result.get("verdict"), result.get("language"), len(edits), len(unmarked), common)
    return Counter(
        texts=1,
        characters=len(want),
        errors=min(len(edits), len(want)),
        letters=sum(map(str.isalpha, want)),
        letter_errors=sum(map(str.isalpha, missed)),
        exact=not any(map(str.isascii, missed)),
        solved=solved,
        unmarked=len(unmarked),
        milliseconds=round(1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lmcipher")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", help="the files whose names match")
    parser.add_argument("--by", choices=["kind", "source"], default="kind", help="source: the writer and extractor")
    parser.add_argument("--mistakes", action="store_true", help="list them")
    args = parser.parse_args()

    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for file in sorted(args.folder.glob("*.txt")):
        if re.search(args.only, file.name):
            kind, writer, extractor, *_ = file.name.split(".")
            totals[kind if args.by == "kind" else f"{writer} {extractor}"] += measure(
                args.lmcipher, file, args.mistakes
            )
    print(f"{'':20} texts characters letters all-ASCII solved unmarked CPU-ms")
    for name, t in sorted(totals.items()):
        print(
            f"{name:20} {t['texts']:5} {1 - t['errors'] / t['characters']:10.2%}"
            f" {1 - t['letter_errors'] / t['letters']:7.2%} {t['exact']:9} {t['solved']:6}"
            f" {t['unmarked'] / t['characters']:8.3%} {t['milliseconds'] // t['texts']:6}"
        )


if __name__ == "__main__":
    main()
