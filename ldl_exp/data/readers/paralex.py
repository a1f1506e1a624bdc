"""Paralex datasets, as https://www.paralex-standard.org defines them on top of Frictionless data packages."""

from pathlib import Path

from pydantic import BaseModel, Field

from ldl_exp.data.readers.packages import Column, Package, PackageTable, beside, find_in, read_metadata, text_encoding
from ldl_exp.errors import InputError

METADATA = ("*package.json", "*/*package.json")


class _CsvDialect(BaseModel):
    delimiter: str | None = Field(default=None, pattern=r'^[^"\r\n]$')


class _Dialect(_CsvDialect):
    csv: _CsvDialect = _CsvDialect()


class _Field(BaseModel):
    name: str


class _Schema(BaseModel):
    fields: list[_Field] = []
    missing: list[str] = Field(default=[], alias="missingValues")


class _Resource(BaseModel):
    name: str
    path: str | list[str] = []
    further_paths: list[str] = Field(default=[], alias="extrapaths")
    encoding: str = "utf-8"
    dialect: _Dialect = _Dialect()
    table_schema: _Schema | str = Field(default=_Schema(), alias="schema")

    def table(self, metadata: Path, key: str) -> PackageTable:
        names = [*([self.path] if isinstance(self.path, str) else self.path), *self.further_paths]
        schema = self.table_schema if isinstance(self.table_schema, _Schema) else _Schema()
        missing = [value for value in schema.missing if not value.startswith("#")]  # a gap is listed by its own mark
        columns = [Column(field.name, missing=missing) for field in schema.fields]
        delimiter = self.dialect.csv.delimiter or self.dialect.delimiter
        files = [beside(metadata, name) for name in names]
        return PackageTable(files, key, columns, delimiter, text_encoding(self.encoding))


class _Metadata(BaseModel):
    resources: list[_Resource]


def paralex_package(path: Path) -> Package:
    """From its folder, its metadata, or its table of forms alone."""
    file = find_in(path, [*METADATA, "*forms.csv"]) if path.is_dir() else path
    if file is None:
        raise InputError(f"{path.name} has no NAME.package.json and no forms.csv, so it is no Paralex dataset.")
    if file.suffix.lower() != ".json":
        return Package(PackageTable([file], "lexeme"))
    resources = {r.name: r for r in read_metadata(file, _Metadata, "Paralex").resources if r.path}
    if "forms" not in resources:
        raise InputError(f"{file.name} lists no table called forms, which Paralex asks for. Check dataset.path.")
    linked = {"lexeme": resources["lexemes"].table(file, "lexeme_id")} if "lexemes" in resources else {}
    counts = resources["frequencies"].table(file, "freq_id") if "frequencies" in resources else None
    return Package(resources["forms"].table(file, "lexeme"), linked, file, counts)
