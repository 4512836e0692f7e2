"""How much of real handbooks the readers keep: python -m tests.benchmarks.reading FOLDER [--misses]

Each PDF and Word file in the folder is read and cut into passages; nothing is indexed. What should be found is taken
from the file's bare text, without the readers:

headings   Entries of its contents pages that the body repeats at the start of a line. Found if a passage is under it.
sentences  Sentences of six words or more. Found if one passage has all the words, in order and with none between.
cells      The lines of FOLDER/cells.tsv: file, row label, column label, cell. "+" joins the parts of a label. Found if
           one stored row has the row label, and has the cell under the column label.

The handbooks are in these GitHub repositories. docs/figures.md has the last four files' scores while still unseen.

SandeepPandellapalli/Employee-Assistant-Chatbot-with-Retrieval-Augmented-Generation: Employee Handbook.pdf
city-of-hudson-oaks/policy-documents: Employee Handbook.docx
MikeBorman1/LangchainPDFChatbot: Employee-Handbook.pdf
pranav698/Enterprise-AI-Assistant: HR Policy Manual 2023.pdf
ajayzala08/ATS: Employee Handbook.docx
Samspei01/RAG-based-Chatbot-with-Flask-and-Google-Generative-AI: Employee-Handbook.pdf
jaik3n2th/pva: Staff Handbook.pdf
hrm-cvance/HRM-Knowledge: Employee Handbook.pdf
ojayedwards01/hr-policy-bot: documents/staff-handbook-africa.pdf
robwest2010-cyber/carestream: Staff Handbook.docx
ngb12161/Rb: Employee Handbook.pdf
satheeshsaravanan03/HR-Policy: SoftSuave-Employee-Handbook-2025.pdf, RFSUNY-Leave-Handbook.pdf
relevantzgit/rag-streamlit-gpt-demo: Employee_Handbook.pdf
FaisalZulfiqarr/handbook-rag: employee_handbook.pdf
"""

import argparse
import csv
import re
import unicodedata
from collections import Counter
from pathlib import Path
from zipfile import ZipFile

import pypdfium2 as pdfium
from lxml import etree
from rapidfuzz import fuzz, process

from policies import readers
from policies.passages import chunking

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
NUMBER = re.compile(
    r"^(?:(?i:section|chapter|part) )?(?:\d+(?:[.-]\d+)*[A-Z]?[.):]?|\(?(?:[IVX]+|[ivx]+|[A-Za-z])[.)])\s+"
)
BULLET = re.compile(r"^(?:[•◦▪●○■➢·*–\ue000-\uf8ff-]|o\s)\s*")
PAGE = re.compile(r"(?:[ .…_]{3,}(?:\d{1,3}|X+)|\s\d{1,3})\s*$")
SAME_HEADING = 90


def letters(text):
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold().replace("&", "and")))


def bare_lines(path):
    """A PDF's lines or a Word file's paragraphs. An empty line marks a break that no sentence crosses."""
    if path.suffix == ".docx":
        body = etree.fromstring(ZipFile(path).read("word/document.xml"))
        texts = (
            "".join(e.text or "" if e.tag == W + "t" else " " for e in p.iter(W + "t", W + "tab", W + "br"))
            for p in body.iter(W + "p")
        )
        return [line for text in texts for line in (" ".join(text.split()), "") if text.strip()]
    pages = [page.get_textpage().get_text_range().splitlines() for page in pdfium.PdfDocument(path)]
    pages = [[" ".join(line.split()) for line in page if line.strip()] for page in pages]
    repeats = Counter(key for page in pages for key in {re.sub(r"[\d\s]", "", line) for line in page[:3] + page[-3:]})
    running = {key for key, count in repeats.items() if count > len(pages) / 4}
    return [line for page in pages for line in ("", *page) if not line or re.sub(r"[\d\s]", "", line) not in running]


def contents(lines):
    """The entries, and the lines after them. They end where the first of them stands again, as a heading."""
    filled = [(at, line) for at, line in enumerate(lines) if line]
    for place, (_, line) in enumerate(filled[: len(filled) // 4]):
        is_paged = all(PAGE.search(text) for _, text in filled[place : place + 8])
        if is_paged or re.fullmatch(r"(?:table of )?contents:?|index", line, re.I):
            entries = []
            for at, text in filled[place + (not is_paged) :]:
                name = NUMBER.sub("", PAGE.sub("", text)).strip(" .…")
                is_prose = len(name.split()) > 12 or (len(name.split()) > 6 and name[0].islower())
                if not PAGE.search(text) and (is_prose or letters(name) in map(letters, entries[:2])):
                    return entries, lines[at:]
                entries += [name] if len(letters(name)) > 2 else []
    return [], lines


def sentences_of(lines):
    text = ""
    for above, line in zip(["", *lines], lines, strict=False):
        marker = NUMBER.match(line) or BULLET.match(line)
        # A short line is a heading or the end of a paragraph.
        runs_on = line and above and not marker and (line[0].islower() or len(above) > 70) and not above.isupper()
        text += (" " if runs_on else "\n") + line[marker.end() if marker else 0 :]
    pieces = re.split(r"\n|(?<=[a-z)”]{2}[.?!]) (?=[A-Z{\[])", text)
    return [piece for piece in pieces if re.fullmatch(r"[A-Z{\[].*[a-z)”][.?!]", piece) and len(piece.split()) >= 6]


def has_heading(entry, keys):
    return process.extractOne(letters(entry), keys, scorer=fuzz.ratio, score_cutoff=SAME_HEADING) is not None


def has_sentence(sentence, kept):
    """Where the bare text has a capital inside a word, that may be a ligature, which a reader may mend."""
    pieces = re.split(r"(?:(?<=[a-z])|(?<=\b[A-Z]))[A-Z](?=[a-z])", sentence)
    return re.search(".{1,3}".join(map(letters, pieces)), kept) is not None


def has_cell(rows, row_label, column_label, cell):
    for row in rows:
        if all(letters(part) in letters(row.text) for part in row_label.split("+")):
            for header, text in row.cells:
                if letters(text) == letters(cell) and all(
                    letters(p) in letters(header) for p in column_label.split("+")
                ):
                    return True
    return False


def measure(path, cells):
    """For each measure, everything that should be found and whether it was."""
    reading = readers.read(path.read_bytes(), path.name)
    passages = chunking.split(reading)
    lines = bare_lines(path)
    entries, body = contents(lines)
    openings = [
        letters(part) for line in body for name in [NUMBER.sub("", line)] for part in (name, re.split("[.:(]", name)[0])
    ]
    sections = [letters(NUMBER.sub("", name)) for name in {reading.title, *(h for p in passages for h in p.headings)}]
    sections += [letters(name.split("(")[0]) for passage in passages for name in passage.headings[-1:]]
    kept = "|".join(letters(f"{' '.join(passage.headings[-1:])} {passage.text}") for passage in passages)
    rows = [block for block in reading.blocks if block.cells]
    return {
        "headings": [(entry, has_heading(entry, sections)) for entry in entries if has_heading(entry, openings)],
        "sentences": [(sentence, has_sentence(sentence, kept)) for sentence in sentences_of(body)],
        "cells": [(" / ".join(cell), has_cell(rows, *cell)) for name, *cell in cells if name == path.name],
    }


def share(results):
    found = sum(is_found for _, is_found in results)
    return f"{found}/{len(results)} {found / len(results):.1%}" if results else "-"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--misses", action="store_true", help="also list what was not found")
    options = parser.parse_args()
    labels = options.folder / "cells.tsv"
    cells = list(csv.reader(labels.read_text().splitlines(), delimiter="\t")) if labels.exists() else []
    totals = {"headings": [], "sentences": [], "cells": []}
    print(f"{'':24}" + "".join(f"{name:>20}" for name in totals))
    for path in sorted(path for path in options.folder.iterdir() if path.suffix in (".pdf", ".docx")):
        results = measure(path, cells)
        print(f"{path.name[:24]:24}" + "".join(f"{share(found):>20}" for found in results.values()))
        for name, found in results.items():
            totals[name] += found
            for text, is_found in found if options.misses else ():
                if not is_found:
                    print(f"    {name}: {text[:200]}")
    print(f"{'all':24}" + "".join(f"{share(found):>20}" for found in totals.values()))


if __name__ == "__main__":
    main()
