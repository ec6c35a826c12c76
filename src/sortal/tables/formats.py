"""Files that are no tables or texts to us, known by how they begin or by their suffix, so that a refusal names them."""

import re

from sortal.errors import InputError

FORMATS = "CSV, TSV, a workbook, JSON, Parquet or plain text"

_EXPORT, _UNPACK, _COPY = "Export its table as CSV or .xlsx", "Unpack it first", "Save its texts as .txt or CSV"
# What it is, how it begins, its suffixes, and what to do.
_FOREIGN = [
    ("an SPSS file", rb"\$FL[23]", ".sav .zsav .por", _EXPORT),
    ("a Stata file", rb"<stata_dta>", ".dta", _EXPORT),
    ("a SAS file", rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}", ".sas7bdat .xpt", _EXPORT),
    ("an R data file", rb"RD[XA][23]\n|X\n\0\0\0", ".rds .rda .rdata", _EXPORT),
    ("a database", rb"SQLite format 3\0|\0\x01\0\0Standard (Jet|ACE)|.{8}DUCK@\0", ".dbf", _EXPORT),
    ("an Arrow or Feather file", rb"ARROW1\0|\xff{4}", ".feather .arrow", "Save it as Parquet"),
    ("an Avro or ORC file", rb"Obj\x01|ORC[\0-\x1f]", ".avro .orc", "Save it as Parquet"),
    ("a pickle", rb"\x80[\x02-\x05]", ".pkl .pickle", _EXPORT),
    ("an HDF5 or NumPy file", rb"\x89HDF|\x93NUMPY", "", _EXPORT),
    ("a Weka ARFF file", rb"(?i:(%[^\n]*+\s++)*+@relation\s)", ".arff", _EXPORT),
    ("a 7z, RAR or tar archive", rb"7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ]", "", _UNPACK),
    ("packed with bzip2, xz or Zstandard", rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd", "", _UNPACK),
    ("a PDF", rb"%PDF", "", _COPY),
    ("an RTF document", rb"\{\\rtf", "", _COPY),
    ("a picture", rb"\x89PNG|\xff\xd8\xff|GIF8[79]a", "", _COPY),
    ("a mailbox or a mail", rb"!BDN", ".mbox .eml", _EXPORT),
    ("a YAML, TOML or SQL file", rb"(?!)", ".yaml .yml .toml .sql", _EXPORT),
]  # fmt: skip
# What a zip is, by a member that it has.
_FOREIGN_ZIPS = {
    "word/document.xml": ("a Word document", _COPY),
    "ppt/presentation.xml": ("a PowerPoint file", _COPY),
    "xl/workbook.bin": ("a binary .xlsb workbook", _EXPORT),
    "Index/Document.iwa": ("a Numbers or Pages file", _EXPORT),
    "META-INF/manifest.xml": ("an OpenDocument file, but no spreadsheet", _COPY),
}
_CONTROLS = bytes([*range(9), *range(14, 27), *range(28, 32)])


def refuse_foreign(start: bytes, name: str, suffix: str) -> None:
    for what, beginning, suffixes, fix in _FOREIGN:
        if suffix in suffixes.split() or re.match(beginning, start, re.DOTALL):
            raise refusal(name, what, fix)


def refuse_foreign_zip(members: list[str], name: str) -> None:
    for member, (what, fix) in _FOREIGN_ZIPS.items():
        if member in members:
            raise refusal(name, what, fix)


def refusal(name: str, what: str, fix: str = _EXPORT) -> InputError:
    return InputError(f"{name} is {what}, which sortal does not read. {fix}.")


def is_binary(utf8: bytes) -> bool:
    """Whether what was decoded has more control characters than a text has by accident."""
    start = utf8[:4096]
    return len(start) - len(start.translate(None, _CONTROLS)) > max(8, len(start) // 16)
