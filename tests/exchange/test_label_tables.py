"""Labels in columns: tables of many takes, and people's own manifests."""

import pickle

import pytest

import sigcap
from sigcap import SigcapError
from sigcap.exchange.loading import DoubtfulLabelsWarning, UnreadFilesWarning
from tests.exchange.test_loading import outline
from tests.formats.files import save

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def table(columns, *takes, restart=False):
    """Takes of 0.39 s, each wider than the last. `{n}` in a take's cells counts its points."""
    rows = [
        f"{10 * n + (0 if restart else 4000 * k)},{n * (k + 1)},{n * n % 17},{cells.format(n=n)}"
        for k, cells in enumerate(takes)
        for n in range(40)
    ]
    return "\n".join([f"t_ms,x,y,{columns}", *rows]) + "\n"


ONE_TAKE = table("note", "")


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize(
    ("columns", "takes", "forger"),
    [
        ("user,signature,genuine", ["7,1,1", "7,2,1", "7,3,0"], None),
        ("Subject ID,Trial,IsForgery", ["7,1,False", "7,2,False", "7,1,True"], None),
        ("writer,sample,label", ["7,1,real", "7,2,Real", "7,1,skilled forgery"], None),
        ("signer,take,forger,sample", ["7,1,,{n}", "7,2,NA,{n}", "7,1,8.0,{n}"], "8"),
        ("user_id,target_id,rep,type", ["7,7,1,move", "7,7,2,move", "8,7,1,move"], "8"),
    ],
)
def test_a_table_is_split_into_its_takes(tmp_path, columns, takes, forger, restart):
    corpus = sigcap.load(save(tmp_path, "all.csv", table(columns, *takes, restart=restart)))
    assert outline(corpus) == {"7": ([1, 1], [forger])}
    for writer in (corpus["7"], pickle.loads(pickle.dumps(corpus))["7"]):
        signatures = writer.genuine + writer.forgeries
        assert [(len(each), each.x[-1]) for each in signatures] == [(40, 39 * k) for k in (1, 2, 3)]


def test_the_path_gives_what_the_columns_do_not(tmp_path):
    for name in ("ann/genuine", "bo/genuine", "bo/forged"):
        save(tmp_path, f"{name}.csv", table("session,take", "S2,1", "1.0,1"))
    assert outline(sigcap.load(tmp_path)) == {"ann": ([1, 2], []), "bo": ([1, 2], [None, None])}


def test_a_column_names_the_writer_unless_a_folder_does(tmp_path):
    for file, user in (("a/ann/1", 1), ("a/ann/fake_1", 2), ("b/x/1", 1), ("b/x/2", 2)):
        save(tmp_path, f"{file}.csv", table("user", str(user)))
    assert outline(sigcap.load(tmp_path / "a")) == {"ann": ([1], [None])}
    assert list(sigcap.load(tmp_path / "b")) == ["1", "2"]


def test_a_take_keeps_its_uid_when_its_table_grows(tmp_path):
    def uids(*takes):
        corpus = sigcap.load(save(tmp_path, "t.csv", table("user,take", *takes)))
        return [take.uid for take in corpus["a"].genuine_takes]

    before, after = uids("a,1", "a,2"), uids("a,1", "a,2", "a,3")
    assert (after[:2], len(set(after))) == (before, 3)


def test_one_bad_take_costs_only_itself(tmp_path):
    text = table("user,take", "a,1", "a,2").replace("4010,2,", "4010,?,")
    with pytest.warns(UnreadFilesWarning, match=r"line 43: the x '\?' is not a number"):
        assert outline(sigcap.load(save(tmp_path, "t.csv", text))) == {"a": ([1], [])}


@pytest.mark.parametrize(
    ("columns", "takes", "cause"),
    [
        ("user,label", ["a,1", "a,0"], "could mean genuine or forged"),
        ("user,label", ["a,genuine", "a,odd"], "line 42: the role 'odd'"),
        ("user,genuine,forger", ["a,1,", "a,1,b"], "genuine, but has the forger 'b'"),
        ("user,take", ["a,1", ",2"], "line 42: the signer is missing"),
        ("user,take,genuine", ["a,1,1", "a,2,"], "line 42: .* genuine or forged"),
    ],
)
def test_unclear_columns_are_refused(tmp_path, columns, takes, cause):
    with pytest.raises(SigcapError, match=cause):
        sigcap.load(save(tmp_path, "t.csv", table(columns, *takes)))


@pytest.mark.parametrize("column", ["id", "name", "label"])
def test_a_column_that_could_name_people_is_doubted(tmp_path, column):
    with pytest.warns(DoubtfulLabelsWarning, match=f"each {column} is taken to be another take"):
        corpus = sigcap.load(save(tmp_path, "set/t.csv", table(column, "ann", "bo")))
    assert outline(corpus) == {"set": ([1, 1], [])}


def test_an_exports_names_are_never_tidied(tmp_path):
    save(tmp_path, "a.csv", ONE_TAKE)
    save(tmp_path, "manifest.csv", "file,signer,forger,sha256\na.csv,1.0,NA,\n")
    assert outline(sigcap.load(tmp_path)) == {"1.0": ([], ["NA"])}


def test_read_does_not_join_a_tables_takes(tmp_path):
    with pytest.raises(SigcapError, match="holds 2 takes"):
        sigcap.read(save(tmp_path, "t.csv", table("take", "1", "2")))


@pytest.mark.parametrize(
    "manifest",
    [
        "file,signer,role,session,source\na.csv,ann,Genuine,2.0,IMPORTED\nfake/b.csv,ann,F,,\n",
        "filename,user,is_forged,session\na.csv,ann,0,session2\nfake/b.csv,ann,1,1\n",
        "file,signer,session\na.csv,ann,2\nfake/b.csv,ann,1\n",
    ],
)
def test_a_manifest_as_people_write_it(tmp_path, manifest):
    for name, text in (("a.csv", ONE_TAKE), ("fake/b.csv", ONE_TAKE), ("Manifest.csv", manifest)):
        save(tmp_path, name, text)
    assert outline(sigcap.load(tmp_path)) == {"ann": ([2], [None])}


@pytest.mark.parametrize(
    ("name", "text", "warning"),
    [
        ("manifest.csv", "", UnreadFilesWarning),
        ("manifest.csv", "file,signer\n", UnreadFilesWarning),
        ("manifest.csv", "file,role\nann/1.csv,forgery\n", UnreadFilesWarning),
        ("labels.csv", "file,label\nann/1.csv,forgery\n", DoubtfulLabelsWarning),
    ],
)
def test_labels_that_go_unused_are_mentioned(tmp_path, name, text, warning):
    save(tmp_path, "ann/1.csv", ONE_TAKE)
    save(tmp_path, name, text)
    with pytest.warns(warning, match=name):
        assert list(sigcap.load(tmp_path)) == ["ann"]


def test_writers_may_be_named_like_stray_files(tmp_path):
    for name in ("Licence-7", "~dee", "readme", "ed~"):
        save(tmp_path, f"{name}/{name}_1.csv", ONE_TAKE)
    save(tmp_path, "readme/README.csv", "About these files")
    assert set(sigcap.load(tmp_path)) == {"Licence-7", "~dee", "readme", "ed~"}


def test_a_row_with_a_mistyped_label_is_named(tmp_path):
    text = table("signer,take,role", "7,1,genuine", "7,2,genuine").replace("genuine", "Genuine", 1)
    with pytest.warns(UnreadFilesWarning, match="line 2: no other row has these labels"):
        corpus = sigcap.load(save(tmp_path, "all.csv", text))
    assert list(map(len, corpus["7"].genuine)) == [39, 40]


@pytest.mark.parametrize("refuser", ["Zo\u00eb  B", "Zoe\u0308 B", "zo\u00eb b"])
def test_a_refusal_holds_however_the_name_was_typed(tmp_path, refuser):
    for name in "abc":
        save(tmp_path, f"{name}.csv", ONE_TAKE)
    save(tmp_path, "manifest.csv", "file,signer\na.csv,Zo\u00eb B\nb.csv,Zoe\u0308 B\nc.csv,Al\n")
    save(tmp_path, "signers.csv", f"signer,published\n{refuser},no\nAl,yes\n")
    corpus = sigcap.load(tmp_path)
    assert {name: name in corpus.unpublished for name in corpus} == {
        "Zo\u00eb B": True,
        "Al": False,
    }


def test_a_refusal_by_nobody_is_refused(tmp_path):
    save(tmp_path, "a.csv", ONE_TAKE)
    save(tmp_path, "manifest.csv", "file,signer\na.csv,Al\n")
    save(tmp_path, "signers.csv", "signer,published\n,no\n")
    with pytest.raises(SigcapError, match=r"signers\.csv, line 2: the signer is missing"):
        sigcap.load(tmp_path)
