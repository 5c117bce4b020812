"""The shipped catalogues keep up with the source. `python -m tests.phrasebook` updates them."""

import ast
import re

import pytest

from sigcap.languages import available_languages, load_language
from sigcap.languages.catalogues import full_name
from sigcap.phrases import phrase, plural, stored
from tests.phrasebook import SHIPPED_CATALOGUES, SOURCE, marking_calls, phrases, templates_of

CODES = [path.stem for path in SHIPPED_CATALOGUES]
# Where every sentence is for a signer, but for the clerk's and those for the program itself.
SIGNERS_MODULES = [
    "engine/checks/*.py",
    "engine/coach/*.py",
    "engine/enrolment.py",
    "flows/enrolment_words.py",
    "flows/training/words.py",
    "flows/verification_words.py",
    "ui/enrolment/*.py",
    "ui/study/about_you.py",
    "ui/study/consent.py",
    "ui/training/*.py",
    "ui/visit/signer_view.py",
    "ui/widgets/profile_panel.py",
]
FOR_THE_CLERK = [
    ". It is enough to forge with: keep it safe.",
    "For example: identity card seen, hand in a cast",
    "Turn the screen away first. It ends the signing.",
    "Your verdict and reason are kept beside the computed ones.",
    "Save the signatures and the verdict in",
    "Optional: saved with the five",
    "Your number for this enrolment",
    "It is not saved, so no later signature could be checked against it.",
    "Discard this enrolment?",
    "Discard what is new?",
    "The enrolment has changed since it was saved.",
    "I only look at verdicts: stop asking until I save or number one",
    "No enrolment here has this number.",
    "%Y-%m-%d %H:%M",
]


def unmarked_sentences(node):
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    is_marked = isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("phrase", "plural")
    if isinstance(node, ast.Constant) and re.search(r"(\w+\W+){4}\w|\w \w+[.?]$", str(node.value)):
        yield node.value
    elif not (is_docstring or is_marked or isinstance(node, ast.Raise)):
        for child in ast.iter_child_nodes(node):
            yield from unmarked_sentences(child)


def test_no_sentence_for_a_signer_is_left_unmarked():
    paths = [path for pattern in SIGNERS_MODULES for path in SOURCE.glob(pattern)]
    trees = (ast.parse(path.read_text("utf-8")) for path in paths)
    found = [sentence for tree in trees for sentence in unmarked_sentences(tree)]
    assert sorted(found) == sorted(FOR_THE_CLERK)


def test_five_languages_are_offered_and_the_translations_say_what_made_them():
    assert available_languages() == ["en", "de", "es", "fr", "zh"]
    assert full_name("de") == "Deutsch · German, model-translated"
    for code in CODES:
        assert all(each.by_model for each in load_language(code).translations.values())


@pytest.mark.parametrize("code", CODES)
def test_every_phrase_and_no_other_is_translated_with_its_placeholders(code):
    def names(template):
        return set(re.findall(r"\{(\w+)", template)) - {"count"}

    translations = load_language(code).translations.values()
    assert {each.english for each in translations} == set(phrases())
    for each in translations:
        assert all(names(form) == names(each.english[0]) for form in each.forms)


@pytest.mark.parametrize("code", CODES)
def test_a_stored_finding_is_said_as_when_it_was_made(code):
    language, inner = load_language(code), plural("once", "{count} times", 3)
    for path in (SOURCE / "engine" / "checks").glob("*.py"):
        for template, *_ in map(templates_of, marking_calls(ast.parse(path.read_text("utf-8")))):
            places = re.findall(r"\{(\w+)(:?)", template)
            made = phrase(template, **{name: 1.5 if spec else inner for name, spec in places})
            assert language.say(stored(str(made))) == language.say(made)
