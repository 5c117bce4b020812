"""An export's README, written for someone who has neither sigcap nor the lab to ask."""

from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version
from statistics import median_low

from sigcap.capture.samples import Source
from sigcap.corpus import FULL_K
from sigcap.engine.menagerie import WRITER_ANIMALS
from sigcap.engine.norms import Norms
from sigcap.engine.profile import Profile
from sigcap.exchange import manifest
from sigcap.exchange.columns import (
    APPROVED,
    FORGERY,
    GENUINE,
    OPEN_QUERY,
    POINT_COLUMNS,
    SAMPLE_COLUMNS,
    TASK,
    ColumnSpec,
)
from sigcap.exchange.datasheet import NO_PROTOCOL, NOT_STATED, PAPER_2008, PAPER_2016, Datasheet
from sigcap.exchange.markdown import Verbatim, code, table, text
from sigcap.exchange.writing import ExportFolder
from sigcap.findings import MEANINGS
from sigcap.words import listed

_LOAD_MANIFEST = """\
import pandas as pd
takes = pd.read_csv("manifest.csv", dtype={"signer": str, "forger": str})
first = takes[takes.signer == takes.signer[0]]
"""
_LOAD_TABLES = f"""{_LOAD_MANIFEST}\
points = [pd.read_csv(file) for file in first.file]
print(first.role.value_counts(), points[0].head(), sep="\\n")"""
_LOAD_PICTURES = f"""{_LOAD_MANIFEST}\
pictures = [open(file, "rb").read() for file in first.file]
print(first.role.value_counts(), len(pictures), sep="\\n")"""
_LOAD_WITH_SIGCAP = """\
import sigcap
corpus = sigcap.load(".")
for code, writer in corpus.items():
    signatures = writer.genuine + writer.forgeries  # Each has t, x, y, pressure and contact.
    print(code, len(writer.genuine), len(writer.forgeries), [len(s.x) for s in signatures])"""


def readme(
    sheet: Datasheet,
    output: ExportFolder,
    norms: Norms,
    profiles: Iterable[Profile],
    internal: bool,
) -> str:
    """Call it once the takes and both tables are in `output`. `norms` gave the animals."""
    blocks = [
        *_opening(sheet, internal),
        *_loading(output),
        *_files(output),
        *_counts(output),
        *_collection(sheet, output),
        *_devices(output),
        *_checks(output),
        *_take_files(output),
        *_tables(output),
        *_measures(norms, profiles),
        *_consent(output, internal),
        f"Written by sigcap {version('sigcap')}.",
    ]
    return "\n\n".join(blocks) + "\n"


def _opening(sheet: Datasheet, internal: bool) -> Iterator[str]:
    yield f"# {text(sheet.title)}"
    if internal:
        yield "**For the lab's internal use. Do not publish this folder.**"
    yield text(sheet.summary)
    yield "\n".join(f"- **{label}:** {text(value)}" for label, value in sheet.credits.items())
    if missing := sheet.description.missing:
        yield f"This export lacks its {listed(missing)}." + (
            " Without a licence, ask its makers before you use or share it."
            if not sheet.description.licence
            else ""
        )


def _loading(output: ExportFolder) -> Iterator[str]:
    format = output.layout.format
    yield "## Load it"
    if format.is_picture or format.suffix == ".csv":
        yield "This reads one person's takes. Run it in this folder, in Python with pandas:"
        example = _LOAD_PICTURES if format.is_picture else _LOAD_TABLES
    else:
        yield "Run this in this folder, in Python with sigcap:"
        example = _LOAD_WITH_SIGCAP
    yield f"```python\n{example}\n```"


def _files(output: ExportFolder) -> Iterator[str]:
    counts = output.counts
    files = [
        (manifest.MANIFEST, "A row for each take: its file, whose it is and how it was made", True),
        (manifest.SIGNERS, "A row for each person", True),
        (counts.first_file, "A take. Each has a file like this", True),
        (f"{manifest.TASK_FOLDER}/", "The takes that are no signatures, by task", counts.tasks),
        (f"{manifest.RAW_FOLDER}/", "The samples as the device delivered them", counts.raw_files),
        (f"{manifest.PROTOCOL_FOLDER}/", "Each version of the protocol", output.provenance),
        (manifest.NORMS, "The boundaries behind the animals", output.has(manifest.NORMS)),
        (manifest.DATA_PACKAGE, "This description for programs: a Frictionless data package", True),
    ]
    yield "## Files"
    yield table(("Path", "Holds"), ((code(path), what) for path, what, has in files if has))


def _counts(output: ExportFolder) -> Iterator[str]:
    counts = output.counts

    def row(label: str, role: str) -> tuple[object, ...]:
        each = [takes[role] for takes in counts.people.values() if takes[role]]
        spread = " to ".join(map(str, dict.fromkeys((min(each), max(each)))))
        return label, f"{sum(each):,}", f"{len(each):,}", spread

    labels = {GENUINE: "Genuine signatures", FORGERY: "Forgeries", TASK: "Takes of other tasks"}
    yield "## Counts"
    yield table(
        ("", "Takes", "People", "Takes for each"),
        (row(label, role) for role, label in labels.items() if counts.roles[role]),
    )
    notes = ["A take is one act of writing."]
    if counts.kinds:
        kinds = listed(f"{kind or NOT_STATED} ({takes:,})" for kind, takes in counts.kinds.items())
        notes.append(f"A forgery is counted under the person whom it imitates. Kinds: {kinds}.")
    if len(counts.sessions) > 1:
        sessions = (f"{takes:,} in session {n}" for n, takes in sorted(counts.sessions.items()))
        notes.append(f"Of the genuine signatures, there are {listed(sessions)}.")
    yield " ".join(notes)


def _collection(sheet: Datasheet, output: ExportFolder) -> Iterator[str]:
    yield "## How it was collected"
    if settings := sheet.protocol_settings:
        yield table(("Setting", "Value"), settings.items())
        yield (
            "A session is one round of the protocol, and a visit one stay at the tablet. Only the "
            "takes that count are here: none that was practice, was redone, or was excluded on "
            "review."
        )
    else:
        yield NO_PROTOCOL
    if provenance := output.provenance:
        takes = provenance.takes_by_version
        yield (
            "Each version of the study's protocol is a TOML file, with the prompts, the questions "
            "and the consent text."
            + ("" if settings else " None of these takes was made under it.")
        )
        if output.counts.languages - {None, "en"}:
            yield (
                "Some visits were not in English. Where the protocol's file has no translation, "
                "signers read the one that came with sigcap, which a model made."
            )
        rows = (
            (each.number, code(manifest.protocol_file(each.number)), f"{takes[each.number]:,}")
            for each in provenance.versions
        )
        yield table(("Version", "File", "Takes made under it"), rows)


def _devices(output: ExportFolder) -> Iterator[str]:
    def typical(values: Sequence[float]) -> str | None:
        return f"{median_low(values):,.0f}" if values else None

    rows = (
        (
            *(setup.device or NOT_STATED, setup.source, setup.channels, setup.units),
            *(typical(use.rates_hz), typical(use.pressure_levels), f"{use.takes:,}"),
        )
        for setup, use in output.counts.setups.items()
    )
    yield "## Devices"
    yield table(
        ("Device", "Source", "Channels", "Units", "Rate (Hz)", "Pressure levels", "Takes"), rows
    )
    yield "Rate and levels are medians of what was measured at capture, and empty if unknown."


def _checks(output: ExportFolder) -> Iterator[str]:
    counts = output.counts
    if not output.provenance:
        return
    yield "## Checks and review"
    yield (
        f"Takes that a reviewer approved: {counts.reviews[APPROVED]:,} of "
        f"{counts.roles.total():,}. Takes with a finding that awaits the operator's answer: "
        f"{counts.reviews[OPEN_QUERY]:,}. A take that is merely poor is kept and labelled, since "
        "dropping those would bias the database."
    )
    rows = [
        (code(finding), MEANINGS.get(finding), f"{takes:,}")
        for finding, takes in counts.findings.most_common()
    ]
    yield table(("Finding", "Meaning", "Takes"), rows) if rows else "No take here has a finding."
    if counts.sources[Source.IMPORTED]:
        yield "The takes that were imported from files did not go through the checks."


def _take_files(output: ExportFolder) -> Iterator[str]:
    format = output.layout.format
    yield "## A take's file"
    yield f"Each is {text(format.contents)}"
    if not format.is_picture:
        yield (
            "Points are 10 ms apart (100 Hz), resampled from the device's own rate, and run from "
            "the first pen-down to the last pen-up. Where the position's origin lies is arbitrary."
        )
    if format.suffix == ".csv":
        yield _column_table(POINT_COLUMNS)
    elif not format.is_picture:
        yield "Where the device sent nothing during a lift of the pen, the file has a gap in time."
    if output.counts.raw_files:
        yield f"A file in `{manifest.RAW_FOLDER}/` has a row for each sample, before resampling:"
        yield _column_table(SAMPLE_COLUMNS)


def _tables(output: ExportFolder) -> Iterator[str]:
    yield "## The tables"
    yield (
        "They are CSV in UTF-8, with a byte-order mark. An empty cell is unknown, or does not "
        "apply. Text that a spreadsheet would run as a formula is written after an apostrophe."
    )
    for file, columns in output.tables.items():
        yield f"### {file}"
        yield _column_table(columns)


def _column_table(columns: Iterable[ColumnSpec]) -> str:
    def row(column: ColumnSpec) -> tuple[object, ...]:
        choices = f". One of {code(*column.choices)}" if column.choices else ""
        unit = "1 or 0" if column.type == "boolean" else column.unit
        return code(column.name), unit, Verbatim(text(column.meaning) + choices)

    return table(("Column", "Unit", "Meaning"), map(row, columns))


def _measures(norms: Norms, profiles: Iterable[Profile]) -> Iterator[str]:
    pe, re = norms.pe_boundaries(FULL_K), norms.re_boundaries(FULL_K)
    yield "## The measures"
    yield (
        "PE [1] and RE [2] come from hidden Markov models of a person's signatures and of the "
        "forgeries of them, using only the takes in this folder. Each is cut into low, medium and "
        f"high, which gives the animals [2]. From {FULL_K} signatures, PE is cut at {pe.low:.2f} "
        f"and {pe.high:.2f} bit/s, and RE, for the commonest kind of forgery, at {re.low:.2f} and "
        f"{re.high:.2f} bit. Boundaries: {text(norms.origin)}. Strength is sigcap's own, and is "
        "about the percentage of people whose signature is weaker."
    )
    animals = [profile.animals for profile in profiles]
    rows = (
        (code(animal), animal.meaning, f"{sum(animal in each for each in animals):,}")
        for animal in WRITER_ANIMALS
    )
    yield table(("Animal", "Meaning", "People"), rows)
    yield (
        "Labels add up: a worm is also a goat and a lamb. A label is `provisional` if it rests on "
        "five signatures, and `borderline` if others by the same person could change it. `poor "
        "forgeries` cannot show that a signature is hard to forge. Dots, lines, fragments and "
        "copies are `unusable`, and are not measured."
    )
    yield f"1. {PAPER_2008}\n2. {PAPER_2016}"


def _consent(output: ExportFolder, internal: bool) -> Iterator[str]:
    yield "## Consent"
    if internal:
        yield (
            "This export does not heed consent to publication. The takes by, and the forgeries of, "
            "anyone whose `published` is 0 must stay in the lab. So must the operators' initials, "
            "and the replies to questions that the protocol does not call publishable."
        )
    elif set(output.counts.sources) == {Source.SYNTHETIC}:
        yield "The signers are synthetic, so nobody's consent was needed."
        return
    elif output.provenance and output.provenance.days:
        yield (
            "Everyone whose takes were collected for this database agreed to their publication, "
            "forgers included. People are known only by a code, and no date is given."
        )
    if not output.provenance or output.provenance.takes_by_version[None]:
        yield "Takes that came from another data set remain under that data set's own terms."
    yield "A record of how someone signs can be used to recognise them, or to imitate them."
