"""The report's account of the database itself: protocol, people, devices, faults and redos."""

from collections import Counter
from statistics import median

from sigcap.analysis.report.data import ReportData
from sigcap.analysis.report.document import Block, Section
from sigcap.analysis.tables import COUNT, PERCENT, TEXT, Table
from sigcap.exchange.columns import FORGERY, GENUINE
from sigcap.exchange.datasheet import NO_PROTOCOL
from sigcap.findings import MEANINGS, Severity
from sigcap.study.details import DETAIL_CHOICES
from sigcap.study.overview import Totals
from sigcap.study.signers import Participation
from sigcap.study.study import Study
from sigcap.words import counted

_SEVERITY_WORDS = {
    Severity.FAULT: "technical fault",
    Severity.QUERY: "put to the operator",
    Severity.NOTE: "kept and labelled",
}
_COUNT_COLUMNS = {"What": TEXT, "Number": COUNT}


def sections(data: ReportData) -> list[Section]:
    study = data.study
    # The study's totals include those who refused, whose share would follow by subtraction.
    totals = study.overview.totals() if study and not data.published_only else None
    collection = [_protocol(data, totals)]
    faults: list[Block] = [_findings(data, totals)]
    if study:
        collection.append(_people(study, totals, data.named))
    if totals:
        faults += _redos(totals)
    collection += [_signatures(data), _sessions_and_kinds(data), _devices(data, totals)]
    return [Section("The database", collection), Section("Faults and redos", faults)]


def _protocol(data: ReportData, totals: Totals | None) -> Block:
    settings = data.sheet.protocol_settings
    if not settings:
        return NO_PROTOCOL
    if data.study and totals and totals.period:
        days = " to ".join(dict.fromkeys(f"{moment:%Y-%m-%d}" for moment in totals.period))
        settings["Collected"] = days + ("" if data.study.is_closed else "; still open")
    return Table("protocol", "Protocol", {"Setting": TEXT, "Value": TEXT}, list(settings.items()))


def _people(study: Study, totals: Totals | None, named: set[str]) -> Table:
    """Everyone, or without `totals` only the `named`."""
    progress = [
        each for each in study.overview.all_progress() if totals or each.signer.code in named
    ]
    people = [entry.signer for entry in progress]
    participation = Counter(person.participation for person in people)
    counts = {
        "Signers": participation[Participation.SIGNER],
        "People who only forged": participation[Participation.FORGER],
        "People imported from a data set": participation[Participation.IMPORTED],
    }
    if totals:
        counts |= {
            "Signers who lack genuine signatures": sum(each.genuine_owed > 0 for each in progress),
            "Signers who lack forgeries": sum(each.forgers_owed > 0 for each in progress),
            "May be published": sum(bool(p.consent and p.consent.published) for p in people),
            "Withdrew, and were erased": totals.withdrawn,
        }
        if study.protocol.tasks:
            counts["Signers who lack task takes"] = sum(bool(each.tasks_owed) for each in progress)
    for detail, choices in DETAIL_CHOICES.items():
        given = Counter(getattr(person.details, detail) for person in people)
        name = detail.replace("_", " ").capitalize()
        counts |= {f"{name}: {choice}": given[choice] for choice in choices if given[choice]}
    return Table("people", "People", _COUNT_COLUMNS, list(counts.items()))


def _signatures(data: ReportData) -> Table:
    counts = data.counts
    columns = {"Signatures": TEXT, "Takes": COUNT, "Fewest a writer": COUNT}
    columns |= {"Most a writer": COUNT, "Shortest (s)": ".2f", "Median (s)": ".2f"}
    rows = []
    for role, name in ((GENUINE, "Genuine"), (FORGERY, "Forgeries")):
        takes, seconds = counts.takes[role].values(), counts.durations[role]
        spread = (min(seconds), median(seconds), max(seconds)) if seconds else (None,) * 3
        rows.append((name, sum(takes), min(takes, default=0), max(takes, default=0), *spread))
    return Table("signatures", "Counted takes", columns | {"Longest (s)": ".2f"}, rows)


def _sessions_and_kinds(data: ReportData) -> Table:
    counts = data.counts
    rows = [
        (f"Genuine, session {number}", n) for number, n in sorted(counts.contents.sessions.items())
    ]
    rows += [(f"Forgeries, kind: {kind}", n) for kind, n in counts.kinds.most_common()]
    return Table("sessions-and-kinds", "Sessions and kinds of forgery", _COUNT_COLUMNS, rows)


def _devices(data: ReportData, totals: Totals | None) -> Table:
    rates = {(use.name, use.source): use.rate_hz for use in totals.devices} if totals else {}
    columns = dict.fromkeys(("Device", "Source", "Pressure", "Tilt", "Millimetres"), TEXT)
    rows = [
        (
            device.name or "not stated",
            device.source,
            *("yes" if has else "no" for has in (device.pressure, device.tilt, device.in_mm)),
            rates.get((device.name, device.source)),
            takes,
        )
        for device, takes in data.counts.devices.most_common()
    ]
    note = "The rate is the mean measured at capture. Every take is analysed at 100 Hz."
    return Table("devices", "Devices", columns | {"Rate (Hz)": ".0f", "Takes": COUNT}, rows, note)


def _findings(data: ReportData, totals: Totals | None) -> Table:
    found = Counter(totals.findings) if totals else data.counts.findings
    takes = sum(totals.takes.values()) if totals else data.counts.devices.total()
    return Table(
        "findings",
        "What the quality checks found",
        {"Finding": TEXT, "Meaning": TEXT, "Class": TEXT}
        | {"Takes": COUNT, "Share of all takes": PERCENT},
        [
            (
                code.replace("_", " "),
                MEANINGS.get(code),
                _SEVERITY_WORDS[Severity(severity)],
                count,
                count / takes,
            )
            for (code, severity), count in found.most_common()
        ],
        "As recorded during collection, including the takes that were then set aside."
        if totals
        else "Each signature was checked by itself for this report. Redos are not included.",
        "No finding is on record.",
    )


def _redos(totals: Totals) -> list[Table]:
    reasons: Counter[tuple[str, str]] = Counter()
    for (status, reason), count in totals.reasons.items():
        # What an operator typed may name a person, so only the checks' own reasons are printed.
        by_check = reason.startswith(("fault: ", "query: "))
        reasons[status, reason.replace("_", " ") if by_check else "the operator's choice"] += count
    agreed, overruled = (totals.answers.get(answer, 0) for answer in ("agreed", "overruled"))
    statuses = "kept", "redone", "excluded", "joined"
    return [
        Table(
            "takes",
            "What became of the takes",
            {"Take": TEXT} | dict.fromkeys(map(str.capitalize, statuses), COUNT),
            [
                (role, *(totals.takes.get((role, status), 0) for status in statuses))
                for role in dict.fromkeys(role for role, _ in totals.takes)
            ],
            "Practice and training never count, nor what is not kept. A joined take is a piece.",
        ),
        Table(
            "redos",
            "Why takes were set aside",
            {"Status": TEXT, "Reason": TEXT, "Takes": COUNT},
            [(*why, count) for why, count in reasons.most_common()],
            f"Operators agreed with {counted(agreed, 'finding')} and overruled {overruled:,}.",
            "No take was set aside.",
        ),
    ]
