"""Labels from paths: right, or else doubted or left out, and never wrong in silence."""

import itertools
import random
import uuid

import pytest

from sigcap import SigcapError
from sigcap.exchange.labelling.doubts import forged_only
from sigcap.exchange.labelling.paths import label_paths

PEOPLE = ["ann", "bo", "cy"]


def labelled(files, pattern=None):
    return label_paths([f"{file}.csv" for file in files], "top", pattern)


def is_silent(result):
    return not (result.unclear or result.doubts or forged_only(result.labels.values()))


def expand(genuine, forged, people=PEOPLE):
    """Each file of two templates, with its true writer, role, session and forger."""
    truth = {}
    for (writer, forger), session, take in itertools.product(
        zip(people, people[1:] + people[:1], strict=True), (1, 2), (1, 2)
    ):
        for template in filter(None, (genuine, forged)):
            truth[template.format(w=writer, f=forger, s=session, n=take)] = (
                writer,
                template is forged,
                session if "{s" in template else 1,
                forger if "{f" in template else None,
            )
    return truth


def found(result):
    return {
        file.removesuffix(".csv"): (label.writer, label.forged, label.session, label.forger)
        for file, label in result.labels.items()
    }


ROLE_WORDS = [
    ("genuine", "forged"), ("GENUINE", "FORGERY"), ("Online Genuine", "Online Forgeries"),
    ("real", "fake"), ("original", "forg"), ("full_org", "full_forg"), ("true", "false"),
    ("Reference", "SkilledForgeries"), ("genuinesignatures", "skilled-forgeries"),
    ("genuine", "not_genuine"), ("auténticas", "falsificaciones"), ("echt", "Fälschungen"),
    ("vraies", "contrefaçons"), ("originali", "falsi"), ("verdadeiras", "falsificações"),
    ("gerçek", "SAHTE"), ("oryginalne", "fałszywe"), ("подлинные", "Подделки"), ("真实", "伪造"),
    ("g", "f"), ("V", "F"), ("g", "s"),
]  # fmt: skip
PLACES = [
    "{w}/ROLE/{n}", "ROLE/{w}/{n}", "db/ROLE/{w}/{n}", "ROLE/{w}_{n}", "db/ROLE/{w}_0{n}",
    "{w}_ROLE/{n}", "ROLE_{w}/{n}", "{w}/ROLE_{n}", "{w}/{n}-ROLE", "{w}/{w}_ROLE{n}",
    "{w}_ROLE_{n}", "ROLE_{w}_{n}", "{w}/Session {s}/ROLE/{n}", "ses{s}/ROLE/{w}/{n}",
    "{w}/s{s}/ROLE{n}", "{w}_s{s}_ROLE_{n}", "{w}/csv/ROLE_{n}", "train/ROLE/{w}/{n}",
]  # fmt: skip


@pytest.mark.parametrize("people", [PEOPLE, ["001", "002", "010"], ["user_1", "user_2", "user_3"]])
def test_any_role_words_in_any_place(people):
    for words, place in itertools.product(ROLE_WORDS, PLACES):
        truth = expand(*(place.replace("ROLE", word) for word in words), people)
        result = labelled(truth)
        assert found(result) == truth, (words, place)
        assert is_silent(result), (words, place)


@pytest.mark.parametrize(
    ("genuine", "forged", "people"),
    [
        ("{w}/{w}_{n}", "{w}_forg/{n}", ["001", "002"]),
        ("{w}/{w}v0{n}", "{w}/{w}f0{n}", ["0001", "0002"]),
        ("{w}v0{n}", "{w}f0{n}", ["0001", "0002"]),
        ("{w}/c-{w}-0{n}", "{w}/cf-{w}-0{n}", ["001", "002"]),
        ("{w}/B-S-{w}-G-0{n}", "{w}/B-S-{w}-F-0{n}", ["1", "2"]),
        ("GENUINE/SESSION{s}/{w}_{n}", "FORGERY/{w}_f_{n}", ["001", "002"]),
        ("session{s}/{w}/series/g_{w}_{n}", "session{s}/{w}/series/f_{w}_{n}", ["0", "1"]),
        ("Genuine/{w}/{n}", "Forgery/Skilled/{w}/{n}", ["1", "2"]),
        ("{w}/session0000{s}/take{n}", None, ["user00001"]),
        ("{w}s000{s}_hw0000{n}", None, ["u00001", "u00002"]),
        ("{w}/{n}", "{w}/f{n}", PEOPLE),
        ("{w}/{n}", "{w}_f/{n}", PEOPLE),
        ("{w}/{n}", "{w}forg/{n}", PEOPLE),
        ("1_genuine/{w}/{n}", "2_forged/{w}/{n}", PEOPLE),
        ("genuine/{w}/{n}", "forgeries/simple/{w}/{n}", PEOPLE),
        ("{w}/genuine/{n}", "{w}/forgery_level2/{n}", PEOPLE),
        ("{w}/genuine/{n}", "{w}/forgeries/{f}_{n}", PEOPLE),
        ("{w}/genuine/pen/{n}", "{w}/forged/pen/{f}/{n}", PEOPLE),
        ("genuine/{w}_00{n}", "forgeries/{w}_{f}_00{n}", ["001", "002", "003"]),
        ("{w}/SIGN_GEN_{w}_{n}", "{w}/SIGN_FOR_{w}_{n}", ["USER1"]),
        ("{w}/{n}", "forgeries/{w}/{f}/{n}", PEOPLE),
        ("{w}/{n}", "{w}/forged_by_{f}/{n}", PEOPLE),
        ("{w}_{n}", "{w}_by_{f}_{n}", PEOPLE),
        ("{w}_{n}", "{f}_forges_{w}_{n}", PEOPLE),
        ("genuine/{w}_{n}", "forged/{f}/{w}_{n}", PEOPLE),
        ("{w}Genuine{n}", "{w}Forged{n}", PEOPLE),
        ("{w} ({n})", "{w} fake ({n})", PEOPLE),
        ("sig_{w}_{n}", None, PEOPLE),
        ("{w}_sig_{n}", None, ["user_01", "user_02"]),
        ("{w}/2024-03-0{s}/{n}", None, PEOPLE),
        ("{w}/day{s}/{n}", None, PEOPLE),
        ("s{s}/{w}/{n}", None, PEOPLE),
        ("forgery_study/{w}/{n}", None, PEOPLE),
        ("original/{w}/{n}", "original/{w}/forged/{n}", PEOPLE),
        # Letters and words that only look like roles and sessions.
        ("{w}/{n}", None, list("abcdefgs")),
        ("{w}/{w}_{n}", None, ["S1", "S2", "S3"]),
        ("{w}/s{n}", None, ["F01", "M01"]),
        ("{w}/g{n}", "{w}/s{n}", ["S01", "S02"]),
        ("{w}/{w} {n}", None, ["Ana Real", "Bo Lind"]),
        ("{w}/genuine/{n}", "{w}/forged/{n}", ["Jo Forge", "Gene", "Forgan"]),
    ],
)
def test_layouts_of_public_data_sets_and_of_labs(genuine, forged, people):
    truth = expand(genuine, forged, people)
    result = labelled(truth)
    assert found(result) == truth
    assert is_silent(result)


def test_a_forgery_finds_its_writer_in_another_case_or_with_other_zeros():
    result = labelled(["real/Ann/1", "real/007/1", "fake/ann/1", "fake/7/1"])
    assert {label.writer for label in result.labels.values()} == {"Ann", "007"}


def test_the_letters_of_random_ids_mean_nothing():
    rng = random.Random(0)
    files = [f"{w}/{uuid.UUID(int=rng.getrandbits(128))}" for w in PEOPLE for _ in range(300)]
    result = labelled(files)
    assert set(found(result).values()) == {(w, False, 1, None) for w in PEOPLE}
    assert is_silent(result)


@pytest.mark.parametrize(
    ("genuine", "forged"),
    [
        ("{w}/aito/{n}", "{w}/väärä/{n}"),
        ("aito/{w}/{n}", "väärä/{w}/{n}"),
        ("genuine/{w}/{n}", "väärä/{w}/{n}"),
        ("{w}/genuine/{n}", "{w}/väärä/{n}"),
        ("{w}/{n}", "{w}/other/{n}"),
        ("{w}/{n}", "{w}_x/{n}"),
        ("{w}/aito_{n}", "{w}/väärä_{n}"),
        ("{w}_aito_{n}", "{w}_väärä_{n}"),
        ("{w}/train/{n}", "{w}/test/{n}"),
        ("{w}/1/{n}", "{w}/2/{n}"),
        ("{w}/0{n}", "{w}/170_0{n}"),
        ("{w}_0{n}", "{w}_170_0{n}"),
        ("genuine/{w}_{n}", "forged/0119{w}_{n}"),
        ("Reference/{w}/{n}", "Questioned/{w}/{n}"),
        ("{w}/U1S{n}", "{w}/U1S2{n}"),
        (None, "{w}/f{n}"),
        ("{w}_{s}_{n}", None),
        ("{w}_S{s}/{n}", None),
        ("{w}/genuine{n}", "{w}/other{n}"),
        ("NFI-0010{n}001", "NFI-0020{n}001"),
        ("{w}/00{s}_0{n}", None),
        ("{w}", None),
    ],
)
def test_what_cannot_be_known_is_said(genuine, forged):
    result = labelled(expand(genuine, forged, ["ann", "bob", "cyd"]))
    assert not is_silent(result)
    assert all("--pattern" in cause for cause in result.unclear.values())


def test_a_public_name_does_not_overrule_its_folder_in_silence():
    files = ["session2/real/U1S1.TXT", "fake/U1S2.TXT", "fake/U1S21.TXT"]
    result = label_paths(files, "top", None)
    assert list(result.unclear) == ["fake/U1S2.TXT"]
    assert [(each.forged, each.session) for each in result.labels.values()] == [(0, 2), (1, 1)]
    assert label_paths(["fake/U1S2.TXT"], "top", None).unclear
    assert not label_paths(["original/U1S2.TXT", "original/U1S21.TXT"], "top", None).unclear


@pytest.mark.parametrize(
    ("pattern", "genuine", "forged"),
    [
        ("{signer}/{role}_{take}.csv", "{w}/G_{n}", "{w}/skilled_{n}"),
        ("{Signer}\\{role:aito|väärä}\\*", "{w}/aito/{n}", "{w}/VÄÄRÄ/{n}"),
        ("**/{take}_{session}_{signer}", "a/b/{n}_{s}_{w}", "a/forged/{n}_{s}_{w}"),
        ("{signer}{role:|_x}/{take}", "{w}/{n}", "{w}_x/{n}"),
        ("{signer}S{role:1-20|21-40}", "{w}S{n}", "{w}S2{n}"),
        ("{forger:3}{signer:3}_{take}", "{w}{w}_{n}", "{f}{w}_{n}"),
        ("{signer}_{forger}_{take}; {signer}_{take}", "{w}_{n}", "{w}_{f}_{n}"),
    ],
)
def test_a_pattern_states_the_layout(pattern, genuine, forged):
    truth = expand(genuine, forged, ["ann", "gen", "007"])
    result = labelled([*truth, "x/y/z/stray"], pattern)
    assert found(result) == truth
    assert list(result.unclear) == ["x/y/z/stray.csv"]


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("{name}/*", "no field {name}"),
        ("{signer/*", "not paired"),
        ("{role:a}", "GENUINE|FORGED"),
        ("{signer:x}", "number of characters"),
        (" ", "empty"),
        ("*a" * 9, "at most"),
    ],
)
def test_a_wrong_pattern_is_explained(pattern, cause):
    with pytest.raises(SigcapError, match=cause):
        labelled(["a"], pattern)
