"""What the protocol editor calls each setting. Files and commands call it by its key."""

import re

# By the setting's path, without the name of a task or question.
CAPTIONS = {
    "name": "Protocol's name",
    "description": "Description",
    "contact": "Contact",
    "sets": "Sets",
    "genuine_per_set": "Signatures in a set",
    "forgeries_per_set": "Forgeries in a set",
    "sessions": "Sessions",
    "days_between_sessions": "Days between sessions",
    "frame_mm": "Frame",
    "sheet_mm": "Area that frames fill",
    "end_of_take_s": "A take ends after",
    "forger_sees": "A forger sees",
    "show_feedback": "Signers may see their live results",
    "pen_gesture": "Signers may go on with a gesture of the pen",
    "paper": "Inking pen on printed sheets",
    "allow_mouse": "Accept the mouse (for trying out only)",
    "translations": "Languages",
    "prompts.genuine": "Signing",
    "prompts.forgery": "Forging",
    "prompts.practice": "Practising",
    "prompts.next_genuine": "Before signing",
    "prompts.next_forgery": "Before forging",
    "prompts.next_task": "Before a task",
    "prompts.wait": "Waiting",
    "prompts.gesture": "To begin",
    "prompts.gesture_practice": "To end practice",
    "prompts.come_back": "Coming back",
    "prompts.slip": "On the slip",
    "consent.agree": "Agreeing",
    "consent.forged": "Being forged",
    "consent.published": "Publishing",
    "consent.guardian": "A guardian",
    "tasks.takes": "Takes in a set",
    "tasks.end_of_take_s": "A take ends after",
    "tasks.frame_mm": "Frame",
    "tasks.picture": "Picture to copy",
    "questions.text": "Question",
    "questions.minimum": "From",
    "questions.maximum": "To",
    "questions.is_age": "It is their age: under 18, a guardian must agree",
    "questions.required": "Required before they give a take",
    "questions.publishable": "The replies may be published in exports",
}
_NAMED_TABLES = "tasks", "questions", "translations"  # In a path, the lab's own name follows each.
_KEY = "|".join(key for key in CAPTIONS if "_" in key and "." not in key)
_PATH = rf"(?:{'|'.join(_NAMED_TABLES)}|prompts|consent)(?:\.[\w-]+)+"
_QUOTED_OR_SETTING = re.compile(rf"""(?<!\w)(?:'[^']*'|"[^"]*")|\b({_PATH}|{_KEY})\b""")


def caption(key: str) -> str:
    """A key that `CAPTIONS` lacks is plain enough already, as ``consent.version`` is."""
    return CAPTIONS.get(key, key.rpartition(".")[2].replace("_", " ").capitalize())


def full_caption(path: str) -> str:
    """The caption with the way to it, such as "Questions: age: From"."""
    table, _, rest = path.partition(".")
    if not rest:
        return caption(table)
    if table not in _NAMED_TABLES:
        return f"{caption(table)}: {caption(path)}"
    name, _, key = rest.partition(".")
    inner = full_caption(key) if table == "translations" else caption(f"{table}.{key}")
    return ": ".join(filter(None, (caption(table), name, inner)))


def with_captions(message: str) -> str:
    """A message about a protocol, with captions in place of keys. Quoted values stay as typed."""
    return _QUOTED_OR_SETTING.sub(
        lambda match: f"“{full_caption(match[1])}”" if match[1] else match[0], message
    )
