"""Datasets of several tables that a JSON file describes: what Paralex and CLDF have in common."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from pathlib import Path

import pandas as pd
from pydantic import BaseModel, ValidationError

from ldl_exp.data.readers.delimited import read_delimited_rows
from ldl_exp.data.readers.files import ENCODING, check_expanded_size, read_text
from ldl_exp.data.readers.frequency_tables import join_frequencies
from ldl_exp.data.readers.spreadsheets import sheet_of
from ldl_exp.data.sheet import Sheet
from ldl_exp.errors import InputError, listing


@dataclass(frozen=True)
class Column:
    """`titles` may stand for it in the header. `missing` are its spellings of no value, for which it has `default`."""

    name: str
    titles: Sequence[str] = ()
    missing: Sequence[str] = ()
    default: str = ""
    separator: str | None = None  # between the phones of a form
    list_separator: str | None = None  # between values that each get a row


@dataclass(frozen=True)
class PackageTable:
    """Without a `header`, the `columns` name the file's in their order. `skipped_rows` precede the header, and
    `extra_header_rows` follow it.
    """

    files: Sequence[Path]
    key: str  # a column that it must have
    columns: Sequence[Column] = ()
    delimiter: str | None = None
    encoding: str = ENCODING
    quotes: bool = True
    header: bool = True
    comment_prefix: str | None = None
    skipped_rows: int = 0
    extra_header_rows: int = 0

    def _read_file(self, path: Path) -> Sheet:
        titles = {title: column.name for column in self.columns for title in column.titles}
        wanted = [self.key, *titles] if self.header else None
        first_line = self.skipped_rows + 1 if self.skipped_rows else None
        rows, _ = read_delimited_rows(path, wanted, self.encoding, self.quotes, self.delimiter, first_line)
        if self.comment_prefix:
            rows = [row for row in rows if not row[1][0].startswith(self.comment_prefix)]
        if not self.header:
            rows.insert(0, (0, [column.name for column in self.columns]))
        elif rows:
            rows[: 1 + self.extra_header_rows] = [(rows[0][0], [titles.get(title, title) for title in rows[0][1]])]
        sheet = sheet_of(rows, [self.key], path, ".")
        if self.key not in sheet.cells:
            raise InputError(f"{path.name} has no column {self.key}, which the standard asks for. Mend its header.")
        return sheet

    def read(self) -> Sheet:
        sheet = reduce(Sheet.followed_by, map(self._read_file, self.files))
        cells = sheet.cells.copy()
        for column in self.columns:
            values = cells.get(column.name, pd.Series("", cells.index, dtype="str"))
            if column.name in cells or column.default:
                values = values.mask(values == "", column.default).mask(values.isin(column.missing), "")
                cells[column.name] = values.str.replace(column.separator, " ") if column.separator else values
        sheet = replace(sheet, cells=cells)
        for column in self.columns:
            if column.list_separator and column.name in cells:
                sheet = self._explode_lists(sheet, column.name, column.list_separator)
        return sheet

    def _explode_lists(self, sheet: Sheet, column: str, separator: str) -> Sheet:
        """Return `sheet` with a row for each value that a cell of `column` lists."""
        lists = sheet.cells[column].str.split(separator, regex=False)
        row_sizes = sum(cells.str.len() + 1 for name, cells in sheet.cells.items() if name != column)
        check_expanded_size((lists.str.len() * row_sizes).sum(), self.files[0])
        values = lists.explode().astype("str").str.strip()
        values = values[(values != "") | ~values.index.duplicated()]
        rows = values.index.to_numpy()
        return sheet.with_rows(sheet.cells.iloc[rows].assign(**{column: values.array}).reset_index(drop=True), rows)


@dataclass(frozen=True)
class Package:
    """`linked` are the tables that say more about a word, by the column of `forms` that holds their key.

    `counts` is Paralex's table of frequencies.
    """

    forms: PackageTable
    linked: Mapping[str, PackageTable] = field(default_factory=dict)
    metadata: Path | None = None
    counts: PackageTable | None = None

    @property
    def files(self) -> list[Path]:
        tables = (self.forms, *self.linked.values(), *filter(None, [self.counts]))
        return [*filter(None, [self.metadata]), *(file for table in tables for file in table.files)]

    def read(self) -> Sheet:
        """The forms, with the linked tables' columns. One whose name is taken gets the link's before it."""
        sheet = self.forms.read()
        cells = sheet.cells if self.counts is None else join_frequencies(sheet.cells, self.counts.read())
        for link, table in self.linked.items():
            if link in cells:
                about = table.read().cells.drop_duplicates(table.key).set_index(table.key)
                joined = about.reindex(cells[link]).fillna("").set_axis(cells.index)
                prefix = link.removesuffix("_ID")
                names = {name: f"{prefix}_{name}" if name in cells or name == "Name" else name for name in joined}
                cells = cells.assign(**{names[name]: joined[name] for name in joined if names[name] not in cells})
        return replace(sheet, cells=cells)


def find_in(folder: Path, patterns: Sequence[str], is_preferred: Callable[[Path], bool] | None = None) -> Path | None:
    """The one file that fits the earliest pattern that any file fits. Of several, only the preferred ones count."""
    for pattern in patterns:
        found = sorted(file for file in folder.glob(pattern) if file.is_file() and not file.name.startswith("."))
        if len(found) > 1 and is_preferred:
            found = list(filter(is_preferred, found)) or found
        if len(found) > 1:
            names = listing(file.relative_to(folder) for file in found)
            raise InputError(f"{folder.name} holds several datasets. Name one of these in dataset.path: {names}.")
        if found:
            return found[0]
    return None


def read_metadata[Metadata: BaseModel](path: Path, model: type[Metadata], standard: str) -> Metadata:
    try:
        return model.model_validate_json(read_text(path))
    except ValidationError as error:
        fault = error.errors()[0]
        cause = ": ".join(filter(None, [".".join(map(str, fault["loc"][:4])), fault["msg"]]))
        raise InputError(f"{path.name} is not {standard} metadata ({cause}). Mend it, or check dataset=.") from None


def beside(metadata: Path, name: str) -> Path:
    """The file that the metadata names, which may be packed. It must lie within the dataset's folder."""
    if "://" in name or Path(name).is_absolute() or ".." in Path(name).parts or not name.isprintable():
        raise InputError(f"{metadata.name} names {name!r}, outside its folder. Put the file there, and name it so.")
    for ending in ("", ".zip", ".gz"):
        if (file := metadata.parent / (name + ending)).is_file():
            return file
    raise InputError(f"{metadata.name} names {name[:80]!r}, which is not beside it. Fetch the whole dataset.")


def text_encoding(stated: str) -> str:
    return ENCODING if stated.casefold() in ("utf-8", "utf8") else stated
