"""One known signature, written by hand in each format without the package's own writers."""

import struct

import numpy as np

T = np.arange(121) / 100
X = 40 + 25 * T + 4 * np.sin(9 * T)
Y = 60 + 6 * np.cos(7 * T)
CONTACT = (T < 0.495) | (T > 0.695)
PRESSURE = (0.5 + 0.3 * np.sin(5 * T)) * CONTACT
AZIMUTH = np.round(140 + 10 * T)
ALTITUDE = np.round(55 + 5 * T)


def counted(*columns, label="", row="{:.0f}", start=""):
    lines = [start + " ".join(map(row.format, values)) for values in zip(*columns, strict=True)]
    return "\n".join([f"{label}{len(lines)}", *lines, ""]).encode()


def svc2004():
    button = np.where(CONTACT, 1, 2)
    button[CONTACT & ~np.append(False, CONTACT[:-1])] = 0
    clock = 31275775 + T * 1000
    return counted(X * 100, Y * 100, clock, button, AZIMUTH * 10, ALTITUDE * 10, PRESSURE * 1023)


def at_200_hz(units_per_mm):
    channels = X * units_per_mm, Y * units_per_mm, PRESSURE * 1023, AZIMUTH * 10, ALTITUDE * 10
    x, y, _, *angles = (np.interp(np.arange(241) / 200, T, channel) for channel in channels)
    pressure = channels[2].repeat(2)[:241] * CONTACT.repeat(2)[1:]
    return x, y, pressure, *angles


def sigcomp2009():
    return counted(*at_200_hz(100), label="take ", row="{:6.0f}", start="\t")


def sigcomp2011():
    return counted(*at_200_hz(100)[:3]).partition(b"\n")[2]


def table(header, *columns, separator=","):
    rows = (separator.join(f"{value:.4f}" for value in row) for row in zip(*columns, strict=True))
    return "\n".join([header, *rows, ""]).encode()


def mobisig():
    return table("x,y,timestamp,pressure,fingerarea", X, -Y, 5e7 + T * 1000, PRESSURE, T)


def txyp():
    return table("T\tX\tY\tP", T * 1000, X, -Y, PRESSURE * 1023, separator="\t")


def fpg(samples, size=48, bits=32, rate=100, kind=4, count=None):
    header = bytearray(size)
    struct.pack_into("<4sHHHH", header, 0, b"FPG ", size, kind, 0, 1)
    struct.pack_into("<H", header, 16, bits)
    struct.pack_into("<II", header, 26, 5, len(samples) if count is None else count)
    struct.pack_into("<I", header, 36, rate)
    kind = {8: "u1", 16: "<i2", 32: "<f4", 64: "<f8"}[bits]
    return bytes(header) + np.asarray(samples).astype(kind).tobytes()


def mcyt():
    return fpg(np.column_stack([X * 100, Y * 100, PRESSURE * 1024, AZIMUTH, ALTITUDE]))


def deepsign():
    return counted(X, Y, T * 1000, AZIMUTH * 10, ALTITUDE * 10, PRESSURE * 1023, row="{:.2f}")


def svc():
    clock = 1.7e12 + T * 1000
    return counted(X * 200, Y * 200, clock, CONTACT, AZIMUTH * 10, ALTITUDE * 10, PRESSURE * 32767)


def ink(body, channels="X Y T"):
    described = "".join(f'<channel name="{name}"/>' for name in channels.split())
    return (
        f'<ink xmlns="http://www.w3.org/2003/InkML"><traceFormat>{described}</traceFormat>'
        f"{body}</ink>"
    ).encode()


def inkml():
    rows = np.column_stack(
        [T * 1000, X * 100, -Y * 100, PRESSURE * 512, (180 - AZIMUTH) % 360, ALTITUDE]
    )
    lift, landing = np.flatnonzero(np.diff(CONTACT)) + 1
    traces = "".join(
        f'<trace contextRef="#c" type="{kind}">'
        + ",\n".join(" ".join(f"{value:.0f}" for value in row) for row in rows[part])
        + "</trace>"
        for kind, part in (
            ("penDown", np.s_[:lift]),
            ("penUp", np.s_[lift:landing]),
            ("penDown", np.s_[landing:]),
        )
    )
    return f"""<?xml version="1.0"?>
<ink xmlns="http://www.w3.org/2003/InkML"><definitions><context xml:id="c"><inkSource><traceFormat>
<channel name="T"/><channel name="X"/><channel name="Y"/><channel name="F" max="512"/>
<channel name="OA" units="deg"/><channel name="OE" units="deg"/></traceFormat><channelProperties>
<channelProperty channel="X" name="resolution" value="1000" units="1/cm"/>
<channelProperty channel="Y" name="resolution" value="2540" units="1/in"/>
</channelProperties></inkSource></context></definitions>{traces}</ink>""".encode()


def record(header, *columns, count=None):
    samples = np.column_stack(columns).round().astype(">u2")
    opening = b"SDI\0 10\0" + bytes.fromhex(header) + b"\0\0"
    return opening + (len(samples) if count is None else count).to_bytes(3) + samples.tobytes()


def iso():
    """X and Y at 65,520 a metre, T in milliseconds, F to 512, and both angles in degrees."""
    positions = (np.array([X, Y]) * 65.52) + 32768
    header = "C146 80FFFF 80FFFF 80CFA0 6000000200 808000 808000"
    return record(header, *positions, T * 1000, PRESSURE * 512, AZIMUTH, ALTITUDE)


def csv():
    header = "time,x (mm),y (mm),pressure,azimuth,altitude"
    return table(header, T, X, Y, PRESSURE, AZIMUTH, ALTITUDE)


EXAMPLES = {
    "svc2004": ("U1S1.TXT", svc2004()),
    "sigcomp2009": ("NFI-00101001.hwr", sigcomp2009()),
    "sigcomp2011": ("001_01.hwr", sigcomp2011()),
    "mcyt": ("0001v00.fpg", mcyt()),
    "deepsign": ("u0001_g_0100v00.txt", deepsign()),
    "mobisig": ("SIGN_GEN_USER1_USER1_1.csv", mobisig()),
    "txyp": ("take.txyp", txyp()),
    "svc": ("take.svc", svc()),
    "inkml": ("take.inkml", inkml()),
    "iso": ("take.sdi", iso()),
    "csv": ("take.csv", csv()),
}


def save(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path
