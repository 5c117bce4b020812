"""An export's `datapackage.json`, in version 1 of the Frictionless standards."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from sigcap.corpus import Corpus
from sigcap.errors import SigcapError
from sigcap.exchange import manifest
from sigcap.exchange.columns import POINT_COLUMNS, SAMPLE_COLUMNS, ColumnSpec
from sigcap.exchange.dataset import DataSet
from sigcap.exchange.datasheet import Datasheet
from sigcap.exchange.markdown import text
from sigcap.exchange.writing import ExportFolder
from sigcap.formats.parsing import read_bytes
from sigcap.study.description import Description
from sigcap.study.study import Study

Descriptor = dict[str, Any]

_KEYWORDS = ("online signatures", "handwriting", "biometrics")
_SYNTHETIC = "synthetic"
_UNREADABLE = (SigcapError, ValueError, TypeError, AttributeError, RecursionError)
_SIGNER = {"resource": "signers", "fields": ["signer"]}
_KEYS: dict[str, Descriptor] = {
    manifest.MANIFEST: {
        "primaryKey": ["file"],
        "foreignKeys": [{"fields": [name], "reference": _SIGNER} for name in ("signer", "forger")],
    },
    manifest.SIGNERS: {"primaryKey": ["signer"]},
}


def data_package(sheet: Datasheet, output: ExportFolder, synthetic: bool) -> str:
    """Call it last, since it holds the checksums of the files that it lists."""
    description = sheet.description
    package = {
        "profile": "data-package",
        "name": "-".join(re.findall("[a-z0-9]+", sheet.title.lower())) or "signatures",
        "title": description.title,
        "description": text(sheet.summary),
        "keywords": [*_KEYWORDS, _SYNTHETIC] if synthetic else _KEYWORDS,
        "contributors": list(_contributors(description)),
        "licenses": [_licence(description.licence)] if description.licence else None,
        "ethics": description.ethics,
        "citation": description.citation,
        "resources": list(_resources(output)),
    }
    return json.dumps(_stated(package), indent=2, ensure_ascii=False) + "\n"


def description_of(source: Study | Corpus) -> Description:
    """A study's own, or that in the data package of an export. Others' packages may say less."""
    if isinstance(source, Study):
        return source.description
    if not isinstance(source, DataSet):
        return Description()
    try:
        return _description_in(_package_of(source))
    except _UNREADABLE:
        return Description()


def is_synthetic(source: Study | DataSet) -> bool:
    """Whether it is a synthetic study, or an export of one."""
    if isinstance(source, Study):
        return source.is_synthetic
    try:
        return _SYNTHETIC in _package_of(source).get("keywords", ())
    except _UNREADABLE:
        return False


def _package_of(data_set: DataSet) -> Any:
    return json.loads(read_bytes(data_set.top / manifest.DATA_PACKAGE))


def _description_in(package: Descriptor) -> Description:
    def credited(role: str) -> list[str]:
        people = package.get("contributors", ())
        return [person.get("title", "") for person in people if person.get("role") == role]

    licences = package.get("licenses", ())
    return Description(
        package.get("title", ""),
        credited("author"),
        "; ".join(credited("publisher")),
        "; ".join(each.get("title") or each.get("name") or each.get("path") for each in licences),
        package.get("ethics", ""),
        package.get("citation", ""),
    )


def _contributors(description: Description) -> Iterator[Descriptor]:
    for author in description.authors:
        yield {"title": author, "role": "author"}
    if description.institution:
        yield {"title": description.institution, "role": "publisher"}


def _licence(licence: str) -> Descriptor:
    if re.fullmatch(r"https?://\S+", licence):
        return {"path": licence}
    is_identifier = re.fullmatch(r"[A-Za-z0-9._-]+", licence)
    return {"name": licence} if is_identifier else {"name": "other", "title": licence}


def _resources(output: ExportFolder) -> Iterator[Descriptor]:
    """The manifest lists the takes, which may be 100,000. One of them is here to give a schema."""
    for file, columns in output.tables.items():
        schema = _schema(columns) | _KEYS[file]
        yield _resource(output, file.removesuffix(".csv"), file, schema, encoding="utf-8-sig")
    counts = output.counts
    for name, file, known in (
        ("first-take", counts.first_file, POINT_COLUMNS),
        ("first-raw-samples", counts.first_raw_file, SAMPLE_COLUMNS),
    ):
        if file.endswith(".csv"):
            by_name = {column.name: column for column in known}
            header = (output.path / file).read_text("utf-8").partition("\n")[0].split(",")
            yield _resource(output, name, file, _schema(by_name[heading] for heading in header))
    for version in output.provenance.versions if output.provenance else ():
        yield _resource(
            output, f"protocol-{version.number}", manifest.protocol_file(version.number)
        )


def _resource(
    output: ExportFolder,
    name: str,
    file: str,
    schema: Descriptor | None = None,
    encoding: str = "utf-8",
) -> Descriptor:
    with (output.path / file).open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    resource = {
        "profile": "tabular-data-resource" if schema else "data-resource",
        "name": name,
        "path": file,
        "format": file.rpartition(".")[2],
        "encoding": encoding,
        "hash": f"sha256:{digest}",
        # Stated, so that no reader guesses it from text with semicolons or apostrophes.
        "dialect": schema and {"delimiter": ",", "quoteChar": '"', "skipInitialSpace": False},
        "schema": schema,
    }
    return _stated(resource)


def _schema(columns: Iterable[ColumnSpec]) -> Descriptor:
    return {"fields": list(map(_field, columns))}


def _field(column: ColumnSpec) -> Descriptor:
    field = {
        "name": column.name,
        "type": column.type,
        "description": text(column.meaning),
        "unit": column.unit,
        "constraints": column.choices and {"enum": column.choices},
    }
    return _stated(field)


def _stated(descriptor: Descriptor) -> Descriptor:
    return {name: value for name, value in descriptor.items() if value}
