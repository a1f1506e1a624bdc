"""pyndl's event files: after a header, each line has cues, outcomes and perhaps a count, between tabs."""

import io
from array import array
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ldl_exp.data.readers.files import ENCODING, MIB, make_binary_file_error, unpacked, unpacked_limit
from ldl_exp.data.readers.foreign_formats import SIGNATURE_BYTES, refuse_foreign_format
from ldl_exp.data.sheet import Sheet
from ldl_exp.digests import path_digest
from ldl_exp.errors import InputError
from ldl_exp.text import clean

MOST_EVENTS = 100_000_000
_MOST_DISTINCT = 3_000_000
_ALWAYS_UNPACKED = 1024 * MIB  # events repeat, so their files pack far better than tables
NO_OUTCOMES = "_"  # the form of an event without outcomes; divided at pyndl's separator, it gives no feature


def _distinct_lines(path: Path) -> tuple[list[str], np.ndarray]:
    """Each line once, in order of first appearance; and for every line of the file, its place among those."""
    places: dict[str, int] = {}
    order = array("i")
    with unpacked(path, unpacked_limit(path, _ALWAYS_UNPACKED)) as stream:
        refuse_foreign_format(head := stream.peek(SIGNATURE_BYTES)[:SIGNATURE_BYTES], path.name)
        if b"\0\0" in head:
            raise make_binary_file_error(path.name)
        text = io.TextIOWrapper(stream, ENCODING)
        try:
            while lines := text.readlines(MIB):
                order.extend([places.setdefault(line, len(places)) for line in lines])
                if len(order) > MOST_EVENTS or len(places) > _MOST_DISTINCT:
                    raise InputError(
                        f"{path.name} has too many events. Keep at most {MOST_EVENTS:,}, with fewer kinds."
                    )
        except UnicodeDecodeError:
            raise InputError(f"{path.name} is not UTF-8 text, as pyndl writes it. Save it so.") from None
    return list(places), np.array(order, dtype=np.int32)


def _event(text: str, place: str, needs_count: bool) -> tuple[str, str, int]:
    """A blank line has a count of 0."""
    fields = [clean(field) for field in text.split("\t")]
    if not any(fields):
        return "", "", 0
    while len(fields) > 2 and not fields[-1]:
        fields.pop()
    count = fields[2] if len(fields) == 3 else "" if needs_count else "1"
    if len(fields) not in (2, 3) or not fields[0] or not count.isdecimal() or len(count) > 9:
        raise InputError(
            f"{place}: an event is its cues, its outcomes and, "
            "if the header has one, a whole count. Put tabs between them."
        )
    return fields[0], fields[1] or NO_OUTCOMES, int(count)


def is_event_header(line: str) -> bool:
    return line.casefold().split()[:2] == ["cues", "outcomes"]


def read_events(path: Path) -> Sheet:
    """A row for each kind of event, with its `cues`, `outcomes` and `frequency`."""
    texts, order = _distinct_lines(path)
    if not texts or not is_event_header(texts[0]):
        raise InputError(
            f"{path.name} does not begin with the header of pyndl's events. Add a line: cues, tab, outcomes."
        )
    lines = 1 + np.unique(order, return_index=True)[1]
    needs_count = len(texts[0].split()) > 2
    parsed = [
        _event(text, f"{path.name}, line {line}", needs_count) for text, line in zip(texts[1:], lines[1:], strict=True)
    ]
    table = pd.DataFrame([("", "", 0), *parsed], columns=["cues", "outcomes", "count"]).assign(line=lines)
    counts = table["count"].to_numpy()[order]
    if counts.sum() > MOST_EVENTS:
        raise InputError(f"{path.name} has {counts.sum():,} events, and the limit is {MOST_EVENTS:,}. Keep fewer.")
    kinds = table[table["count"] > 0].groupby(["cues", "outcomes"], sort=False)
    events = np.repeat(kinds.ngroup().reindex(table.index, fill_value=-1).to_numpy(np.int32)[order], counts)
    rows = kinds["line"].first().reset_index()
    cells = rows[["cues", "outcomes"]].assign(frequency=np.bincount(events)).astype("str")
    return replace(Sheet.of(cells, rows["line"].tolist(), path.name, path_digest(path), "."), events=events)
