"""The sets of puzzles that solvers are measured on, and how an answer is marked."""

import json
import random
import re
import string
import unicodedata
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Puzzle:
    ciphertext: str
    plaintext: str
    alphabet: str = "random"
    keyword: str = ""


@dataclass(frozen=True)
class PuzzleSet:
    name: str
    puzzles: list[Puzzle]
    options: tuple[str, ...] = ()


def letters(text: str) -> str:
    """Keeps the letters, in lower case and without accents, but for the ñ."""
    parts = unicodedata.normalize("NFD", text.lower()).replace("n\u0303", "ñ")
    return re.sub("[^a-zñ]", "", parts)


def wrong_letters(answer: str, puzzle: Puzzle) -> int:
    got, want = letters(answer), letters(puzzle.plaintext)
    return len(want) - sum(a == b for a, b in zip(got, want, strict=False))


def same_keyword(found: str, puzzle: Puzzle) -> bool:
    """Keywords are the same if they give the same keyed alphabet."""

    def keyed(word: str) -> list[str]:
        return list(dict.fromkeys(letters(word) + string.ascii_lowercase))

    return "?" not in found and keyed(found) == keyed(puzzle.keyword)


def cut(prose: str, length: int, count: int, seed: int) -> list[Puzzle]:
    """Cuts passages of whole words, length characters long with their spaces, and gives each a random key."""
    passages = []
    for paragraph in prose.splitlines():
        bare = re.sub("['’]", "", paragraph).replace("ñ", "n")
        text = " ".join(filter(None, map(letters, re.split(r"[\W\d_]+", bare)))) + " "
        starts = (m.start() for m in re.finditer(r"\S+", text))
        passages += [text[at : at + length] for at in starts if text[at + length : at + length + 1] == " "]
    rng = random.Random(seed * 1000 + length)
    puzzles = []
    for passage in rng.sample(passages, min(count, len(passages))):
        key = "".join(rng.sample(string.ascii_uppercase, 26))
        puzzles.append(Puzzle(passage.translate(str.maketrans(string.ascii_lowercase, key)), passage))
    return puzzles


def read_half(path: Path, half: int | None) -> list[str]:
    """Reads a file's even lines (half 0), its odd lines (half 1) or all of them.

    Half 0 is for tuning. Half 1 is held out of all tuning, and the documented figures come from it.
    """
    lines = path.read_text(encoding="utf-8").splitlines()
    return lines if half is None else lines[half::2]


def load(folder: Path, count: int, seed: int, half: int | None = None) -> list[PuzzleSet]:
    """Reads wikipedia.txt and codebusters.jsonl, or a half of each, and historical.jsonl."""
    prose = "\n".join(read_half(folder / "wikipedia.txt", half))
    sets = [PuzzleSet(f"wikipedia-{n}", cut(prose, n, count, seed)) for n in (16, 32, 64, 128, 256)]

    groups: dict[str, list[Puzzle]] = {"aristocrats": [], "patristocrats": [], "spanish": [], "misspelled": []}
    for line in read_half(folder / "codebusters.jsonl", half):
        row = json.loads(line)
        name = "spanish" if row["language"] == "es" else "misspelled" if row["misspelled"] else row["kind"] + "s"
        groups[name].append(Puzzle(row["ciphertext"], row["plaintext"], row["alphabet"], row["keyword"] or ""))
    sets += [PuzzleSet(name, group, ("--lang", "es") if name == "spanish" else ()) for name, group in groups.items()]

    for line in (folder / "historical.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        options = ("--homophonic",) if row["kind"] == "homophonic" else ()
        sets.append(PuzzleSet(row["id"], [Puzzle(row["ciphertext"], row["plaintext"])], options))
    return [each for each in sets if each.puzzles]


def sentences(prose: str, count: int, seed: int) -> list[Puzzle]:
    """Gives random keys to whole sentences of 50 to 200 characters. Every fifth is written in groups of five."""
    found = {s for line in prose.splitlines() for s in re.split(r"(?<=[a-z]{3}[.?!])\s+", line.strip())}
    usable = sorted(s for s in found if 50 <= len(s) <= 200 and re.fullmatch(r"[A-Z][ -~’“”—]*[.?!]", s))
    rng = random.Random(seed)
    puzzles = []
    for i, sentence in enumerate(rng.sample(usable, min(count, len(usable)))):
        key = "".join(rng.sample(string.ascii_uppercase, 26))
        cipher = sentence.upper().translate(str.maketrans(string.ascii_uppercase, key))
        if i % 5 == 0:
            cipher = " ".join(re.findall(".{1,5}", re.sub("[^A-Z]", "", cipher)))
        puzzles.append(Puzzle(cipher, sentence))
    return puzzles
