import pytest

from sigcap.study.integrity import check_integrity
from sigcap.study.study import Study
from tests.study.collecting import ALL, QUERY, collect, contents, new_study, write


def ask_everything(study, code, take_id):
    signer = study.signers.get(code)
    return [
        (study.name, study.protocol, study.station, study.norms, study.is_closed),
        (contents(study), check_integrity(study), study.backups.folder),
        (study.signers.all(), study.signers.identify(code), study.signers.consenting(code)),
        (study.schedule.next_step(code), study.schedule.sets(code)),
        (study.takes.by(code), study.takes.imitating(code), study.takes.attempts(code)),
        (study.takes.counted(code), study.takes.typical(code), study.takes.open_queries()),
        (study.takes.get(take_id), study.takes.history(take_id)),
        (study.takes.capture(take_id).timing, len(study.takes.signature(take_id))),
        (study.overview.gaps(), study.overview.progress_of(signer), study.overview.visits(signer)),
        (
            study.overview.totals(),
            study.overview.interrupted_signer(),
            study.overview.training_targets(),
        ),
        (study.derived_cache.all("pe"), study.derived_cache.revision(code)),
    ]


@pytest.mark.parametrize("passphrase", [None, "secret"])
def test_no_query_writes(tmp_path, passphrase):
    with new_study(tmp_path, passphrase=passphrase) as study:
        collect(study, 2)
        code = study.signers.enrol(ALL).code
        write(study, code)
        take = write(study, code, findings=[QUERY])  # A forgery is next, with no target reserved.
        before = study.path.read_bytes()
        answers = ask_everything(study, code, take.id)
        with Study.open(study.path, passphrase, read_only=True) as reader:
            assert ask_everything(reader, code, take.id) == answers
    assert study.path.read_bytes() == before
