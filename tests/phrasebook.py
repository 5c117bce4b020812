"""Every phrase that a signer may read, from the source and the shipped protocols.

`python -m tests.phrasebook` brings the shipped catalogues into line with them. What is new then
has an empty msgstr to fill in.
"""

import ast
import re
from functools import cache
from pathlib import Path

from babel.messages import Catalog

import sigcap
from sigcap.languages.catalogues import SHIPPED_FOLDER, forms_of, read_catalogue
from sigcap.languages.lab_files import catalogue_file
from sigcap.study.protocol import SHIPPED, Protocol
from sigcap.study.translations import wording

SOURCE = Path(sigcap.__file__).parent
SHIPPED_CATALOGUES = sorted(SHIPPED_FOLDER.glob("*.po"))


def marking_calls(tree):
    calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
    marking = (call for call in calls if getattr(call.func, "id", "") in ("phrase", "plural"))
    return sorted(marking, key=lambda call: (call.lineno, call.col_offset))


def templates_of(call):
    """Fails on a template that is not written out, which no catalogue could hold."""
    return tuple(map(ast.literal_eval, call.args[: 2 if call.func.id == "plural" else 1]))


@cache
def phrases():
    """The English of each: one template, or a plural's two."""
    found = [
        text for name in SHIPPED for text in wording(Protocol.load(name).model_dump()).values()
    ]
    for path in sorted(SOURCE.rglob("*.py")):
        if "sigcap.phrases" in (source := path.read_text("utf-8")) or path.name == "phrases.py":
            found += map(templates_of, marking_calls(ast.parse(source)))
    # Placeholders alone, such as "{value:.2f} {unit}", need no translation.
    worded = [each for each in found if re.search("[A-Za-z]", re.sub("{.*?}", "", str(each)))]
    return list(dict.fromkeys(map(forms_of, worded)))


def update(path):
    old, new = read_catalogue(path), Catalog(path.stem)
    new.mime_headers = old.mime_headers  # For the number of plural forms.
    for english in phrases():
        known = old.get(english[0])
        new.add(english if len(english) > 1 else english[0], known and known.string)
    header, _, _ = path.read_text("utf-8").partition("\n\n")
    path.write_bytes(catalogue_file(header, new))


if __name__ == "__main__":
    for catalogue in SHIPPED_CATALOGUES:
        update(catalogue)
