import json
import pickle
from datetime import date

import pytest

from sigcap.engine.checks import check
from sigcap.errors import SigcapError
from sigcap.languages import ENGLISH, available_languages, load_language
from sigcap.languages.catalogues import full_name, lab_folder
from sigcap.languages.lab_files import remarks_on, start_file
from sigcap.phrases import and_joined, joined, phrase, plural, stored
from tests.engine.checks.takes import LINE
from tests.phrasebook import phrases

SIGNATURES = 'msgid "{count} signature"\nmsgid_plural "{count} signatures"\n'


def write(name, text, **options):
    (lab_folder() / name).write_text(text, **{"encoding": "utf-8"} | options)


def signatures(count):
    return plural("{count} signature", "{count} signatures", count)


def test_a_phrase_is_english_until_it_is_said_even_in_another_process():
    (finding,) = pickle.loads(pickle.dumps(check(LINE)))
    english = "The take is a straight line: write one whole signature."
    assert json.loads(json.dumps(finding.message)) == ENGLISH.say(finding.message) == english
    for message in (finding.message, stored(english)):
        said = load_language("es").say(message)
        assert said == "La toma es una línea recta: escriba una firma completa."


def test_a_stored_finding_keeps_its_numbers_and_its_parts():
    german = load_language("de")
    wide = (
        "The take is 2.4 times as wide as the frame: unless that is its usual size, write smaller."
    )
    assert german.say(stored(wide)).startswith("Die Aufnahme ist 2,4-mal so breit wie das Feld")
    outside = "Much of the take lies outside the frame: write further left and lower."
    assert "weiter links und weiter unten" in german.say(stored(outside))
    assert german.say(stored("Worded {so} in 1.0.")) == "Worded {so} in 1.0."


def test_a_users_text_is_never_translated_or_filled_in():
    german = load_language("de")
    for name in ("Pressure", "v1.2", "{file}"):
        said = german.say(phrase("New trainee. Attempts are kept in {file}.", file=name))
        assert f" in {name} gespeichert" in said
        assert german.say(name) == name
    assert german.say(joined("Pressure", phrase("Pressure"))) == "Pressure Druck"


def test_plurals_numbers_and_dates_follow_the_language():
    def said(code):
        language = load_language(code)
        counts = language.say(and_joined([signatures(0), signatures(1), signatures(2)]))
        time = language.say(phrase("{time:.1f} s", time=1.25001))
        return counts, time, language.date(date(2031, 5, 4))

    assert said("en") == ("0 signatures and 1 signature and 2 signatures", "1.3 s", "2031-05-04")
    assert said("fr") == ("0 signature et 1 signature et 2 signatures", "1,3 s", "4 mai 2031")
    assert said("zh") == ("0 个签名、1 个签名、2 个签名", "1.3 秒", "2031年5月4日")


def test_a_lab_adds_a_language_with_one_file_as_an_editor_saves_it():
    forms = 'msgstr[0] "{count} podpis"\nmsgstr[1] "{count} podpisy"\nmsgstr[2] "{count} podpisów"'
    write("PL.PO", SIGNATURES + forms, encoding="utf-8-sig", newline="\r\n")
    polish = load_language("pl")
    said = [polish.say(signatures(count)) for count in (1, 22, 12)]
    assert said == ["1 podpis", "22 podpisy", "12 podpisów"]
    assert polish.say(phrase("Thank you")) == "Thank you"
    assert ("pl" in available_languages(), full_name("pl")) == (True, "Polski · Polish")


def test_a_lab_corrects_one_phrase_and_the_rest_is_still_the_models():
    path = start_file("DE")
    text = path.read_text("utf-8")
    entry = '#. Now: Danke\nmsgid "Thank you"\nmsgstr "'
    path.write_text(text.replace(entry, f"{entry}Merci vielmal"), "utf-8")
    said = [load_language("de").say(each) for each in (phrase("Thank you"), phrase("Back"))]
    assert said == ["Merci vielmal", "Zurück"]
    assert full_name("de").endswith("model-translated")
    with pytest.raises(SigcapError, match="exists already"):
        start_file("de")


def test_a_lab_is_told_what_is_left_to_do_and_what_is_unused():
    path = start_file("pt-br")
    with path.open("a", encoding="utf-8") as file:
        file.write('\nmsgid "Thnak you"\nmsgstr "Obrigado"\n')
    progress, unused = remarks_on("pt_BR")
    assert f"0 of {len(phrases())} phrases" in progress
    assert "Thnak you" in unused


@pytest.mark.parametrize(
    ("entry", "error"),
    [
        ('msgid "Use frame {number}"\nmsgstr "Usa {numero}"', r"line 2.*has \{numero\}, but"),
        ('msgid "Use frame {number}"\nmsgstr "Usa {number.real}"', r"has \{number.real\}"),
        ('msgid "Use frame {number}"\nmsgstr "Usa"', r"lacks \{number\}"),
        ('msgid "Use frame {number}"\nmsgstr "Usa {number"', "a brace without its partner"),
        ('msgid "Thank you"\nmsgstr "Grazie', "line 3: expected"),
        ('msgid "Thank you"\nmsgstr “Grazie”', "line 3: expected"),
        (SIGNATURES + 'msgstr[0] "{count} firma"', "lacks the plural form"),
        ('msgid ""\nmsgstr "Plural-Forms: nplurals=2; plural=x;\\n"', "Plural-Forms"),
    ],
)
def test_a_mistake_names_its_file_and_its_cause(entry, error):
    write("it.po", f"# Italian\n{entry}\n")
    with pytest.raises(SigcapError, match=rf"it\.po.*{error}"):
        load_language("it")
    assert full_name("it") == "it (its file has a mistake)"


def test_a_file_that_is_no_catalogue_is_refused():
    write("italiano.po", "")
    write("it.po", 'msgid "Thank you"\nmsgstr "Più"', encoding="latin-1")
    for code, error in (("italiano", "not a language's code"), ("it", "UTF-8"), ("ja", "use en")):
        with pytest.raises(SigcapError, match=error):
            load_language(code)
