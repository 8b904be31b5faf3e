"""Reduce results folders of `lmcipher experiment` to the JSON files that the site draws.

    python docs/results/reduce_selm.py game DIR > docs/results/game.json
    python docs/results/reduce_selm.py memorize NAME=DIR... > docs/results/memorize.json

Means, intervals and marks are read from each folder's report.md, so they are the command's own.
Each run keeps its command, and "messages" counts the different messages of a domain.
"""

import json
import math
import sys
from array import array
from pathlib import Path
from typing import Any

BINS = 36
BUILT_IN = {"prose", "technical", "random-words", "random-bytes"}

Json = dict[str, Any]


def lines(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def tables(folder: Path) -> list[list[list[str]]]:
    """Return the rows of each table in a folder's report, without the headings."""
    blocks = (folder / "report.md").read_text(encoding="utf-8").split("\n\n")
    return [
        [[cell.strip() for cell in row.strip("|").split("|")] for row in block.splitlines()[2:]]
        for block in blocks
        if block.startswith("|")
    ]


def commas(values: list[Any]) -> str:
    return ",".join(map(str, values))


def common_flags(settings: Json) -> str:
    values = settings["set"] | {name: commas(swept) for name, swept in settings.get("sweep", {}).items()}
    changes = "".join(f" --set {name}={value}" for name, value in values.items())
    return f"--variant {commas(settings['variants'])} --trials {settings['trials']} --seed {settings['seed']}{changes}"


def memorize(folder: Path) -> Json:
    settings = json.loads((folder / "settings.json").read_text(encoding="utf-8"))
    domains = [domain["Name"] for domain in settings["domains"]]
    # A built-in message is named after its domain, and one from a file after the file.
    built_in = all(d["Name"] in BUILT_IN and d["Messages"][0].startswith(d["Name"]) for d in settings["domains"])
    command = (
        f"lmcipher experiment memorize --model {commas([model.split()[0] for model in settings['models']])}"
        f" --length {commas(settings['lengths'])} --dim {commas(settings['dims'])} {common_flags(settings)}"
        + (f" --domain {commas(domains)}" if built_in else " " + " ".join(domains))
    )
    cells = []
    for model, variant, domain, tokens, dim, failed, steps, norm, *_ in tables(folder)[0]:
        mean, _, interval = steps.partition(" ± ")
        cells.append({
            "model": model, "variant": variant, "domain": domain,
            "tokens": int(tokens) if tokens.isdigit() else 0, "dim": int(dim) if dim.isdigit() else 0,
            "failed": int(failed.split()[0]),
            "steps": None if mean == "–" else float(mean),
            "interval": float(interval) if interval else None,
            "norm": None if norm == "–" else float(norm),
        })  # fmt: skip
    messages = len(settings["domains"][0]["Messages"])
    return {"command": command, "trials": settings["trials"], "messages": messages, "cells": cells}


def magnitudes(path: Path) -> float:
    """Return the L1 norm of a .npy file (version 1) of little-endian float32s."""
    data = path.read_bytes()
    return math.fsum(map(abs, array("f", data[10 + int.from_bytes(data[8:10], "little") :])))


def histogram(first: list[float], second: list[float]) -> Json:
    low, high = min(first + second), max(first + second)

    def count(values: list[float]) -> list[int]:
        counts = [0] * (BINS if high > low else 1)
        for value in values:
            counts[min(int((value - low) / (high - low or 1) * BINS), BINS - 1)] += 1
        return counts

    return {"low": float(f"{low:.7g}"), "high": float(f"{high:.7g}"), "first": count(first), "second": count(second)}


def game(folder: Path) -> Json:
    settings = json.loads((folder / "settings.json").read_text(encoding="utf-8"))
    model = settings["model"].split()[0]
    norms: dict[tuple[str, str, str], list[float]] = {}
    for trial in lines(folder / "results.jsonl"):
        if trial["memorised"]:
            at = trial["variant"], trial["message"]
            norms.setdefault((*at, "L2"), []).append(trial["norm"])
            norms.setdefault((*at, "L1"), []).append(magnitudes(folder / "theta" / f"{trial['key']}.npy"))
    marks = {(row[0], row[1]): row[2:] for row in tables(folder)[1]}
    matches = []
    for match in lines(folder / "attacks.jsonl"):
        variant, first, second = match["variant"], match["first"], match["second"]
        cells = marks[variant, second]
        matches.append({
            "variant": variant, "first": first, "second": second, "total": match["outcomes"][0]["total"],
            "right": [outcome["right"] for outcome in match["outcomes"]],
            "verdicts": [{"†": "win", "‡": "corrected"}.get(cell[-1], "") for cell in cells],
            "histograms": {n: histogram(norms[variant, first, n], norms[variant, second, n]) for n in ("L2", "L1")},
        })  # fmt: skip
    command = f"lmcipher experiment game --model {model} --length {settings['length']} {common_flags(settings)}"
    attacks = [f"{o['input']}/{o['classifier']}" for o in lines(folder / "attacks.jsonl")[0]["outcomes"]]
    return {
        "command": command, "model": model, "tokens": settings["length"], "trials": settings["trials"],
        "attacks": attacks, "matches": matches,
    }  # fmt: skip


def dump(value: object, depth: int) -> str:
    """Return JSON with a line for each row, so that a rerun's changes can be read in a diff."""
    if isinstance(value, dict) and any(isinstance(v, list | dict) for v in value.values()) and depth > 0:
        return "{\n" + ",\n".join(f"{json.dumps(k)}: {dump(v, depth - 1)}" for k, v in value.items()) + "\n}"
    if isinstance(value, list) and isinstance(value[0], dict):
        return "[\n" + ",\n".join(json.dumps(row, separators=(",", ":")) for row in value) + "\n]"
    return json.dumps(value)


def main() -> None:
    match sys.argv[1:]:
        case ["game", folder]:
            print(dump(game(Path(folder)), 1))
        case ["memorize", *runs] if runs and all("=" in run for run in runs):
            print(dump({name: memorize(Path(folder)) for name, folder in (run.split("=", 1) for run in runs)}, 2))
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
