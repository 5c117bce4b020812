import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigcap.errors import SigcapError
from sigcap.study.codes import make_code, read_code
from sigcap.study.signers import Consent, Details
from tests.study.collecting import new_study, visit


@given(st.from_regex("[A-Z]{1,4}", fullmatch=True), st.integers(1, 9999))
def test_a_wrong_or_swapped_digit_never_reads_as_another_code(station, number):
    code = make_code(station, number)
    _, digits, check = code.split("-")
    slips = {digits[:i] + d + digits[i + 1 :] for i in range(len(digits)) for d in "0123456789"}
    slips |= {digits[:i] + digits[i : i + 2][::-1] + digits[i + 2 :] for i in range(len(digits))}
    readable = {slip for slip in slips if read_code(f"{station}-{slip}-{check}", station)}
    assert readable == {digits}
    assert read_code(code, station) == code


@pytest.mark.parametrize("typed", ["OSL-001-{}", " osl 001 {} ", "osl1{}", "0SL–OOl–{}"])
def test_a_code_is_found_however_it_is_typed(tmp_path, typed):
    with new_study(tmp_path, station="osl") as study:
        signer = study.signers.enrol(None)
        assert study.signers.get(typed.format(signer.code[-1].lower())) == signer


@pytest.mark.parametrize("typed", ["", "A-001", "A-002-{}", "%", "' OR 1 --"])
def test_a_mistyped_code_finds_nobody(study, code, typed):
    with pytest.raises(SigcapError, match="Nobody in this study"):
        study.signers.get(typed.format(code[-1]))


def test_a_station_prefix_is_letters_and_can_change(study, code):
    with pytest.raises(SigcapError, match="one to four letters"):
        study.station = "lab 2"
    study.station = "b"
    assert study.signers.enrol(None).code.startswith("B-001-")
    assert study.signers.get(code.lower()).code == code


def test_consent_comes_before_the_first_take(study):
    code = study.signers.enrol(None).code
    with pytest.raises(SigcapError, match="has not consented"):
        visit(study, code)
    study.signers.set_consent(code, Consent(training=True))
    assert len(visit(study, code)) == 4
    signer = study.signers.get(code)
    assert (signer.consent, signer.consent_version) == (Consent(False, True, False), "1")
    assert signer.consent_time <= study.takes.by(code)[0].made


def test_the_latest_consent_holds_even_if_the_clock_went_back(study, code, monkeypatch):
    monkeypatch.setattr("time.time_ns", lambda: 10**18)
    study.signers.set_consent(code, Consent())
    assert study.signers.get(code).consent == Consent()


def test_details_are_optional_and_cannot_hold_a_name(study, code):
    assert study.signers.get(code).details == Details()
    study.signers.set_details(code, Details("left", "30-44"))
    assert study.signers.get(code).details == Details("left", "30-44", None)
    with pytest.raises(SigcapError, match="one of female, male, other"):
        Details(gender="Ms X")
