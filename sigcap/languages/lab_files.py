"""Starts a lab's own catalogue, and says how complete it is."""

import gettext
import io
from collections import defaultdict
from pathlib import Path

from babel.messages import Catalog
from babel.messages.pofile import write_po

from sigcap.errors import SigcapError
from sigcap.files import write_atomically
from sigcap.languages import ENGLISH, load_language
from sigcap.languages.catalogues import (
    SHIPPED_FOLDER,
    USUAL_COUNTS,
    catalogue_files,
    forms_of,
    lab_folder,
    language_code,
    locale_of,
    read_catalogue,
)

_HEADER = r"""# Put each translation between the quotes after msgstr, and keep every {placeholder}.
# What is left empty comes from sigcap's own translation, or else stays in English.
msgid ""
msgstr ""
"Content-Type: text/plain; charset=utf-8\n"
"Language: %s\n"
"Plural-Forms: %s\n"
"""


def start_file(name: str) -> Path:
    """Write a catalogue with every phrase to fill in, and any shipped translation as a comment."""
    locale = locale_of(code := language_code(name))
    if code == ENGLISH.code:
        raise SigcapError("English needs no file: reword its prompts in your protocol.")
    if own := _own_file(code):
        raise SigcapError(f"{own} exists already: edit it.")
    shipped = load_language(code).translations if catalogue_files(code) else {}
    catalogue = Catalog(locale)
    for message in _every_phrase():
        english = forms_of(message.id)[0]
        now = (
            [f"Now: {' '.join(form.split())}" for form in shipped[english].forms]
            if english in shipped
            else []
        )
        if message.id:
            key = _plural_key(catalogue) if message.pluralizable else []
            catalogue.add(message.id, auto_comments=[*key, *now])
    header = _HEADER % (code, catalogue.plural_forms)
    write_atomically(path := lab_folder() / f"{code}.po", catalogue_file(header, catalogue))
    return path


def catalogue_file(header: str, catalogue: Catalog) -> bytes:
    """Babel's own header is full of blanks that nobody needs to fill in."""
    for message in catalogue:
        message.flags.clear()  # It takes "5 % of" for a format, which editors would then enforce.
    write_po(entries := io.BytesIO(), catalogue, width=100, omit_header=True)
    return f"{header.strip()}\n\n".encode() + entries.getvalue().rstrip() + b"\n"


def remarks_on(code: str) -> list[str]:
    """What a lab should know of its own file for a language. A mistake is a `SigcapError`."""
    if code == ENGLISH.code or not (own := _own_file(code)):
        return []
    translated = load_language(code).translations.keys()
    wanted = {forms_of(message.id)[0] for message in _every_phrase() if message.id}
    return [
        f"{own}: {len(wanted & translated)} of {len(wanted)} phrases are translated.",
        *(
            f"Unused, as sigcap has no such phrase: {text!r}"
            for text in sorted(translated - wanted)
        ),
    ]


def _plural_key(catalogue: Catalog) -> list[str]:
    rule, counts = gettext.c2py(catalogue.plural_expr), defaultdict[int, list[str]](list)
    for count in USUAL_COUNTS:
        counts[rule(count)].append(str(count))
    return [f"msgstr[{form}] is for {', '.join(counts[form][:4])}" for form in sorted(counts)]


def _own_file(code: str) -> Path | None:
    return next((path for path in catalogue_files(code) if path.parent != SHIPPED_FOLDER), None)


def _every_phrase() -> Catalog:
    """Any shipped catalogue has them all."""
    return read_catalogue(min(SHIPPED_FOLDER.glob("*.po")))
