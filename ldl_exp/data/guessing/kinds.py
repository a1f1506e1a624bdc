"""Which option of `dataset` reads a file or directory."""

import re
from itertools import pairwise
from pathlib import Path

import pandas as pd
from rapidfuzz.fuzz import ratio

from ldl_exp.data.datasets.table import Table
from ldl_exp.data.guessing.columns import FORM_NAMES, read_with_header
from ldl_exp.data.readers import headers, paralex
from ldl_exp.data.readers.cmudict import is_pronouncing_dictionary
from ldl_exp.data.readers.files import R_SUFFIXES, content_suffix, read_first_lines
from ldl_exp.data.readers.numbers import holds_numbers
from ldl_exp.data.readers.pyndl import is_event_header
from ldl_exp.data.readers.treebanks import is_treebank, list_treebank_files
from ldl_exp.data.readers.unimorph import TAGS
from ldl_exp.data.readers.workbooks import WORKBOOKS
from ldl_exp.errors import InputError

_SAMPLE_ROWS = 200
_MIN_SIMILARITY = 45  # percent of their letters, for the forms of one lexeme
_STANDARD_HEADERS = {"paralex": {"lexeme", "cell", "phon_form"}, "cldf": {"Language_ID", "Parameter_ID", "Form"}}
_VECTOR_VALUES = re.compile(r"([\s,;]-?[0-9]++(\.[0-9]++)?+([eE][-+]?[0-9]++)?+){4}\s*$")
_DIMENSION_NAME = re.compile(r'"?[A-Za-z_]{0,4}[0-9]+"?')


def _is_unimorph(lines: list[str]) -> bool:
    rows = [text.split("\t") for text in lines]
    tagged = sum(
        len(row) > 2 and any(re.fullmatch(TAGS, cell) and re.search("[;|]", cell) for cell in row[:3]) for row in rows
    )
    return 2 * tagged > len(rows) and not (len(rows[0]) > 3 and headers.has_standard_header(rows[0]))


def _is_vector_file(lines: list[str]) -> bool:
    """Return whether the rows end in signed decimal numbers, under no header or under numbered dimensions."""
    if len(lines) < 2 or not all(_VECTOR_VALUES.search(line[-200:]) for line in lines[1:20]):
        return False
    has_signed_decimals = 4 * sum(bool(re.search(r"-[0-9]\.[0-9]", line)) for line in lines) > len(lines)
    last_fields = re.split(r"[\s,;]+", lines[0].strip())[-2:]
    is_unnamed = _VECTOR_VALUES.search(lines[0][-200:]) or all(map(_DIMENSION_NAME.fullmatch, last_fields))
    return has_signed_decimals and bool(is_unnamed)


def _is_wide(cells: pd.DataFrame) -> bool:
    """Return whether most columns hold texts that resemble their neighbours', as the forms of a paradigm do."""
    texts = [column.tolist() for _, column in cells.head(_SAMPLE_ROWS).items() if not holds_numbers(column)]
    if len(texts) < 3 or headers.find_standard_header(cells, FORM_NAMES):
        return False
    alike = [sum(map(ratio, left, right, strict=True)) > _MIN_SIMILARITY * len(left) for left, right in pairwise(texts)]
    return sum(alike) >= 2 and 2 * sum(alike) > len(alike)


def _guess_directory_kind(directory: Path) -> str:
    if list_treebank_files(directory):
        return "conllu"
    if any(any(directory.glob(name)) for name in paralex.METADATA):
        return "paralex"
    tables = [file for file in directory.glob("*forms.csv") if not any(directory.glob("*metadata.json"))]
    return "paralex" if tables and "lexeme" in read_with_header(tables[0], Table()).cells else "cldf"


def _make_vector_file_error(path: Path) -> InputError:
    return InputError(
        f"{path.name} holds vectors, not a lexicon. Inspect the lexicon, and add semantics=embeddings (or "
        f"semantics=matrix, for a row per word) semantics.path={path}."
    )


def _guess_text_kind(path: Path, encoding: str) -> str | None:
    """Return None for a table."""
    lines = read_first_lines(path, encoding)[:_SAMPLE_ROWS]
    if is_treebank(path, lines):
        return "conllu"
    if lines and "\t" in lines[0] and is_event_header(lines[0]) and len(lines[0].split()) <= 3:
        return "pyndl"
    if _is_unimorph(lines):
        return "unimorph"
    if content_suffix(path) == ".dict" or is_pronouncing_dictionary(lines):
        return "cmudict"
    if _is_vector_file(lines):
        raise _make_vector_file_error(path)
    return None


def guess_kind(path: Path, table: Table) -> str:
    """Return the option of `dataset`. `table` has the user's settings, such as the encoding."""
    if path.is_dir():
        return _guess_directory_kind(path)
    suffix = content_suffix(path)
    if suffix == ".json" and re.search("package|metadata", path.name):
        return "paralex" if "package" in path.name else "cldf"
    if suffix in (".npy", ".npz"):
        raise _make_vector_file_error(path)
    is_text = suffix not in (*WORKBOOKS, *R_SUFFIXES)
    if is_text and (kind := _guess_text_kind(path, table.encoding)):
        return kind
    cells = read_with_header(path, table).cells
    for kind, names in _STANDARD_HEADERS.items():
        if is_text and names <= set(cells):
            return kind
    return "wide" if _is_wide(cells) else "table"
