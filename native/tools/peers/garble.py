"""Makes garbled text for repair.py: writes PDFs, takes out their Unicode maps, and extracts their text.

usage: garble.py WIKIPEDIA CORPUS FOLDER [--held-out]

WIKIPEDIA is English prose, a paragraph a line, and CORPUS has a heldout.txt.gz for each other
language. --held-out draws from the second half of each text, on which nothing is tuned.
It needs pdftotext and pdftocairo, and Debian's Liberation, DejaVu, Carlito and Noto fonts.
"""

import argparse
import gzip
import io
import random
import re
import subprocess
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path

import pymupdf
import pypdf
from fpdf import FPDF
from pdfminer.high_level import extract_text
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

FONT_FOLDER = Path("/usr/share/fonts/truetype")
FACES = [
    "liberation/LiberationSerif-Regular.ttf",
    "dejavu/DejaVuSans.ttf",
    "crosextra/Carlito-Regular.ttf",
    "noto/NotoSerif-Regular.ttf",
    "liberation/LiberationSans-Bold.ttf",
]
CLEAR = ""  # in place of a face: a standard font, whose text extracts well
SIZE, LEADING, MARGIN, TOP = 9, 14, 40, 800

Run = tuple[str, str]  # a face, and text in it
Page = list[list[Run]]


def with_reportlab(page: Page, keep_ascii: bool = False) -> bytes:
    """Numbers each font's characters by first use, from 1."""
    out = io.BytesIO()
    canvas = Canvas(out)
    for row, line in enumerate(page):
        cursor = canvas.beginText(MARGIN, TOP - LEADING * row)
        for face, text in line:
            name = f"{face}{keep_ascii}" if face else "Helvetica"
            if face and name not in pdfmetrics.getRegisteredFontNames():
                font = TTFont(name, FONT_FOLDER / face, asciiReadable=keep_ascii)
                font.face.name += b"-ascii" * keep_ascii  # or the two would be taken for one font
                pdfmetrics.registerFont(font)
            cursor.setFont(name, SIZE)
            cursor.textOut(text)
        canvas.drawText(cursor)
    canvas.save()
    return out.getvalue()


def with_fpdf(page: Page) -> bytes:
    """Numbers characters by first use too, in two-byte codes."""
    pdf = FPDF(unit="pt")
    pdf.add_page()
    for face in {face for line in page for face, _ in line if face}:
        pdf.add_font(face, fname=FONT_FOLDER / face)
    for row, line in enumerate(page):
        x = float(MARGIN)
        for face, text in line:
            pdf.set_font(face or "helvetica", size=SIZE)
            text = text if face else text.encode("latin-1", "replace").decode("latin-1")
            pdf.text(x, MARGIN + LEADING * row, text)
            x += pdf.get_string_width(text)
    return bytes(pdf.output())


def with_mupdf(page: Page) -> bytes:
    """Uses the glyphs' numbers in the font, as word processors do."""
    document = pymupdf.open()
    sheet = document.new_page()
    for row, line in enumerate(page):
        x = MARGIN
        for face, text in line:
            file = str(FONT_FOLDER / face) if face else None
            name = f"F{FACES.index(face)}" if face else "helv"
            sheet.insert_text((x, MARGIN + LEADING * row), text, fontname=name, fontfile=file, fontsize=SIZE)
            x += pymupdf.Font(name if not face else None, file).text_length(text, SIZE)
    document.subset_fonts()
    return bytes(document.tobytes())


def with_ligatures(page: Page) -> bytes:
    """Has MuPDF shape and justify the text, in the first line's face."""
    document = pymupdf.open()
    sheet = document.new_page()
    css = f"@font-face {{font-family: f; src: url({page[0][0][0]})}}"
    css += f"* {{font-family: f; font-size: {SIZE}px; text-align: justify}}"
    text = " ".join(text for line in page for _, text in line).replace("&", "&amp;").replace("<", "&lt;")
    sheet.insert_htmlbox(sheet.rect + (MARGIN, MARGIN, -MARGIN, -MARGIN), text, css=css, archive=str(FONT_FOLDER))
    document.subset_fonts()
    return bytes(document.tobytes())


def with_cairo(page: Page) -> bytes:
    """Has cairo write the page again, as printing to a file does."""
    return run(["pdftocairo", "-pdf", "-", "-"], without_maps(with_mupdf(page)))


def run(command: list[str], data: bytes) -> bytes:
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout


def without_maps(pdf: bytes) -> bytes:
    document = pymupdf.open(stream=pdf)
    for xref in range(1, document.xref_length()):
        if document.xref_get_key(xref, "ToUnicode")[0] != "null":
            source = document.xref_object(xref).splitlines()
            document.update_object(xref, "\n".join(line for line in source if "/ToUnicode" not in line))
    return bytes(document.tobytes())


WRITERS: dict[str, Callable[[Page], bytes]] = {
    "reportlab": with_reportlab,
    "fpdf2": with_fpdf,
    "mupdf": with_mupdf,
    "cairo": with_cairo,
}
EXTRACTORS: dict[str, Callable[[bytes], str]] = {
    "pdfminer": lambda pdf: str(extract_text(io.BytesIO(pdf))),
    "pymupdf": lambda pdf: str(pymupdf.open(stream=pdf)[0].get_text()),
    "pdftotext": lambda pdf: run(["pdftotext", "-", "-"], pdf).decode(),
    "pdftotext-raw": lambda pdf: run(["pdftotext", "-raw", "-", "-"], pdf).decode(),
    "pypdf": lambda pdf: str(pypdf.PdfReader(io.BytesIO(pdf)).pages[0].extract_text()),
}


class Maker:
    def __init__(self, prose: dict[str, str], seed: int) -> None:
        self.prose, self.random = prose, random.Random(seed)

    def lines(self, length: int, language: str = "en") -> list[str]:
        text = self.prose[language]
        start = self.random.choice([stop.end() for stop in re.finditer(r"\. ", text[: -2 * length])])
        paragraphs = text[start : text.index(" ", start + length)].splitlines()
        return [line for paragraph in paragraphs for line in textwrap.wrap(paragraph, 90)]

    def page(self, length: int, language: str = "en", face: str | None = None) -> Page:
        face = self.random.choice(FACES) if face is None else face
        return [[(face, line)] for line in self.lines(length, language)]

    def hyphenated(self) -> Page:
        lines = textwrap.wrap(" ".join(self.lines(1500)), 60)
        for i in range(len(lines) - 1):
            if (word := lines[i + 1].split()[0]).isalpha() and len(word) > 6:
                lines[i], lines[i + 1] = f"{lines[i]} {word[:3]}-", lines[i + 1][3:]
        return [[(FACES[0], line)] for line in lines]

    def table(self) -> Page:
        face, draw = self.random.choice(FACES), self.random.randrange
        rows = [f"{1990 + i} {draw(99_999):,} {draw(999) / 10}% {draw(500)}" for i in range(15)]
        return self.page(800, face=face) + [[(face, row)] for row in rows]

    def heading(self) -> Page:
        title = " ".join(self.lines(30)[0].split()[:4]).title()
        return [[(FACES[4], title)], *self.page(1200, face=FACES[2])]

    def paragraphs(self) -> Page:
        faces = [*self.random.sample(FACES, 2), CLEAR] * 2
        return [line for face in faces for line in self.page(350, face=face)]

    def mid_line(self) -> Page:
        faces, page = self.random.sample(FACES, 2), []
        for line in self.lines(2000):
            cut = line.find(" ", self.random.randrange(len(line))) + 1
            page.append([(face, text) for face, text in zip(faces, (line[:cut], line[cut:]), strict=True) if text])
            faces.reverse()
        return page

    def from_pdfs(self) -> Iterator[tuple[str, str, str]]:
        """Yields a name, the garbled text and the true one."""
        pages = [("page", self.page(2000)) for _ in range(2)] + [("short", self.page(300)) for _ in range(2)]
        pages += [(language, self.page(1500, language)) for language in self.prose if language != "en"]
        layouts = self.hyphenated, self.table, self.heading, self.paragraphs, self.mid_line
        pages += [(layout.__name__, layout()) for layout in layouts]
        jobs = [(kind, page, name, write) for kind, page in pages for name, write in WRITERS.items()]
        jobs += [("ligatures", self.page(2000, face=face), "mupdf", with_ligatures) for face in FACES[1:4]]
        for language in "fr", "de", "es":
            jobs.append(("accents", self.page(1500, language), "reportlab", lambda page: with_reportlab(page, True)))
        for kind, page, writer, write in jobs:
            pdf, plain = without_maps(write(page)), "\n".join("".join(text for _, text in line) for line in page)
            for extractor, extract in EXTRACTORS.items():
                yield f"{kind}.{writer}.{extractor}", extract(pdf), plain

    def from_maps(self) -> Iterator[tuple[str, str, str]]:
        """Like from_pdfs, with codes that are drawn here."""
        for i in range(30):
            for length in 300, 2000:
                plain = "\n".join(self.lines(length))
                characters = sorted(set(plain) - {"\n"})
                style, codes = [
                    ("cid", [f"(cid:{n})" for n in range(1, 200)]),
                    ("private", [chr(0xE000 + n) for n in range(200)]),
                    ("printable", [chr(n) for n in [*range(33, 127), *range(192, 220)]]),
                ][i % 3]
                key = dict(zip(characters, self.random.sample(codes, len(characters)), strict=True))
                yield f"any{length}.{style}.none", "".join(key.get(c, c) for c in plain), plain
            plain, offset = "\n".join(self.lines(100)), self.random.choice([-29, -31, 3, 100, 0xF000])
            code = "(cid:{})".format if i % 2 and offset < 0 else chr
            yield "offset100.none.none", "".join(c if c == "\n" else code(ord(c) + offset) for c in plain), plain
        for _ in range(4):
            plain = garbled = "\n".join(self.lines(3000))
            for number, ligature in (14, "ffi"), (11, "ff"), (12, "fi"), (13, "fl"):
                garbled = garbled.replace(ligature, f"(cid:{number})")
            yield "tex.none.none", garbled, plain
            plain = "\n".join(self.lines(1500))
            lost = self.random.sample("bfgkpvwy,.T", 3)
            codes = ["\ufffd" if c in lost else c if c in " \n" else chr(0xE000 + ord(c) * 37 % 257) for c in plain]
            yield "replaced.none.none", "".join(codes), plain


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "wikipedia", "corpus", "folder":
        parser.add_argument(name, type=Path)
    parser.add_argument("--held-out", action="store_true")
    args = parser.parse_args()

    prose = {"en": args.wikipedia.read_text(encoding="utf-8")}
    for language in "de", "es", "fr", "it", "la":
        prose[language] = gzip.decompress((args.corpus / language / "heldout.txt.gz").read_bytes()).decode()
    for language, text in prose.items():
        prose[language] = text[len(text) // 2 :] if args.held_out else text[: len(text) // 2]
    maker = Maker(prose, seed=1 + args.held_out)
    args.folder.mkdir(parents=True, exist_ok=True)
    for i, (name, garbled, plain) in enumerate([*maker.from_pdfs(), *maker.from_maps()]):
        # Some extractors find another map in the font, and pdftotext drops most codes of some simple fonts.
        if garbled.split() != plain.split() and "reportlab.pdftotext" not in name:
            (args.folder / f"{name}.{i}.txt").write_bytes(garbled.encode(errors="replace"))
            (args.folder / f"{name}.{i}.plain").write_bytes(plain.encode())


if __name__ == "__main__":
    main()
