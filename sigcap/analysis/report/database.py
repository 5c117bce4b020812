"""The report's account of the database itself: protocol, people, devices, faults and redos."""

from collections import Counter
from statistics import median

from sigcap.analysis.report.data import FORGERY, GENUINE, ReportData
from sigcap.analysis.report.document import Block, Section
from sigcap.analysis.tables import COUNT, PERCENT, TEXT, Table, percent
from sigcap.findings import Severity
from sigcap.study.overview import Totals
from sigcap.study.protocol import Protocol
from sigcap.study.signers import DETAIL_CHOICES, Participation
from sigcap.study.study import Study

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
    collection: list[Block] = []
    faults: list[Block] = [_findings(data, totals)]
    if study and _has_collected(data, totals):
        collection.append(_protocol(study, totals))
    else:
        collection.append("These signatures come with no record of their protocol.")
    if study:
        collection.append(_people(study, totals, data.named))
    if totals:
        faults += _redos(totals)
    collection += [_signatures(data), _sessions_and_kinds(data), _devices(data, totals)]
    return [Section("The database", collection), Section("Faults and redos", faults)]


def headlines(data: ReportData) -> dict[str, str]:
    """The figures at the top of the page."""
    takes, eer = data.counts.takes, data.evaluation.verifiers["local"].overall.eer
    return {
        "writers": f"{len(data.corpus):,}",
        "genuine signatures": f"{sum(takes[GENUINE].values()):,}",
        "forgeries": f"{sum(takes[FORGERY].values()):,}",
        "EER, the papers' DTW": "–" if eer is None else percent(eer),
    }


def caveats(data: ReportData) -> list[str]:
    """What a reader should know before trusting any figure."""
    sources: Counter[str] = Counter()
    for device, takes in data.counts.devices.items():
        sources[device.source] += takes
    unnamed = sum(name in data.unnamed for name in data.corpus)
    counted = {
        "Synthetic takes, which nobody wrote": sources["synthetic"],
        "Takes made with a mouse": sources["mouse"],
        # Only the count: the messages hold local paths.
        "Files that could not be read, and are left out": len(data.corpus.problems),
        "Writers who count in totals and figures but are neither named nor shown, as they did "
        "not agree to publication": unnamed,
    }
    notes = [f"{what}: {count:,}." for what, count in counted.items() if count]
    if data.study and data.published_only:
        notes.append(
            "This report covers only the takes that may be published and the people who made "
            "them. It says nothing of anyone else, or of takes that were set aside."
        )
    return notes + data.survey.notes + data.evaluation.notes


def _has_collected(data: ReportData, totals: Totals | None) -> bool:
    if totals:
        return bool(totals.period)
    return any(device.source != "imported" for device in data.counts.devices)


def _protocol(study: Study, totals: Totals | None) -> Table:
    protocol = study.protocol
    sessions = str(protocol.sessions)
    if protocol.sessions > 1:
        sessions += f", at least {protocol.days_between_sessions} days apart"
    settings = {
        "Protocol": protocol.name,
        "A session": _describe_session(protocol),
        "Sessions": sessions,
        "Asked of a signer": f"{protocol.genuine_per_signer} genuine signatures, and "
        f"{protocol.forgeries_per_signer} forgeries of {protocol.forgers_per_signer} others",
        "A forger sees": {
            "still": "a still image",
            "replay": "a replay in real time",
            "traced": "the target under the pen, to trace",
        }[protocol.forger_sees],
        "Frame": "{:g} × {:g} mm".format(*protocol.frame_mm)
        + (", on paper" if protocol.paper else ""),
        "A take ends": f"after {protocol.end_of_take_s:g} s with the pen up",
        "Live feedback": "shown to the signer" if protocol.show_feedback else "hidden",
        "Consent text": f"version {protocol.consent.version}",
    }
    if totals:
        days = dict.fromkeys(f"{moment:%Y-%m-%d}" for moment in totals.period or ())
        settings["Collected"] = " to ".join(days) + ("" if study.is_closed else "; still open")
    return Table("protocol", "Protocol", {"Setting": TEXT, "Value": TEXT}, list(settings.items()))


def _describe_session(protocol: Protocol) -> str:
    """The sets in order, with a repeating pattern written once."""
    names = {
        GENUINE: f"{protocol.genuine_per_set} genuine",
        FORGERY: f"{protocol.forgeries_per_set} forgeries",
        **{name: f"{task.takes} of the task {name}" for name, task in protocol.tasks.items()},
    }
    sets = [names[role] for role in protocol.sets]
    period = next(n for n in range(1, len(sets) + 1) if sets == sets[:n] * (len(sets) // n))
    pattern = ", then ".join(sets[:period])
    return f"{pattern}; {len(sets) // period} times" if period < len(sets) else pattern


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
            "Agreed to publication": sum(bool(p.consent and p.consent.published) for p in people),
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
    rows = [(f"Genuine, session {number}", n) for number, n in sorted(counts.sessions.items())]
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
        {"Finding": TEXT, "Class": TEXT, "Takes": COUNT, "Share of all takes": PERCENT},
        [
            (code.replace("_", " "), _SEVERITY_WORDS[Severity(severity)], count, count / takes)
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
            "Only kept genuine takes and forgeries count. A joined take is part of a longer one.",
        ),
        Table(
            "redos",
            "Why takes were set aside",
            {"Status": TEXT, "Reason": TEXT, "Takes": COUNT},
            [(*why, count) for why, count in reasons.most_common()],
            f"Operators agreed with {agreed:,} findings and overruled {overruled:,}.",
            "No take was set aside.",
        ),
    ]
