"""The report's account of the database itself: protocol, people, devices, faults and redos."""

from collections import Counter
from statistics import median

from sigcap.analysis.report.document import Block, Section
from sigcap.analysis.report.evidence import FORGERY, GENUINE, Evidence
from sigcap.analysis.tables import COUNT, PERCENT, TEXT, Table, percent
from sigcap.findings import Severity
from sigcap.study.overview import Totals
from sigcap.study.protocol import Protocol
from sigcap.study.signers import DETAIL_CHOICES, Participation
from sigcap.study.study import Study

_HANDLING = {
    Severity.FAULT: "technical fault",
    Severity.QUERY: "put to the operator",
    Severity.NOTE: "kept and labelled",
}
_NUMBERS = {"What": TEXT, "Number": COUNT}


def headlines(evidence: Evidence) -> dict[str, str]:
    takes, eer = evidence.census.takes, evidence.evaluation.verifiers["local"].overall.eer
    return {
        "writers": f"{len(evidence.corpus):,}",
        "genuine signatures": f"{sum(takes[GENUINE].values()):,}",
        "forgeries": f"{sum(takes[FORGERY].values()):,}",
        "EER, the papers' DTW": "–" if eer is None else percent(eer),
    }


def caveats(evidence: Evidence) -> list[str]:
    """What a reader should know before trusting any figure."""
    sources: Counter[str] = Counter()
    for device, takes in evidence.census.devices.items():
        sources[device.source] += takes
    unnamed = sum(name in evidence.unnamed for name in evidence.corpus)
    counted = {
        "Synthetic takes, which nobody wrote": sources["synthetic"],
        "Takes made with a mouse": sources["mouse"],
        # The problems themselves name paths on this machine.
        "Files that could not be read, and are left out": len(evidence.corpus.problems),
        "Writers who count in totals and figures but are neither named nor shown, for want of "
        "consent to publication": unnamed,
    }
    notes = [f"{what}: {count:,}." for what, count in counted.items() if count]
    if evidence.study and evidence.published_only:
        notes.append(
            "The analyses cover only the takes that may be published. The protocol, people, faults "
            "and redos are those of the whole collection."
        )
    return notes + evidence.survey.notes + evidence.evaluation.notes


def sections(evidence: Evidence) -> list[Section]:
    study = evidence.study
    totals = study.overview.totals() if study else None
    collection: list[Block] = ["These signatures come with no record of their protocol."]
    faults: list[Block] = [_findings(evidence, totals)]
    if study and totals:
        collection = [_protocol(study, totals) if totals.period else collection[0]]
        collection.append(_people(study, totals))
        faults += _redos(totals)
    collection += [_signatures(evidence), _make_up(evidence), _devices(evidence, totals)]
    return [Section("The database", collection), Section("Faults and redos", faults)]


def _protocol(study: Study, totals: Totals) -> Table:
    protocol = study.protocol
    apart = f", at least {protocol.days_between_sessions} days apart" * (protocol.sessions > 1)
    days = dict.fromkeys(f"{moment:%Y-%m-%d}" for moment in totals.period or ())
    settings = {
        "Protocol": protocol.name,
        "A session": _session(protocol),
        "Sessions": f"{protocol.sessions}{apart}",
        "Asked of a signer": f"{protocol.genuine_per_signer} genuine signatures, and "
        f"{protocol.forgeries_per_signer} forgeries of {protocol.forgers_per_signer} others",
        "A forger sees": {
            "still": "a still image",
            "replay": "a replay in real time",
            "traced": "the target under the pen, to trace",
        }[protocol.forger_sees],
        "Frame": "{:g} × {:g} mm".format(*protocol.frame_mm) + ", on paper" * protocol.paper,
        "A take ends": f"after {protocol.end_of_take_s:g} s with the pen up",
        "Live feedback": "shown to the signer" if protocol.show_feedback else "hidden",
        "Consent text": f"version {protocol.consent.version}",
        "Collected": " to ".join(days) + ("" if study.is_closed else "; still open"),
    }
    return Table("protocol", "Protocol", {"Setting": TEXT, "Value": TEXT}, list(settings.items()))


def _session(protocol: Protocol) -> str:
    """The sets in order, with a repeating pattern written once."""
    names = {
        GENUINE: f"{protocol.genuine_per_set} genuine",
        FORGERY: f"{protocol.forgeries_per_set} forgeries",
    }
    sets = [names[role] for role in protocol.sets]
    period = next(n for n in range(1, len(sets) + 1) if sets == sets[:n] * (len(sets) // n))
    return ", then ".join(sets[:period]) + f"; {len(sets) // period} times" * (period < len(sets))


def _people(study: Study, totals: Totals) -> Table:
    standings = study.overview.all_progress()
    people = [standing.signer for standing in standings]
    parts = Counter(person.part for person in people)
    counts = {
        "Signers": parts[Participation.SIGNER],
        "Signers who lack genuine signatures": sum(each.genuine_owed > 0 for each in standings),
        "Signers who lack forgeries": sum(each.forgers_owed > 0 for each in standings),
        "People who only forged": parts[Participation.FORGER],
        "People imported from a data set": parts[Participation.IMPORTED],
        "Agreed to publication": sum(bool(p.consent and p.consent.published) for p in people),
        "Withdrew, and were erased": totals.withdrawn,
    }
    for detail, choices in DETAIL_CHOICES.items():
        given = Counter(getattr(person.details, detail) for person in people)
        name = detail.replace("_", " ").capitalize()
        counts |= {f"{name}: {choice}": given[choice] for choice in choices if given[choice]}
    return Table("people", "People", _NUMBERS, list(counts.items()))


def _signatures(evidence: Evidence) -> Table:
    census = evidence.census
    columns = {"Signatures": TEXT, "Takes": COUNT, "Fewest a writer": COUNT}
    columns |= {"Most a writer": COUNT, "Shortest (s)": ".2f", "Median (s)": ".2f"}
    rows = []
    for role, name in ((GENUINE, "Genuine"), (FORGERY, "Forgeries")):
        counts, seconds = census.takes[role].values(), census.durations[role]
        spread = (min(seconds), median(seconds), max(seconds)) if seconds else (None,) * 3
        rows.append((name, sum(counts), min(counts, default=0), max(counts, default=0), *spread))
    return Table("signatures", "Signatures that count", columns | {"Longest (s)": ".2f"}, rows)


def _make_up(evidence: Evidence) -> Table:
    census = evidence.census
    rows = [(f"Genuine, session {number}", n) for number, n in sorted(census.sessions.items())]
    rows += [(f"Forgeries, kind: {kind}", n) for kind, n in census.kinds.most_common()]
    return Table("sessions-and-kinds", "Sessions and kinds of forgery", _NUMBERS, rows)


def _devices(evidence: Evidence, totals: Totals | None) -> Table:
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
        for device, takes in evidence.census.devices.most_common()
    ]
    note = "The rate is the mean measured at capture. Every take is analysed at 100 Hz."
    return Table("devices", "Devices", columns | {"Rate (Hz)": ".0f", "Takes": COUNT}, rows, note)


def _findings(evidence: Evidence, totals: Totals | None) -> Table:
    found = Counter(totals.findings) if totals else evidence.census.findings
    takes = sum(totals.takes.values()) if totals else evidence.census.devices.total()
    return Table(
        "findings",
        "What the quality checks found",
        {"Finding": TEXT, "Class": TEXT, "Takes": COUNT, "Share of all takes": PERCENT},
        [
            (code.replace("_", " "), _HANDLING[Severity(severity)], count, count / takes)
            for (code, severity), count in found.most_common()
        ],
        "As recorded at the desk, including the takes that were then set aside."
        if totals
        else "Each signature was checked by itself for this report. Redos were not recorded.",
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
