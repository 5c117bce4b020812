from sigcap.study.study import Study
from tests.study.collecting import (
    NOTE,
    collect,
    new_study,
)


def test_derived_values_last_until_the_counted_takes_change(tmp_path):
    with new_study(tmp_path) as study:
        codes = collect(study, 3)
        revisions = {code: study.derived_cache.revision(code) for code in codes}
        for code in codes:
            study.derived_cache.put(code, "pe", "2.5", revisions[code])
        assert study.derived_cache.all("pe") == dict.fromkeys(codes, "2.5")
    with Study.open(study.path) as study:
        forgery = study.takes.imitating(codes[0])[0]
        study.takes.set_findings(forgery.id, [NOTE])
        assert len(study.derived_cache.all("pe")) == 3
        study.takes.exclude(forgery.id, "wrong target")
        study.derived_cache.put(codes[0], "pe", "stale", revisions[codes[0]])
        assert study.derived_cache.all("pe") == dict.fromkeys(codes[1:], "2.5")
        study.adopt_norms('{"pe": [1, 2]}')
        assert (len(study.derived_cache.all("pe")), study.corpus().norms) == (2, '{"pe": [1, 2]}')
