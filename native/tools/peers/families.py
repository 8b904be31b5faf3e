"""Measures `lmcipher solve`, with no hint of the type, on ciphers of every family.

`sets` solves challenge.jsonl and olympiad.jsonl, whose rows have id, kind, ciphertext and
plaintext. `noise` counts the texts without a solution that are called solved. `colossus`
runs that solver, told the type, beside ours. Each text gets a new process, and times are
processor seconds.
"""

import argparse
import difflib
import json
import os
import random
import re
import statistics
import string
import subprocess
import tempfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from puzzles import letters

# The share of its letters that an answer must have right.
SETS = {"challenge": 0.9, "olympiad": 0.95}


@dataclass(frozen=True)
class Case:
    name: str
    kind: str
    ciphertext: str
    plaintext: str
    least: float

    @property
    def held_out(self) -> bool:
        """A quarter of the cases are kept out of tuning."""
        return zlib.crc32(self.name.encode()) % 4 == 0

    def is_right(self, answer: str) -> bool:
        """The plaintexts were retyped, so an answer may gain or lose letters, but must keep their order."""
        got, want = letters(answer), letters(self.plaintext)
        if sum(a == b for a, b in zip(got, want, strict=False)) >= self.least * len(want):
            return True
        # Runs of letters are matched, since single ones are slow to match and agree by chance.
        run = 4
        runs = [[text[i : i + run] for i in range(len(text) - run + 1)] for text in (got, want)]
        blocks = difflib.SequenceMatcher(None, runs[0], runs[1], autojunk=False).get_matching_blocks()
        matched = {i for block in blocks if block.size for i in range(block.b, block.b + block.size + run - 1)}
        return len(matched) >= self.least * len(want)


def load(folder: Path, name: str) -> list[Case]:
    rows = map(json.loads, (folder / f"{name}.jsonl").read_text(encoding="utf-8").splitlines())
    return [Case(row["id"], row["kind"], row["ciphertext"], row["plaintext"], SETS[name]) for row in rows]


def timed(command: list[str], text: str) -> tuple[str, float]:
    """Runs a command with the path of a file that holds text as its last argument."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        print(text, file=file, flush=True)
        with subprocess.Popen([*command, file.name], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            output = process.stdout.read().decode() if process.stdout else ""
            usage = os.wait4(process.pid, 0)[2]
    return output, usage.ru_utime + usage.ru_stime


@dataclass(frozen=True)
class Outcome:
    plaintext: str
    solved: bool
    cipher: str
    seconds: float


def solve(lmcipher: str, text: str) -> Outcome:
    output, seconds = timed([lmcipher, "solve", "--json"], text)
    result = json.loads(output or "{}")
    names = " ".join([result.get("cipher", "refused"), *result.get("layers", [])])
    return Outcome(result.get("plaintext", ""), result.get("verdict") == "solved", names, seconds)


def measure_sets(args: argparse.Namespace) -> None:
    print(f"{'cases':36} {'count':>5} {'right':>5} {'solved':>6} {'wrongly':>7} {'median s':>8}  named")
    for name in SETS:
        cases = [case for case in load(args.folder, name) if re.search(args.kinds, case.kind)]
        groups: dict[str, list[tuple[bool, Outcome]]] = defaultdict(list)
        with ThreadPoolExecutor(args.jobs) as pool:
            outcomes = pool.map(lambda case: solve(args.lmcipher, case.ciphertext), cases)
            for case, outcome in zip(cases, outcomes, strict=True):
                right = case.is_right(outcome.plaintext)
                if not right:
                    print(f"  missed {case.name} ({case.kind}): {outcome.cipher}, solved {outcome.solved}", flush=True)
                labels = [f" {case.kind}", ", all", *[", held out"] * case.held_out]
                labels += [", not substitutions"] * (right and outcome.cipher != "substitution")
                for label in labels:
                    groups[name + label].append((right, outcome))
        for label, group in sorted(groups.items()):
            named = dict(Counter(o.cipher for _, o in group if o.solved)) if "," not in label else ""
            print(
                f"{label:36} {len(group):5} {sum(right for right, _ in group):5} {sum(o.solved for _, o in group):6}"
                f" {sum(o.solved and not right for right, o in group):7}"
                f" {statistics.median(o.seconds for _, o in group):8.2f}  {named}",
                flush=True,
            )


def columnar(text: str, rng: random.Random) -> str:
    width = rng.randint(4, 9)
    return "".join(text[column::width] for column in rng.sample(range(width), width))


def shifted(text: str, shifts: list[int]) -> str:
    return "".join(chr(97 + (ord(c) - 97 + shift) % 26) for c, shift in zip(text, shifts, strict=False))


def unknown_cipher(text: str, rng: random.Random) -> str:
    """Enciphers text in one of seven ways that the solver does not know."""
    n, key = len(text), [rng.randrange(26) for _ in range(rng.randint(3, 8))]
    turns = [rng.randrange(4) for _ in range(7)]
    rails = rng.sample(range(5), 5)
    pairs = rng.sample([a + b for a in string.ascii_lowercase for b in string.ascii_lowercase], 676)
    cells = [c for m in re.findall("(.)(.{0,2})", text) for c in m]
    ways: dict[str, Callable[[], str]] = {
        "double columnar": lambda: columnar(columnar(text, rng), rng),
        "Myszkowski": lambda: "".join(text[i] for i in sorted(range(n), key=lambda i: turns[i % 7])),
        "redefence": lambda: "".join(text[i] for i in sorted(range(n), key=lambda i: rails[min(i % 8, 8 - i % 8)])),
        "AMSCO": lambda: "".join("".join(cells[column::5]) for column in rails),
        "running key": lambda: shifted(text, [ord(c) - 97 for c in rng.sample(text, n)]),
        "progressive key": lambda: shifted(text, [key[i % len(key)] + i // len(key) for i in range(n)]),
        "pair substitution": lambda: "".join(
            pairs[26 * (ord(a) - 97) + ord(b) - 97] for a, b in zip(text[::2], text[1::2], strict=False)
        ),
    }
    return rng.choice(list(ways.values()))()


def noise(folder: Path, count: int) -> dict[str, list[tuple[str, str]]]:
    """Returns texts of 30 to 500 letters, each with the prose that it was made from."""
    prose, rng = re.sub("[^a-z]", "", letters((folder / "wikipedia.txt").read_text(encoding="utf-8"))), random.Random(1)
    makers: dict[str, Callable[[str], str]] = {
        "random letters": lambda text: "".join(rng.choices(string.ascii_lowercase, k=len(text))),
        "shuffled prose": lambda text: "".join(rng.sample(text, len(text))),
        "unknown ciphers": lambda text: unknown_cipher(text, rng),
    }

    def passage() -> str:
        start = rng.randrange(len(prose) - 500)
        return prose[start : start + rng.choice([30, 40, 50, 60, 80, 120, 250, 500])]

    return {name: [(make(p).upper(), p) for p in (passage() for _ in range(count))] for name, make in makers.items()}


def measure_noise(args: argparse.Namespace) -> None:
    for name, texts in noise(args.folder, args.count).items():
        with ThreadPoolExecutor(args.jobs) as pool:
            outcomes = list(pool.map(lambda pair: solve(args.lmcipher, pair[0]), texts))
        # A key of an unknown cipher may happen to be one of a known cipher too.
        wrong = [o for o, (_, plain) in zip(outcomes, texts, strict=True) if o.solved and letters(o.plaintext) != plain]
        print(f"{name}: {len(wrong)} of {len(texts)} wrongly solved", *wrong, sep="\n  ", flush=True)


# The type and settings of colossus for each kind, from its own tests and manual, but without the key's length.
COLOSSUS = {
    "vigenere": "vig -nrestarts 200 -nhillclimbs 500",
    "beaufort": "beau -nrestarts 600 -nhillclimbs 1500",
    "porta": "porta -maxcyclewordlen 15 -stochasticcycle -nrestarts 500 -nhillclimbs 800",
    "railfence": "railfence",
    "columnar": "transcol -nrestarts 40 -nhillclimbs 8000",
    "compcolumnar": "transcol -nrestarts 40 -nhillclimbs 8000",
    "playfair": "playfair -logprob -nrestarts 6 -nhillclimbs 400000 -inittemp 0.08 -backtrackprob 0.3",
    "hill": "hill -logprob -nrestarts 20 -nhillclimbs 40000 -inittemp 0.10 -backtrackprob 0.25",
}


def measure_colossus(args: argparse.Namespace) -> None:
    cases = [case for name in SETS for case in load(args.folder, name)]
    print(f"{'kind':14} {'cases':>5} {'ours':>5} {'seconds':>8} {'colossus':>8} {'seconds':>8}")
    for kind, settings in COLOSSUS.items():
        command = [
            f"{args.colossus}/colossus",
            "-ngramsize",
            "4",
            "-ngramfile",
            f"{args.colossus}/english_quadgrams.txt",
        ]
        command += [
            "-backtrackprob",
            "0.15",
            "-slipprob",
            "0.0005",
            "-seed",
            "1",
            "-type",
            *settings.split(),
            "-cipher",
        ]
        # colossus takes letters alone, so cases with a heading are left out.
        usable = [
            c for c in cases if c.kind == kind and "\n\n" not in c.ciphertext[:60] and re.search(args.kinds, kind)
        ]
        chosen = random.Random(1).sample(usable, min(args.count, len(usable)))
        ours, theirs, our_time, their_time = 0, 0, 0.0, 0.0
        for case in chosen:
            outcome = solve(args.lmcipher, case.ciphertext)
            output, seconds = timed(command, letters(case.ciphertext).upper())
            last = re.findall(r"^>>>.*", output, re.MULTILINE)[-1:]
            ours, our_time = ours + case.is_right(outcome.plaintext), our_time + outcome.seconds
            theirs, their_time = theirs + any(map(case.is_right, "".join(last).split(","))), their_time + seconds
        print(f"{kind:14} {len(chosen):5} {ours:5} {our_time:8.2f} {theirs:8} {their_time:8.2f}", flush=True)


def main() -> None:
    measures = {"sets": measure_sets, "noise": measure_noise, "colossus": measure_colossus}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("lmcipher")
    parser.add_argument("folder", type=Path, help="of puzzles")
    parser.add_argument("--colossus", help="a folder with the program and its quadgrams")
    parser.add_argument("--count", type=int, default=1000, help="texts of each sort of noise, or cases of each kind")
    parser.add_argument("--kinds", default="", help="a pattern that the kinds must match")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()
    measures[args.measure](args)


if __name__ == "__main__":
    main()
