"""The quirks of MCYT files and ISO/IEC 19794-7 records."""

import base64

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sigcap import SigcapError
from tests.formats.files import fpg, iso, record

RAMP = np.arange(41.0)
ONES = np.ones(41)
SAMPLES = np.column_stack([RAMP, RAMP * 2, 200 * (RAMP // 10 != 1), ONES * 120, ONES * 50])


class TestMcyt:
    @pytest.mark.parametrize("size", [48, 60])
    @pytest.mark.parametrize("bits", [8, 16, 32, 64])
    def test_either_header_and_any_width_of_value(self, read, size, bits):
        signature = read("a.fpg", fpg(SAMPLES, size, bits))
        assert_allclose(signature.y, RAMP / 50)
        assert signature.strokes == [slice(0, 10), slice(20, 41)]
        assert (signature.azimuth[0], signature.altitude[0]) == (120, 50)

    @pytest.mark.parametrize("bits", [16, 32])
    def test_positions_may_be_negative(self, read, bits):
        assert_allclose(read("a.fpg", fpg(SAMPLES * [-1, 1, 1, 1, 1], bits=bits)).x, -RAMP / 100)

    def test_the_header_gives_the_rate(self, read):
        assert read("a.fpg", fpg(SAMPLES, rate=200)).duration == 0.2

    def test_other_content_and_bad_samples_are_named(self, read):
        with pytest.raises(SigcapError, match="kind 2"):
            read("a.fpg", fpg(SAMPLES, kind=2))
        with pytest.raises(SigcapError, match="sample 8 is not a number"):
            read("a.fpg", fpg(np.where(RAMP[:, None] == 7, np.nan, SAMPLES)))


class TestIso:
    def test_the_header_of_a_real_record(self, read):
        header = "C0C0 80EB89 80EB89 84BC80 6000000200"
        signature = read("a.sdi", record(header, 32768 + RAMP * 118, 32768 - RAMP * 59, ONES * 128))
        assert signature.duration == 0.2
        assert (signature.x[-1], signature.y[-1]) == pytest.approx((399.594, -199.797), abs=1e-3)
        assert_allclose(signature.pressure, 0.25)
        assert signature.in_mm
        assert signature.azimuth is None

    @pytest.mark.parametrize(("code", "scale"), [("8000", 1), ("B480", 100), ("CFA0", 1000)])
    def test_scales(self, read, code, scale):
        content = record(f"C080 80{code} 80{code} 84B480", 32768 + RAMP, 32768 + RAMP)
        assert_allclose(read("a.sdi", content).x, RAMP / scale * 1000)

    def test_varying_time_steps_and_every_field_of_a_description(self, read):
        header = "E080 FA 8000 0000 FFFF 8000 0001 00 00 80CFA0"
        signature = read("a.sdi", record(header, 32768 + RAMP, 32768 + RAMP, ONES, ONES * 20))
        assert signature.duration == 0.8
        assert not signature.in_mm  # Y has no scale.

    def test_tilt_is_signed_and_becomes_angles(self, read):
        header = "C098 00 00 84B480 808000 808000"
        signature = read("a.sdi", record(header, RAMP, RAMP, ONES * (32768 - 30), ONES * 32768))
        assert (signature.azimuth[0], signature.altitude[0]) == pytest.approx((270, 60))

    def test_the_tip_switch_takes_one_byte(self, read):
        opening = record("C0A0 00 00 84B480 00", [], count=41)
        rows = (bytes([128, n, 128, n, n // 10 != 1]) for n in range(41))
        assert read("a.sdi", opening + b"".join(rows)).strokes == [slice(0, 10), slice(20, 41)]

    @pytest.mark.parametrize(
        "wrap",
        [
            lambda data: b" \4" + bytes(15) + data + b"checksum",
            lambda data: b"<BIR><BDB>" + base64.encodebytes(data) + b"</BDB></BIR>",
        ],
    )
    def test_one_record_is_found_in_a_wrapper_and_two_are_refused(self, read, wrap):
        assert_allclose(read("a.sign", wrap(iso())).x, read("a.sdi", iso()).x)
        with pytest.raises(SigcapError, match="several"):
            read("a.sign", 2 * wrap(iso()))

    def test_time_is_required(self, read):
        with pytest.raises(SigcapError, match=r"no times.*--rate"):
            read("a.sdi", record("C000 00 00", RAMP, RAMP))

    @pytest.mark.parametrize(("version", "edition"), [(b"020", 2014), (b"030", 2021)])
    def test_later_editions_are_refused_by_name(self, read, version, edition):
        with pytest.raises(SigcapError, match=f"from the {edition} edition"):
            read("a.sdi", b"SDI\0" + version + bytes(40))
