"""The quirks of SVC2004, SigComp, DeepSignDB, MOBISIG and BDALab files."""

from pathlib import PurePath

import numpy as np
import pytest
from numpy.testing import assert_allclose

import sigcap
from sigcap import SigcapError
from sigcap.formats.labels import Label
from sigcap.formats.registry import by_name
from tests.formats import files
from tests.formats.files import counted

RAMP = np.arange(40.0)
ONES = np.ones(40)


@pytest.mark.parametrize(
    "untidy",
    [
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: text.replace(b"\n", b"\r"),
        lambda text: text.replace(b" ", b"\t"),
        lambda text: b"\xef\xbb\xbf" + text.rstrip(),
        lambda text: b"\n" + text.replace(b"\n", b" \n\n"),
    ],
)
def test_line_ends_marks_and_blank_lines_change_nothing(read, untidy):
    assert_allclose(read("U1S1.TXT", untidy(files.svc2004())).x, files.X, atol=0.01)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2\n1 1 0 1\n\n2 x 10 1\n", "line 4: 'x' is not a number"),
        ("2\n1 1 0 1\n2 nan 10 1\n", "line 3: 'nan' is not a number"),
        ("2\n1 1 0 1\n2 2 10\n", "line 3: expected 4 columns, found 3"),
        ("2\n1 1 0 1 5\n2 2 10 1 5\n", "line 2: expected 4 or 7 columns, found 5"),
        ("1\n1 1 0 1\n2 2 10 1\n", "line 1: it promises 1 row but has 2"),
        ("3\n1 1 0 1\n2 2 10 1\n", "line 1: it promises 3 rows but has 2; the file may be cut"),
        ("1 1 0 1\n2 2 10 1\n", "line 1: expected the row count"),
        ("2\n1 1 0 1\n2 2 10 700\n", "line 3: the button is 700"),
        ("0\n", "line 1: there are no rows"),
    ],
)
def test_a_fault_is_named_with_its_line(read, text, cause):
    with pytest.raises(SigcapError, match=f"U1S1.TXT, {cause}"):
        read("U1S1.TXT", text)


class TestSvc2004:
    def test_task_1_has_neither_pressure_nor_angles(self, read):
        signature = read("USER1_1.txt", counted(RAMP, RAMP, RAMP * 10, RAMP > 0))
        assert (signature.pressure, signature.azimuth, signature.altitude) == (None, None, None)
        assert signature.contact.all()

    def test_button_0_is_inked_and_air_time_is_the_jump_before_it(self, read):
        clock = RAMP * 10 + 28_000 * (RAMP >= 20)
        signature = read("U1S1.TXT", counted(RAMP * 100, RAMP, clock, RAMP % 20 > 0))
        assert signature.strokes == [slice(0, 20), slice(2820, 2840)]
        assert signature.x[2820] == 20
        assert signature.bridged.tolist() == (~signature.contact).tolist()

    def test_buttons_2_and_4_are_in_the_air_and_3_and_5_touch(self, read):
        signature = read("U1S1.TXT", counted(RAMP, RAMP, RAMP * 10, np.repeat([3, 2, 4, 5], 10)))
        assert signature.strokes == [slice(0, 10), slice(30, 40)]
        assert not signature.bridged.any()

    @pytest.mark.parametrize("early_ms", [10, 35])
    def test_a_stamp_that_repeats_or_steps_back_loses_no_motion(self, read, early_ms):
        clock = RAMP * 10 - early_ms * (RAMP == 20)
        signature = read("U1S1.TXT", counted(RAMP * 100, RAMP, clock, ONES))
        assert_allclose(signature.x, RAMP, atol=0.2)

    @pytest.mark.parametrize("name", ["U10S11.TXT", "U11S18.TXT", "U26S11.TXT"])
    def test_real_files_keep_their_duration_and_size(self, svc_folder, name):
        rows = np.loadtxt(svc_folder / name, skiprows=1)
        x, _, clock, *_ = rows[rows[:, 6] > 0].T
        signature = sigcap.read(svc_folder / name)
        assert signature.duration == pytest.approx(np.ptp(clock) / 1000, abs=0.05)
        assert np.ptp(signature.x) == pytest.approx(np.ptp(x) / 100, rel=0.02)


class TestSigComp2009:
    @staticmethod
    def rows(pressure):
        count = len(pressure)
        ramp, ones = np.arange(count), np.ones(count)
        return np.array([20_000 + ramp * 10, 15_000 * ones, pressure, 900 * ones, 600 * ones])

    @staticmethod
    def text(rows):
        return counted(*rows, label="NFI-00101001 ", row="{:6.0f}", start="\t")

    def test_air_at_the_ends_is_cut_and_air_between_is_kept(self, read):
        pressure = np.repeat([0, 1024, -1, 0, 1024, -1], [10, 21, 10, 9, 21, 10])
        signature = read("a.hwr", self.text(self.rows(pressure)))
        assert signature.strokes == [slice(0, 11), slice(20, 31)]
        assert signature.pressure.max() == 1
        assert not signature.bridged.any()

    def test_a_row_without_a_position_takes_its_time_but_draws_nothing(self, read):
        rows = self.rows(np.full(61, 500))
        rows[:, 21:40] = [[0], [0], [-4], [0], [0]]
        signature = read("a.hwr", self.text(rows))
        assert_allclose(signature.x, 200 + np.arange(31) * 0.2, atol=1e-6)
        assert np.flatnonzero(signature.bridged).tolist() == list(range(11, 20))
        assert len(signature.strokes) == 2

    def test_junk_angles_in_the_air_are_replaced(self, read):
        rows = self.rows(np.repeat([0, 500, 0, 500], 20))
        rows[3:, :5] = rows[3:, 45:50] = [[1e9], [-77_000]]
        signature = read("a.hwr", self.text(rows))
        assert_allclose([signature.azimuth - 90, signature.altitude - 60], 0, atol=1e-6)

    @pytest.mark.parametrize("label", ["001 ", '"a b" \t', "take 2 of 5 "])
    def test_the_label_may_be_any_text(self, read, label):
        assert len(read("a.hwr", counted(*self.rows(np.full(41, 300)), label=label))) == 21

    def test_a_forgery_may_take_87_seconds(self, read):
        assert read("a.hwr", self.text(self.rows(np.full(17_401, 300)))).duration == 87

    def test_a_file_that_never_touches_is_refused(self, read):
        with pytest.raises(SigcapError, match="never touches"):
            read("a.hwr", self.text(self.rows(np.full(9, -4))))

    def test_real_files_keep_their_strokes_duration_size_and_last_point(self, nfi_folder):
        for path in sorted(nfi_folder.rglob("*.hwr"))[::8]:
            x, y, pressure, *_ = np.loadtxt(path, skiprows=1).T
            ink, signature = np.flatnonzero(pressure > 0), sigcap.read(path)
            assert len(signature.strokes) == 1 + np.count_nonzero(np.diff(ink) > 1)
            assert signature.duration == pytest.approx(np.ptp(ink) / 200, abs=0.0051)
            assert (signature.x[-1], signature.y[-1]) == (x[ink[-1]] / 100, y[ink[-1]] / 100)
            width = np.ptp(signature.x[signature.contact])
            assert width == pytest.approx(np.ptp(x[ink]) / 100, abs=2.5)
            assert 0 < signature.altitude.min() <= signature.altitude.max() <= 90


@pytest.mark.parametrize(
    ("file", "label"),
    [
        ("001/001_01.hwr", Label("001")),
        ("001/001_170_01.hwr", Label("001", True, 1, "170")),
        ("Dutch/Online Genuine/001_1.HWR", Label("001", part=("Dutch",))),
        ("Dutch/Online Forgeries/0119001_1.HWR", Label("001", True, 1, "0119", ("Dutch",))),
        ("Online Forgeries/001_01.hwr", None),
        ("USER1/SIGN_GEN_USER1_USER1_1.csv", Label("USER1")),
        ("USER1/SIGN_FOR_USER1_USER2_1.csv", Label("USER1", True, 1, "USER2")),
    ],
)
def test_sigcomp2011_and_mobisig_names_carry_labels(file, label):
    assert by_name(PurePath(file))[1] == label


def test_a_finger_is_lifted_in_a_pause_however_steady_its_pressure(read):
    clock = RAMP * 17 + 200 * (RAMP >= 20)
    text = files.table("x,y,timestamp,pressure", RAMP, RAMP, clock, 0.5 + RAMP / 1000)
    assert len(read("SIGN_GEN_USER1_USER1_1.csv", text).strokes) == 2


class TestDeepSign:
    @pytest.mark.parametrize(
        ("middle", "altitude"),
        [([], None), ([ONES * 120, ONES * 50], 50), ([ONES * 0, ONES * 1200, ONES * 500], 50)],
    )
    def test_pressure_is_the_last_of_4_6_or_7_columns(self, read, middle, altitude):
        pressure = np.repeat([1023, 0, 1023], [15, 10, 15])
        signature = read("u0001_g_a.txt", counted(RAMP, RAMP, RAMP * 10, *middle, pressure))
        assert signature.pressure.tolist() == (pressure / 1023).tolist()
        assert len(signature.strokes) == 2
        assert altitude == (None if signature.altitude is None else signature.altitude[0])

    @pytest.mark.parametrize(("step_ms", "duration"), [(0, 0.4), (5, 0.2), (10, 0.4)])
    def test_the_clock_gives_the_rate_or_else_it_is_100_hz(self, read, step_ms, duration):
        ramp = np.arange(41)
        text = counted(ramp, ramp, ramp * step_ms, ramp + 300)
        assert read("u0001_g_a.txt", text).duration == duration

    @pytest.mark.parametrize(("folder", "pressure"), [("Finger", RAMP % 2 * 255), ("a", ONES * 0)])
    def test_a_finger_has_no_pressure(self, read, folder, pressure):
        signature = read(f"{folder}/u0001_g_a.txt", counted(RAMP, RAMP, RAMP * 10, pressure))
        assert signature.pressure is None
        assert signature.contact.all()

    def test_a_device_with_more_pressure_levels_is_not_clipped(self, read):
        signature = read("u0001_g_a.txt", counted(RAMP, RAMP, RAMP * 10, 1000 + RAMP * 20))
        assert_allclose(signature.pressure, (1000 + RAMP * 20) / 2047)


class TestBdaLab:
    @pytest.mark.parametrize("count", [120, 122])
    def test_the_count_may_be_off_by_one(self, read, count):
        assert len(read("a.svc", files.svc().replace(b"121", b"%d" % count, 1))) == 121

    def test_raw_pressure_may_run_to_1024(self, read):
        text = counted(RAMP, RAMP, RAMP * 10, ONES, ONES * 1200, ONES * 500, ONES * 1024)
        assert read("a.svc", text).pressure.min() == 1

    def test_decimals_are_millimetres_and_seconds(self, read):
        text = counted(RAMP, RAMP, RAMP / 100, ONES, ONES * 120, ONES * 50, ONES / 4, row="{:f}")
        signature = read("a.svc", text)
        assert_allclose(signature.x, RAMP)
        assert (signature.duration, signature.pressure[0], signature.altitude[0]) == (
            0.39,
            0.25,
            50,
        )

    def test_the_real_sample_has_hover_and_angles_in_tenths(self, shared_data):
        signature = sigcap.read(shared_data / "samples" / "bdalab" / "signal.svc")
        assert signature.duration == pytest.approx(11.73)
        assert (signature.x[0], signature.y[0]) == pytest.approx((52.81, 81.31))
        assert (signature.azimuth[0], signature.altitude[0]) == pytest.approx((51, 52))
        assert (~signature.contact & ~signature.bridged).any()


@pytest.mark.parametrize("heading", ["pressure (8191)", "Pressure [0..8191]", "p (0-8191)"])
def test_a_heading_gives_a_light_take_its_true_pressure_scale(read, heading):
    def table(level):
        rows = (f"{10 * n},{n},{n * n},{level}," for n in range(40))
        return "\n".join([f"t_ms,x,y,{heading},bridged", *rows]).encode()

    assert_allclose(read("take.csv", table(1000)).pressure, 1000 / 8191)
    with pytest.raises(SigcapError, match=r"line 2.*9000.*8191"):
        read("take.csv", table(9000))
