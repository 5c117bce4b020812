"""Made-up pen streams with the faults that are reported of real pens.

The true take has three strokes and lasts 2 s at 200 Hz. Each fault changes a copy of its rows.
"""

import numpy as np

ROW = np.dtype([(name, float) for name in ("t", "stamp", "x", "y", "pressure", "tip")])
PLACE = ["x", "y"]


def clean():
    t = np.arange(-20, 1000) / 200
    u = t.clip(-1, 2.2)
    x, y = 150 + 180 * u + 35 * np.sin(17 * u), 250 + 70 * np.cos(13 * u) + 20 * np.sin(5 * u)
    tip = ((t >= 0) & (t < 0.6)) | ((t >= 0.8) & (t < 1.4)) | ((t >= 1.6) & (t <= 2))
    pressure = tip * (0.5 + 0.2 * np.sin(9 * t))
    return np.array(list(zip(t, 41_675 + t, x, y, pressure, tip, strict=True)), ROW)


def downs(rows):
    return np.flatnonzero(np.diff(rows["tip"]) > 0) + 1


def ups(rows):
    return np.flatnonzero(np.diff(rows["tip"]) < 0) + 1


def changed(rows, column, where, values):
    rows[column][where] = values
    return rows


def control(rows):
    return rows


def stale_pressure(rows):
    for up, down in zip(ups(rows), [*downs(rows)[1:], None], strict=True):
        rows["pressure"][up:down] = rows["pressure"][up - 1]
    return rows


def hover_noise(rows, level=0.004, steady=True):
    in_air = rows["tip"] == 0
    noise = 1 if steady else np.random.default_rng(0).random(in_air.sum())
    return changed(rows, "pressure", in_air, level * noise)


def release_has_pressure(rows):
    return changed(rows, "pressure", ups(rows), 1)


def release_missed(rows):
    return changed(rows, "tip", np.s_[20:], 1)


def no_tip_button(rows):
    return changed(rows, "tip", np.s_[:], 0)


def press_before_pressure(rows):
    return changed(rows, "pressure", downs(rows), 0)


def zero_stamps(rows):
    repeated = changed(rows[25::40].copy(), "stamp", np.s_[:], 0)
    repeated["t"] += 1e-6
    return np.sort(np.concatenate((rows, repeated)), order="t")


def zero_stamp_moved(rows):
    return changed(rows, "stamp", 100, 0)


def zero_stamp_at_lift(rows):
    return changed(rows, "stamp", ups(rows), 0)


def stamps_restart(rows):
    for down in downs(rows):
        rows["stamp"][down:] = rows["t"][down:] - rows["t"][down]
    return rows


def polled(rows):
    return changed(rows, "stamp", np.s_[:], np.ceil(rows["stamp"] * 60) / 60)


def corner_on_leaving(rows):
    leaves = ups(rows)[0] + 10
    return np.delete(changed(rows, PLACE, leaves, (0, 0)), np.s_[leaves + 1 : downs(rows)[1] - 5])


def no_hover(rows):
    return rows[(rows["tip"] > 0) | np.isin(np.arange(len(rows)), ups(rows))]


def press_at_last_lift(rows):
    return no_hover(changed(rows, PLACE, downs(rows)[1:], rows[PLACE][ups(rows)[:-1]]))


def stuck_at_start(rows, samples=20):
    for down in downs(rows):
        rows[PLACE][down : down + samples] = rows[PLACE][down]
    return rows


def gap_after_down(rows):
    return np.delete(rows, (downs(rows)[:, None] + np.arange(1, 12)).ravel())


def dropouts(rows, samples=3):
    where = np.arange(40, 420, 50)[:, None] + np.arange(samples)
    return changed(rows, ["pressure", "tip"], where, (0, 0))


def one_sample_dot(rows):
    return changed(rows, ["pressure", "tip"], 450, (0.4, 1))


def clipped(rows):
    return changed(rows, "pressure", np.s_[:], (2 * rows["pressure"]).clip(0, 1))


def light(rows):
    return changed(rows, "pressure", np.s_[:], 0.08 * rows["pressure"])


def constant(rows):
    return changed(rows, "pressure", np.s_[:], rows["tip"])


def levels_1024(rows):
    return changed(rows, "pressure", np.s_[:], (rows["pressure"] * 1024).round() / 1024)


def pressure_every_second(rows):
    return changed(rows, "pressure", np.s_[:], np.repeat(rows["pressure"][::2], 2))
