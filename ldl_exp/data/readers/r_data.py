"""Data frames, matrices and vectors in R's .rds and .rda files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from rdata.parser import CharFlags, RObject, RObjectType

from ldl_exp.data.readers.files import ENCODING, check_expanded_size
from ldl_exp.data.readers.numbers import format_numbers
from ldl_exp.data.readers.r_parser import parse_r_file
from ldl_exp.data.readers.workbooks import select_table
from ldl_exp.data.sheet import Sheet
from ldl_exp.digests import path_digest
from ldl_exp.errors import InputError, listing
from ldl_exp.text import clean

_ROW_NAMES = "rownames"  # the column that holds them

_NUMERIC = (RObjectType.INT, RObjectType.REAL)
_ATOMIC = (*_NUMERIC, RObjectType.LGL, RObjectType.STR)
_MAX_ROWS, _MAX_COLUMNS = 3_000_000, 16_384
_VECTOR_COLUMN = "value"


def _iterate_pairs(node: RObject | None) -> Iterator[tuple[str, RObject]]:
    """Yield the name and value of each entry of a pairlist."""
    while node is not None and node.info.type is RObjectType.LIST:
        if node.tag is not None:
            yield (node.tag.referenced_object or node.tag).value.value.decode(errors="replace"), node.value[0]
        node = node.value[1]


def _get_attributes(node: RObject) -> dict[str, RObject]:
    return dict(_iterate_pairs(node.attributes))


def _convert_to_floats(node: RObject) -> np.ndarray:
    return np.ma.filled(node.value.astype(float), np.nan)


@dataclass
class _Converter:
    """Converts the objects of the file `path`. `encoding` is that of the strings which R has not marked."""

    path: Path
    encoding: str
    character_count: float = 0

    def _decode_string(self, string: RObject) -> str:
        if string.value is None:
            return ""
        if string.value.isascii():
            return string.value.decode().strip()
        flags = string.info.gp
        encoding = "utf-8" if flags & CharFlags.UTF8 else "latin-1" if flags & CharFlags.LATIN1 else self.encoding
        return clean(string.value.decode(encoding))

    def _convert_to_text(self, node: RObject) -> pd.Series:
        """Return a vector's values as text, with "" for NA."""
        if node.info.type is RObjectType.STR:
            return pd.Series(list(map(self._decode_string, node.value)), dtype="str")
        if (levels := _get_attributes(node).get("levels")) is None:
            texts = format_numbers(pd.Series(_convert_to_floats(node)))
            return texts.replace({"0": "FALSE", "1": "TRUE"}) if node.info.type is RObjectType.LGL else texts
        labels = pd.concat([pd.Series([""], dtype="str"), self._convert_to_text(levels)])
        codes = np.ma.filled(node.value, 0)
        self.character_count += labels.str.len().to_numpy()[codes].sum()
        check_expanded_size(self.character_count, self.path)
        return labels.iloc[codes].reset_index(drop=True)

    def _convert_names(self, node: RObject | None) -> list[str] | None:
        return self._convert_to_text(node).tolist() if node is not None and node.info.type in _ATOMIC else None

    def _convert_column(self, node: RObject) -> pd.Series:
        is_numeric = node.info.type in _NUMERIC and "levels" not in _get_attributes(node)
        return pd.Series(_convert_to_floats(node)) if is_numeric else self._convert_to_text(node)

    def is_data_frame(self, node: RObject) -> bool:
        classes = self._convert_names(_get_attributes(node).get("class")) or []
        return node.info.type is RObjectType.VEC and "data.frame" in classes

    def find_tables(self, root: RObject) -> dict[str, RObject]:
        """Return the data frames and matrices of a workspace or list by name or, if it has none, its vectors."""
        objects = {self.path.stem: root}
        if root.info.type is RObjectType.LIST:
            objects = dict(_iterate_pairs(root))
        elif root.info.type is RObjectType.VEC and not self.is_data_frame(root):
            objects = dict(zip(self._convert_names(_get_attributes(root).get("names")) or [], root.value, strict=False))
        vectors = {name: node for name, node in objects.items() if node.info.type in _ATOMIC and name[:1] != "."}
        tables = {name: node for name, node in objects.items() if self.is_data_frame(node)}
        return tables | {name: node for name, node in vectors.items() if "dim" in _get_attributes(node)} or vectors

    def convert_to_frame(self, node: RObject) -> pd.DataFrame:
        """Return columns of floats or text, after any row names. Columns that are lists or matrices are omitted."""
        attributes = _get_attributes(node)
        if node.info.type is RObjectType.VEC:
            row_names = attributes["row.names"]
            labels = self._convert_names(row_names) if row_names.info.type is RObjectType.STR else None
            pairs = zip(self._convert_names(attributes.get("names")) or [], node.value, strict=True)
            vectors = {name: column for name, column in pairs if column.info.type in _ATOMIC}
            row_count = min((len(column.value) for column in vectors.values()), default=0)
            self._check_shape(row_count, len(vectors))
            columns = {name: self._convert_column(v) for name, v in vectors.items() if len(v.value) == row_count}
            frame = pd.DataFrame(columns)
        else:
            row_count, *others = attributes["dim"].value.tolist() if "dim" in attributes else [len(node.value)]
            (column_count,) = others or [1]
            self._check_shape(row_count, column_count)
            dimnames = attributes["dimnames"].value if "dimnames" in attributes else [attributes.get("names")]
            labels, names = map(self._convert_names, [*dimnames, None][:2])
            values = self._convert_column(node).to_numpy().reshape((row_count, column_count), order="F")
            default_names = [f"V{number + 1}" for number in range(column_count)] if others else [_VECTOR_COLUMN]
            frame = pd.DataFrame(values, columns=names or default_names)
        if labels is not None and _ROW_NAMES not in frame and not all(map(str.isdecimal, labels)):
            frame.insert(0, _ROW_NAMES, pd.array(labels, dtype="str"))
        return frame

    def _check_shape(self, row_count: int, column_count: int) -> None:
        if not (0 <= row_count <= _MAX_ROWS and 0 <= column_count <= _MAX_COLUMNS):
            raise InputError(
                f"{self.path.name} has a table of {row_count:,} rows and {column_count:,} columns, and the limits are "
                f"{_MAX_ROWS:,} and {_MAX_COLUMNS:,}. Save only those you need."
            )


def _read_frames(path: Path, encoding: str, name: str | None) -> dict[str, pd.DataFrame]:
    """Return every table of the file, or only the one called `name`."""
    data = parse_r_file(path)
    converter = _Converter(path, (data.extra.encoding or "utf-8") if encoding == ENCODING else encoding)
    try:
        tables = converter.find_tables(data.object)
        if not tables:
            raise InputError(
                f"{path.name} has no data frame or matrix. Convert it in R, with as.data.frame or as.matrix."
            )
        if name is not None and name not in tables:
            raise InputError(f"{path.name} has no table {name!r}. Set dataset.worksheet to: {listing(tables)}.")
        return {key: converter.convert_to_frame(node) for key, node in tables.items() if name in (None, key)}
    except InputError:
        raise
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path.name} has strings that are not {error.encoding}. Convert them in R with enc2utf8 or, for a table, "
            "set dataset.encoding=cp1252."
        ) from None
    except AttributeError, LookupError, TypeError, ValueError, RecursionError:
        raise InputError(
            f"{path.name} has an object that is not a plain table. Save only the table, with saveRDS or write.csv."
        ) from None


def read_r_table(path: Path, columns: Sequence[str] | None, encoding: str, name: str | None) -> Sheet:
    """Return the table called `name`, or the one that has `columns`. If `columns` is None they are numbered."""
    frames = _read_frames(path, encoding, name)
    shapes = {key: (list(frame), len(frame)) for key, frame in frames.items()}
    frame = frames[select_table(path, shapes, columns, "object")]
    cells = pd.DataFrame(
        {
            str(number) if columns is None else header or f"column_{number}": format_numbers(values)
            for number, (header, values) in enumerate(frame.items(), 1)
        }
    )
    return Sheet.of(cells, range(1, len(cells) + 1), path.name, path_digest(path), ".")


def read_r_matrix(path: Path) -> tuple[np.ndarray, list[str] | None]:
    """Return the numbers of the file's one matrix or data frame, and its row names or its one column of text."""
    frames = _read_frames(path, ENCODING, None)
    candidates = {
        name: frame
        for name, frame in frames.items()
        if (text_count := frame.select_dtypes(exclude=float).shape[1]) <= 1 and frame.shape[1] - text_count > 1
    }
    if len(candidates) != 1:
        raise InputError(
            f"{path.name} must have one matrix of numbers, with at most one column of words, but has {len(candidates)} "
            f"(its objects: {listing(frames, 6)}). Save only the matrix, with saveRDS."
        )
    (frame,) = candidates.values()
    words = frame.select_dtypes(exclude=float)
    return frame.select_dtypes(float).to_numpy(), words.iloc[:, 0].tolist() if words.shape[1] else None
