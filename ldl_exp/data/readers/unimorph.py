"""UniMorph and SIGMORPHON files: a lemma, a form and tags on each line, between tabs."""

from itertools import zip_longest
from pathlib import Path

import pandas as pd

from ldl_exp.data.readers import headers
from ldl_exp.data.readers.files import read_lines
from ldl_exp.data.sheet import Sheet
from ldl_exp.digests import path_digest
from ldl_exp.errors import InputError

TAGS = r"[A-Z][^\s]*;[^\s]*|[A-Z.]+\|[A-Z0-9.|]+|[A-Z.]+|pos=\S+"
_FURTHER_TAGS = r"[A-Z][A-Z0-9.,+_/()-]*|[^\s|]*[;=][^\s|]*"
_NAMES = {"lemma": headers.LEXEME, "form": headers.FORM, "tags": headers.TAGS}
_MOST_COLUMNS = 20


def _unquoted(cell: str) -> str:
    """UniMorph quotes nothing, but a spreadsheet that saved the file may have."""
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def _named_places(first: list[str]) -> dict[str, int]:
    """Where the first line names our columns, if it is a header. An entry for the word "form" is none."""
    named = {
        ours: first.index(found)
        for ours, names in _NAMES.items()
        if (found := headers.find_standard_header(first, names))
    }
    others = pd.Series([cell for i, cell in enumerate(first) if i not in named.values()], dtype="str")
    has_tags = others.str.contains(";").any() or (len(named) < 2 and others.str.fullmatch(TAGS).any())
    return {} if has_tags else named


def _places(frame: pd.DataFrame, named: dict[str, int]) -> dict[str, int]:
    """Tags come last in UniMorph, and second in some SIGMORPHON years. The lemma stands before the form."""
    free = [place for place in frame.columns if place not in named.values()][: 3 - len(named)]
    if "tags" not in named:
        named = named | {"tags": max(reversed(free), key=lambda place: frame[place].str.fullmatch(TAGS).sum())}
        free.remove(named["tags"])
    return {ours: named[ours] if ours in named else free.pop(0) for ours in _NAMES}


def _are_tags(cells: pd.Series) -> bool:
    """As opposed to counts, spellings or a segmentation."""
    return 2 * cells.str.fullmatch(_FURTHER_TAGS).sum() > (cells != "").sum()


def read_unimorph(path: Path, encoding: str) -> Sheet:
    """The columns lemma, form and tags. A fourth column of features joins the tags; others stay as they are."""
    lines = read_lines(path, encoding)
    rows = [[_unquoted(cell.strip()) for cell in text.split("\t", _MOST_COLUMNS)] for _, text in lines]
    header = rows[0] if rows else []
    if named := _named_places(header):
        lines = [line for line, row in zip(lines, rows, strict=True) if row != header]
        rows = [row for row in rows if row != header]
    frame = pd.DataFrame(dict(enumerate(zip_longest(*rows, fillvalue=""))), dtype="str")
    frame = frame.reindex(columns=range(max(3, len(header), frame.shape[1]))).astype("str").fillna("")
    places = _places(frame, named)
    cells = frame[list(places.values())].set_axis(list(places), axis=1)
    if (faulty := ((cells["tags"] == "") | (cells["lemma"] == "")).to_numpy()).any():
        raise InputError(
            f"{path.name}, line {lines[faulty.argmax()][0]}: a lemma, a form and tags must stand here, with tabs "
            "between. Mend or remove the line; for a spreadsheet use dataset=table."
        )
    listed = cells["tags"].str.startswith("pos=")  # SIGMORPHON 2016 has commas between tags
    cells["tags"] = cells["tags"].mask(listed, cells["tags"].str.replace(",", ";"))
    cells["tags"] = cells["tags"].str.replace("|", ";")  # MorphyNet has a bar between the tags of two morphemes
    for place, further in frame.drop(columns=list(places.values())).items():
        title = header[place] if named and place < len(header) else ""
        if place == 3 and (not title or title.casefold().startswith(headers.TAGS)) and _are_tags(further):
            cells["tags"] = cells["tags"].mask(further != "", cells["tags"] + ";" + further)
        elif (further != "").any():
            cells[title if title and title not in cells else f"column_{place + 1}"] = further
    return Sheet.of(cells, [line for line, _ in lines], path.name, path_digest(path), None)
