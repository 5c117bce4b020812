import pytest
from typer.testing import CliRunner

from sigcap.cli.main import app
from sigcap.errors import SigcapError
from sigcap.languages.catalogues import lab_folder


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_a_lab_starts_a_file_and_has_it_checked():
    path = lab_folder() / "it.po"
    assert str(path) in run("languages", "--add", "it").stdout
    listing = run("languages")
    assert (listing.exit_code, "Italiano · Italian\n" in listing.stdout) == (0, True)
    entry = 'msgid "Use frame {number}"\nmsgstr "'
    path.write_text(path.read_text("utf-8").replace(entry, entry + "{numero}"), "utf-8")
    listing = run("languages")
    assert (listing.exit_code, "{numero}" in listing.stderr) == (1, True)


@pytest.mark.parametrize("command", ["enroll", "train"])
def test_an_unknown_language_is_refused_before_a_window_opens(command):
    with pytest.raises(SigcapError, match="use en, de, es, fr, zh"):
        run(command, "--language", "German")
