import pickle

import numpy as np
import pytest

import sigcap
from sigcap.formats.units import guess_full_pressure


def write_take(path, level, heading):
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = [f"{n * 10},{n},{n % 7},{level}" for n in range(60)]
    if heading:
        path.write_text("\n".join([f"t_ms,x,y,{heading}", *rows]))
    else:
        path.write_text("\n".join(["60", *(f"{n} {n % 7} {n * 10} {level}" for n in range(60))]))


@pytest.mark.parametrize(
    ("name", "heading", "full"),
    [
        ("ann/genuine/{}.csv", "pressure", 4095),
        ("ann/genuine/{}.csv", "pressure (0..8191)", 8191),
        ("stylus/u0001_g_{}.txt", None, 4095),
    ],
)
def test_a_light_take_shares_the_scale_of_a_heavy_one(tmp_path, name, heading, full):
    levels = 900, 1500, 3000
    for number, level in enumerate(levels):
        write_take(tmp_path / name.format(number), level, heading)
    (writer,) = sigcap.load(tmp_path).values()
    takes = pickle.loads(pickle.dumps(writer)).genuine
    assert [np.median(take.pressure) * full for take in takes] == pytest.approx(levels)


def test_other_devices_and_a_damaged_file_keep_their_own_scales(tmp_path):
    takes = [("a", 1000), ("a", 1e9), ("a", 0.5), ("b", 3000), ("b", 1000)]
    for number, (_, level) in enumerate(takes):
        write_take(tmp_path / f"{number}.csv", level, "pressure")
    rows = (f"{number}.csv,ann,{device}" for number, (device, _) in enumerate(takes))
    (tmp_path / "manifest.csv").write_text("\n".join(["file,signer,device", *rows]))
    peaks = [take.pressure.max() for take in sigcap.load(tmp_path)["ann"].genuine]
    del peaks[1]
    assert peaks == pytest.approx([1000 / 1023, 0.5, 3000 / 4095, 1000 / 4095])


@pytest.mark.parametrize(
    ("peak", "usual", "full"),
    [
        (0.5, [], 1),
        (2.1, [], 4),
        (9, [], 1023),
        (1024, [], 1023),
        (1025, [], 2047),
        (1025, [1023, 32767], 32767),
    ],
)
def test_the_guessed_full_pressure_is_the_least_that_fits(peak, usual, full):
    assert guess_full_pressure(peak, usual) == full
