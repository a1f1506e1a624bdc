"""CLDF wordlists, as https://cldf.clld.org defines them on top of CSV on the Web."""

from pathlib import Path

from pydantic import BaseModel, Field

from ldl_exp.data.readers.files import read_text
from ldl_exp.data.readers.packages import Column, Package, PackageTable, beside, find_in, read_metadata, text_encoding
from ldl_exp.errors import InputError

# A repository has its dataset in cldf/, and other metadata beside that.
_PLACES = ("cldf/*metadata.json", "*-metadata.json", "*metadata.json", "*/*metadata.json", "forms.csv", "*/forms.csv")
# A column is known by its term in CLDF's ontology, whatever the dataset calls it. It gets its default name.
_DEFAULT_NAMES = {
    "id": "ID",
    "form": "Form",
    "segments": "Segments",
    "languageReference": "Language_ID",
    "parameterReference": "Parameter_ID",
}


class _Dialect(BaseModel):
    delimiter: str = Field(default=",", pattern=r'^[^"\r\n]$')
    encoding: str = "utf-8"
    header: bool = True
    quote: str | None = Field(default='"', alias="quoteChar")
    comment_prefix: str | None = Field(default=None, alias="commentPrefix")
    header_row_count: int | None = Field(default=None, alias="headerRowCount", ge=0)  # it overrides `header`
    skip_rows: int = Field(default=0, alias="skipRows", ge=0, le=10**6)


class _Column(BaseModel):
    name: str = ""
    titles: str | list[str] | dict[str, str | list[str]] = []
    term: str = Field(default="", alias="propertyUrl")
    null: str | list[str] = []
    default: str = ""
    separator: str | None = None
    virtual: bool = False

    def described(self) -> Column:
        own = self.titles.values() if isinstance(self.titles, dict) else [self.titles]
        titles = [*filter(None, [self.name]), *(title for some in own for title in _listed(some))]
        name = _DEFAULT_NAMES.get(_term(self.term), next(iter(titles), ""))
        separators = (self.separator if name == column else None for column in ("Segments", "Parameter_ID"))
        return Column(name, titles, _listed(self.null), self.default, *separators)


class _Schema(BaseModel):
    columns: list[_Column] = []


class _Table(BaseModel):
    url: str
    component: str = Field(default="", alias="dc:conformsTo")
    dialect: _Dialect | None = None
    table_schema: _Schema = Field(default=_Schema(), alias="tableSchema")

    def table(self, metadata: Path, usual: _Dialect, key: str) -> PackageTable:
        dialect = self.dialect or usual
        columns = [column.described() for column in self.table_schema.columns if not column.virtual]
        header_rows = int(dialect.header) if dialect.header_row_count is None else dialect.header_row_count
        layout = (dialect.delimiter, text_encoding(dialect.encoding), bool(dialect.quote), header_rows > 0)
        skipped = (dialect.comment_prefix, dialect.skip_rows, max(header_rows - 1, 0))
        return PackageTable([beside(metadata, self.url)], key, columns, *layout, *skipped)


class _Metadata(BaseModel):
    tables: list[_Table]
    dialect: _Dialect = _Dialect()


def _listed(values: str | list[str]) -> list[str]:
    return [values] if isinstance(values, str) else values


def _term(url: str) -> str:
    return url.rpartition("#")[2] if "cldf" in url else ""


def _declares_form_table(file: Path) -> bool:
    return "#FormTable" in read_text(file)


def cldf_package(path: Path) -> Package:
    """From its folder, its metadata, or its table of forms alone."""
    file = find_in(path, _PLACES, _declares_form_table) if path.is_dir() else path
    if file is None:
        raise InputError(
            f"{path.name} has no NAME-metadata.json and no forms.csv, so it is no CLDF wordlist. A directory with a "
            "file of trials for each participant belongs in stimuli.path."
        )
    if file.suffix.lower() != ".json":
        return Package(PackageTable([file], "Form"))
    metadata = read_metadata(file, _Metadata, "CLDF")
    tables = {_term(table.component): table for table in metadata.tables}
    if "FormTable" not in tables:
        raise InputError(f"{file.name} lists no FormTable, so this CLDF dataset has no word forms. Use a wordlist.")
    parameters = tables.get("ParameterTable")
    linked = {"Parameter_ID": parameters.table(file, metadata.dialect, "ID")} if parameters else {}
    return Package(tables["FormTable"].table(file, metadata.dialect, "Form"), linked, file)
