import json
import subprocess
import sys

from sigcap.formats import plain_csv
from sigcap.synthetic import SyntheticSigner
from tests.formats import files
from tests.formats.files import save
from tests.study.collecting import new_study


def sigcap(*arguments):
    command = [sys.executable, "-m", "sigcap", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


def test_import_then_export(tmp_path):
    save(tmp_path, "set/ann/1.txt", files.svc())
    save(tmp_path, "set/ann/2.txt", files.svc()[:900])
    study, out = tmp_path / "s.sigcap", tmp_path / "out"

    imported = sigcap("import", tmp_path / "set", study, "--format", "svc", "--json")
    assert json.loads(imported.stdout)["takes"] == 1
    assert "2.txt, line " in imported.stderr
    assert imported.returncode == 3

    exported = sigcap("export", study, out, "--format", "inkml")
    assert exported.stdout == f"Takes written to {out}: 1; signers: 1.\n"
    assert "lacks its title, authors, institution, licence" in exported.stderr
    assert (out / "ann" / "genuine" / "ann_g01.inkml").exists()

    again = sigcap("export", study, out)
    assert again.returncode != 0
    assert again.stderr.count("\n") == 1
    assert "already exists" in again.stderr


def test_a_description_is_entered_bit_by_bit(tmp_path):
    new_study(tmp_path).close()
    study = tmp_path / "study.sigcap"
    sigcap("describe", study, "--title", "Pilot", "--author", "One", "--author", "Two")
    shown = sigcap("describe", study, "--license", "CC0-1.0", "--title", "").stdout
    assert shown.startswith("Title: (not stated)\nAuthors: One; Two\n")
    assert "Licence: CC0-1.0" in shown


def test_a_folder_is_converted_without_a_study(tmp_path):
    save(tmp_path, "set/ann/1.txt", files.svc())
    options = "--format", "svc2004", "--from", "svc", "--json"
    result = sigcap("export", tmp_path / "set", tmp_path / "out", *options)
    assert json.loads(result.stdout)["takes"] == 1
    assert (tmp_path / "out" / "U1S1.TXT").exists()
    assert (
        "choose from csv"
        in sigcap("export", tmp_path / "out", tmp_path / "b", "--format", "pdf").stderr
    )


def test_a_dry_run_shows_what_was_understood_of_stated_options(tmp_path):
    rows = "".join(f"{5 * n},{n},{n * n % 17},{100 + n}\n" for n in range(80))
    for name in ("1_ann_a", "2_ann_b", "1_bo_a"):
        save(tmp_path, f"set/{name}.csv", "time,x,y,pressure\n" + rows)
    stated = "--pattern", "{session}_{signer}_{role:a|b}", "--y-down", "--pressure-max", 255
    arguments = "import", tmp_path / "set", tmp_path / "s.sigcap", "--dry-run", *stated
    result = sigcap(*arguments, "--json")
    found = json.loads(result.stdout)
    assert (result.returncode, result.stderr) == (0, "")
    assert found["totals"] == {"writers": 2, "genuine": 2, "forgeries": 1, "forgers": 0}
    assert (found["y_direction"], found["rate_hz"]["median"]) == ({"down": 3}, 200)
    assert "Time is taken to be in ms." in found["assumptions"]
    assert not any("--y-down" in each or "--pressure" in each for each in found["assumptions"])
    assert "rate: 200 Hz; y runs down" in sigcap(*arguments).stdout
    assert not (tmp_path / "s.sigcap").exists()


def test_score_reads_signatures_whatever_they_are_called(tmp_path):
    for number, signature in enumerate(SyntheticSigner(1).sign(7)):
        folder = "set/ann" if number < 5 else "questioned"
        save(tmp_path, f"{folder}/{number}.csv", plain_csv.write(signature))
    sets = tmp_path / "questioned", tmp_path / "questioned" / "5.csv"
    result = sigcap("score", tmp_path / "set", "ann", *sets, "--json")
    assert (result.returncode, len(json.loads(result.stdout)["sets"])) == (0, 2)
