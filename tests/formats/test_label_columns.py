"""Labels in columns whose headings do not say what they hold."""

import pytest

import sigcap
from sigcap import SigcapError
from sigcap.formats.take_tables import read_takes
from tests.exchange.test_label_tables import ONE_TAKE, table
from tests.exchange.test_loading import outline
from tests.formats.files import save


def labels(tmp_path, columns, *takes):
    takes = read_takes(save(tmp_path, "all.csv", table(columns, *takes)))
    return [(take.label.writer, bool(take.label.forged), take.label.forger) for take in takes]


@pytest.mark.parametrize(
    ("columns", "genuine", "forged"),
    [
        ("status", "genuine", "forgery"),
        ("condition", "G", "F"),
        ("note", "", "skilled"),
        ("set,status", "reference,real", "reference,fake"),
        ("label,phase", "genuine,reference", "forged,questioned"),
        ("target", "genuine", "forgery"),
        ("impostor", "False", "True"),
        ("impostor", "0", "1"),
    ],
)
def test_the_cells_give_the_role_whatever_the_heading(tmp_path, columns, genuine, forged):
    found = labels(tmp_path, f"author,{columns}", f"1,{genuine}", f"1,{forged}")
    assert found == [("1", False, None), ("1", True, None)]


def test_a_file_of_one_take_and_a_manifest_have_such_columns_too(tmp_path):
    save(tmp_path, "a/ann/1.csv", table("status", "genuine"))
    save(tmp_path, "a/ann/2.csv", table("status", "forgery"))
    save(tmp_path, "b/1.csv", ONE_TAKE)
    save(tmp_path, "b/2.csv", ONE_TAKE)
    save(tmp_path, "b/manifest.csv", "file,signer,status\n1.csv,ann,real\n2.csv,ann,fake\n")
    for folder in "ab":
        assert outline(sigcap.load(tmp_path / folder)) == {"ann": ([1], [None])}


@pytest.mark.parametrize(
    ("columns", "take", "label"),
    [
        ("user,sex", "7,f", ("7", False, None)),
        ("user,forger", "7,Asli", ("7", True, "Asli")),
        ("user,forger", "7,1", ("7", True, "1")),
    ],
)
def test_what_only_resembles_a_role_gives_none(tmp_path, columns, take, label):
    assert labels(tmp_path, columns, take) == [label]


def test_the_forger_0_is_nobody_unless_a_signer_is_called_so(tmp_path):
    assert labels(tmp_path, "user,forger", "7,0", "7,8") == [("7", False, None), ("7", True, "8")]
    assert labels(tmp_path, "user,forger", "7,0", "0,7") == [("7", True, "0"), ("0", True, "7")]


@pytest.mark.parametrize(
    ("columns", "takes", "cause"),
    [
        ("user,status", ["a,genuine", "a,odd"], "line 42: the role 'odd'"),
        ("user,target", ["7,0", "7,1"], "the target '0' could mean genuine or forged"),
        ("who,take", [f"{n // 2},{n}" for n in range(6)], "'who' could; rename it to `signer`"),
        ("who,take", [f"{n // 2},{n % 2}" for n in range(6)], "'who' could; rename it"),
    ],
)
def test_unclear_columns_are_refused(tmp_path, columns, takes, cause):
    with pytest.raises(SigcapError, match=cause):
        labels(tmp_path, columns, *takes)


@pytest.mark.parametrize(
    ("columns", "cells"), [("date", "{0}"), ("room,session", "{0},{0}"), ("length", "{1}")]
)
def test_other_columns_in_one_writers_table_are_ignored(tmp_path, columns, cells):
    takes = [f"{n},{cells.format(n // 2, n)}" for n in range(6)]
    assert len(labels(tmp_path, f"take,{columns}", *takes)) == 6
