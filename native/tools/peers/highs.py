"""Set lmcipher's exact search beside HiGHS, which solves the integer program that lmcipher writes.

Usage: python native/tools/peers/highs.py check [--cbc] [--lmcipher PATH]
       python native/tools/peers/highs.py bench [--ciphers N] [--text FILE] [--lmcipher PATH]

check fails unless both reach the same optimum on a few short ciphers. bench times
both on one thread, which takes some minutes. Neither time counts loading: HiGHS's
is CPU time after it has read the program, and lmcipher's is its searchSeconds.
"""

import argparse
import json
import os
import random
import re
import statistics
import string
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# Each is a ciphertext and the options of solve.
CASES = [
    ("GUR SBK ENA BIRE GUR SEBMRA SVRYQ", "--lang en --order 1"),
    ("GURSB KENAB IREGU RSEBM RASVR YQ", "--lang en --order 1"),
    ("QWBSQW", "--lang en --order 2"),
    ("XYYX ZYW", "--lang en --order 2"),
    ("VG VF N PNG", "--lang en --order 2 --hint G=d --no-self"),
    ("QX ÑZWB", "--lang es --order 2"),
    ("Q WB", "--lang en --order 3"),
]
# The program's costs are rounded to 1e-7 bits.
TOLERANCE = 1e-5
LENGTHS = [2, 4, 8, 16, 32, 64, 128, 256]


@dataclass
class Solution:
    """What HiGHS made of a program."""

    bits: float
    seconds: float
    variables: int
    constraints: int


def highs(program: Path, *, exact: bool) -> Solution:
    """Solve a program. Unless exact, HiGHS may stop at its usual gap of 0.01%."""
    # Imported late: a child process's peak memory counts from that of its parent.
    import highspy

    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("threads", 1)
    if exact:
        solver.setOptionValue("mip_rel_gap", 0.0)
    if solver.readModel(str(program)) != highspy.HighsStatus.kOk:
        sys.exit("HiGHS could not read the program")
    start = time.process_time()
    solver.run()
    seconds = time.process_time() - start
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        sys.exit(f"HiGHS ended with {solver.getModelStatus()}")
    return Solution(solver.getInfo().objective_function_value, seconds, solver.getNumCol(), solver.getNumRow())


def cbc(program: Path) -> float:
    """Return CBC's optimum of a program."""
    log = subprocess.run(["cbc", program, "solve"], capture_output=True, text=True, check=True).stdout
    found = re.search(r"Result - Optimal solution found\s+Objective value:\s+(\S+)", log)
    if not found:
        sys.exit(f"CBC found no optimum:\n{log}")
    return float(found[1])


def solve(lmcipher: Path, ciphers: list[str], options: list[str]) -> tuple[list[dict[str, Any]], int]:
    """Return the proved results of solve --exact, and its peak memory in bytes."""
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as output:
        source.write("\n".join(ciphers).encode())
        source.seek(0)
        command = [str(lmcipher), "solve", "--exact", "--json", *options]
        child = subprocess.Popen(command, stdin=source, stdout=output, env=os.environ | {"GOMAXPROCS": "1"})
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        results = [json.loads(line) for line in output]
    # Statuses 1 and 3 say that a key reads badly, as a proved one of low order may.
    if child.returncode not in {0, 1, 3} or len(results) != len(ciphers) or not all(r.get("optimal") for r in results):
        sys.exit(f"{' '.join(command)} did not prove all of {ciphers}")
    return results, usage.ru_maxrss * 1024


def check(lmcipher: Path, program: Path, *, with_cbc: bool) -> None:
    """Exit with an error unless every solver agrees on every case."""
    for cipher, options in CASES:
        (ours,), _ = solve(lmcipher, [cipher], [*options.split(), "--force", "--write-lp", str(program)])
        theirs = highs(program, exact=True)
        optima = {"HiGHS": theirs.bits} | ({"CBC": cbc(program)} if with_cbc else {})
        others = ", ".join(f"{name} {bits:.6f}" for name, bits in optima.items())
        print(f"{cipher} ({options}): lmcipher {-ours['score']:.6f}, {others}", flush=True)
        if not all(abs(bits + ours["score"]) < TOLERANCE for bits in optima.values()):
            sys.exit("the optima differ")
        if (theirs.variables, theirs.constraints) != (ours["variables"], ours["constraints"]):
            sys.exit(f"HiGHS read {theirs.variables} variables and {theirs.constraints} constraints: {ours}")


def ciphers_of(text: str, length: int, count: int) -> list[str]:
    """Return runs of whole words, each of length characters, under random keys."""
    text = " " + " ".join(re.findall("[a-z]+", re.sub("['’]", "", text.lower()))) + " "
    starts = [i + 1 for i in range(len(text) - length - 1) if text[i] == text[i + length + 1] == " "]
    if len(starts) < count:
        sys.exit(f"the text has fewer than {count} passages of length {length}")
    generator = random.Random(length)
    ciphers = []
    for start in generator.sample(starts, count):
        key = "".join(generator.sample(string.ascii_uppercase, 26))
        ciphers.append(text[start : start + length].translate(str.maketrans(string.ascii_lowercase, key)))
    return ciphers


def race(lmcipher: Path, program: Path, cipher: str) -> tuple[float, float]:
    """Return lmcipher's seconds on a 2-gram cipher, as a median of five processes, and HiGHS's."""
    options = ["--lang", "en", "--order", "2"]
    ours = statistics.median(solve(lmcipher, [cipher], options)[0][0]["searchSeconds"] for _ in range(5))
    (result,), _ = solve(lmcipher, [cipher], [*options, "--force", "--write-lp", str(program)])
    theirs = highs(program, exact=False)
    if not -TOLERANCE < theirs.bits + result["score"] < 1e-4 * theirs.bits + TOLERANCE:
        sys.exit(f"on {cipher}, HiGHS reached {theirs.bits} bits and lmcipher {-result['score']}")
    print(f"  {cipher}: {ours * 1e3:.2f} ms, HiGHS {theirs.seconds:.1f} s, {theirs.seconds / ours:,.0f}x", flush=True)
    return ours, theirs.seconds


def bench(lmcipher: Path, program: Path, text: str, count: int) -> None:
    """Print the times of both."""
    slowest = 0.0
    print("3-gram, 50 ciphers of each length, all proved:")
    for length in LENGTHS:
        results, peak = solve(lmcipher, ciphers_of(text, length, 50), ["--lang", "en", "--order", "3", "--lines"])
        times = [r["searchSeconds"] * 1e3 for r in results]
        slowest = max(slowest, max(times) / 1e3)
        print(f"  {length}: median {statistics.median(times):.1f} ms, worst {max(times):.1f} ms, {peak / 1e6:.0f} MB")
    for length in (16, 32):
        print(f"2-gram, length {length}:", flush=True)
        ours, theirs = zip(*(race(lmcipher, program, c) for c in ciphers_of(text, length, count)), strict=True)
        print(f"  in all, lmcipher is {sum(theirs) / sum(ours):,.0f}x faster")
        if length == 16:
            print(f"  the slowest 3-gram search took {slowest / min(theirs):.2f} of HiGHS's fastest time here")


def main() -> None:
    """Run the check or the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=["check", "bench"])
    parser.add_argument("--cbc", action="store_true", help="check CBC too, which must be on the PATH")
    parser.add_argument("--ciphers", type=int, default=5, help="how many ciphers of each length HiGHS is timed on")
    parser.add_argument("--text", type=Path, default=Path(__file__).parents[2] / "internal/experiment/texts/prose.txt")
    parser.add_argument("--lmcipher", type=Path, default=Path("bin/lmcipher"))
    args = parser.parse_args()
    if args.ciphers < 1:
        parser.error("--ciphers must be 1 or more")
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "cipher.lp"
        if args.job == "check":
            check(args.lmcipher.resolve(), program, with_cbc=args.cbc)
        else:
            bench(args.lmcipher.resolve(), program, args.text.read_text(encoding="utf-8-sig"), args.ciphers)


if __name__ == "__main__":
    main()
