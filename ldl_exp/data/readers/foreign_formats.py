"""Formats that a reader may be given by mistake, identified by their first bytes."""

import re
from pathlib import Path

from ldl_exp.errors import InputError

SIGNATURE_BYTES = 1024
_EXPORT = "Export the table as CSV."
_EXTRACT = "Extract it, and name one file."

# What a failed download leaves under the name of the real file, whatever its extension.
_PLACEHOLDERS = {
    rb"version https://git-lfs": "a Git LFS pointer, not the data. Install Git LFS and run git lfs pull, or download "
    "the file from the repository's web page.",
    rb"\s*<(?i:!doctype html|html[\s>])": "an HTML page. Download the raw file, or export the page's table as CSV.",
}
_SIGNATURES = _PLACEHOLDERS | {
    rb"PK\x03\x04.*word/": f"a Word document. {_EXPORT}",
    rb"PK\x03\x04.*\.npy": "a NumPy archive. With the extension .npz, it can be semantics.path or cues.path.",
    rb"PK\x03\x04": "a zip archive, or an Office document. Give it its extension (.zip, .xlsx or .ods), or export CSV.",
    rb"\xd0\xcf\x11\xe0": "an old Office document. If it is a workbook, give it the extension .xls or export CSV.",
    rb"RD[XAB][23]\r?\n|X\n\0\0\0[\x02\x03]": "R data. Give it the extension .rds or .rda.",
    rb"\x93NUMPY": "a NumPy array. With the extension .npy, it can be semantics.path or cues.path.",
    rb"\x80[\x02-\x05]": "a Python pickle, which is never loaded because it can run code. Export it as CSV.",
    rb"%PDF-": f"a PDF document. {_EXPORT}",
    rb"\{\\rtf": "an RTF document. Save it as plain text.",
    rb"\s*<\?xml": f"an XML document. {_EXPORT}",
    rb'File type = "ooTextFile': "a Praat file, such as a TextGrid. Export its labels as a CSV table.",
    rb"SQLite format 3\0": f"a SQLite database. {_EXPORT}",
    rb"\0\x01\0\0Standard (Jet|ACE) DB": f"an Access database. {_EXPORT}",
    rb"PAR1(\x15|.*\0)": f"a Parquet file. {_EXPORT}",
    rb"ARROW1\0|FEA1.*\0": f"a Feather (Arrow) file. {_EXPORT}",
    rb"\$FL[23]": f"an SPSS file. {_EXPORT}",
    rb"<stata_dta>|[\x71-\x73][\x01\x02]\x01\0": f"a Stata file. {_EXPORT}",
    rb"\0{12}\xc2\xea\x81\x60": f"a SAS file. {_EXPORT}",
    rb"MATLAB \d\.\d MAT-file": f"a MATLAB file. {_EXPORT}",
    rb"HDF5-based Julia|Julia data file": f"a Julia JLD2 file. {_EXPORT}",
    rb"\x89HDF": f"an HDF5 file. {_EXPORT}",
    rb"7z\xbc\xaf": f"a 7z archive. {_EXTRACT}",
    rb"Rar!\x1a": f"a RAR archive. {_EXTRACT}",
    rb".{257}ustar[\0 ][0 ][0\0]": f"a tar archive. {_EXTRACT}",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image. Name a file with a table.",
    rb"RIFF....WAVE|fLaC\0|OggS\0|ID3[\x02-\x04]": "an audio file. Name a file with a table.",
}


def _refuse_matching(head: bytes, name: str, signatures: dict[bytes, str]) -> None:
    for signature, description in signatures.items():
        if re.match(signature, head[:SIGNATURE_BYTES], re.DOTALL):
            raise InputError(f"{name} is {description}")


def refuse_foreign_format(head: bytes, name: str) -> None:
    """Raise an InputError that names the format, if `head` starts with a known signature."""
    _refuse_matching(head, name, _SIGNATURES)


def refuse_placeholder(path: Path) -> None:
    """Raise an InputError if `path` is a Git LFS pointer or an HTML page."""
    with path.open("rb") as file:
        _refuse_matching(file.read(SIGNATURE_BYTES), path.name, _PLACEHOLDERS)
