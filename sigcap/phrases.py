"""Marks the words that a signer reads, so that `sigcap.languages` can say them in theirs.

A phrase is an English `str`, and is stored, compared and printed as one. It also remembers what it
was made from, even across processes. Adding to it with `+` or an f-string loses that: use `joined`.
"""

from collections.abc import Iterable, Mapping


class Phrase(str):
    """English text, with the template that the catalogues know it by and the values in it."""

    template: str
    values: Mapping[str, object]

    def capitalize(self) -> "Phrase":
        return _made(self[:1].upper() + self[1:], self.template, self.values)

    def lower(self) -> "Phrase":
        """For the middle of an English sentence. A translation keeps its own capitals."""
        return _made(str.lower(self), self.template, self.values)


def phrase(template: str, /, **values: object) -> Phrase:
    """`template.format(**values)`. A value that is a phrase is translated too; other text is not.

    The template must be written out in the call, where the catalogues' test finds it.
    """
    return _made(template.format_map(values), template, values)


def plural(one: str, many: str, /, count: int, **values: object) -> Phrase:
    """A phrase whose form depends on its `{count}`, by the rule of each language."""
    values["count"] = count
    return _made((one if count == 1 else many).format_map(values), one, values)


def joined(*parts: str, separator: str = " ") -> Phrase:
    """The parts that are not empty, one after the other."""
    values = {f"part{number}": part for number, part in enumerate(parts) if part}
    template = separator.join(f"{{{name}}}" for name in values)
    return _made(template.format_map(values), template, values)


def and_joined(parts: Iterable[str]) -> str:
    """One or more parts, with "and" between them."""
    first, *rest = parts
    return phrase("{first} and {second}", first=first, second=and_joined(rest)) if rest else first


def times(count: int) -> Phrase:
    """How often: "once", "twice" or "3 times"."""
    return phrase("twice") if count == 2 else plural("once", "{count} times", count)


def stored(text: str) -> Phrase:
    """A phrase of which only the English is left, such as a finding that was read from a study."""
    return text if isinstance(text, Phrase) else _made(text, "", {})


def _made(english: str, template: str, values: Mapping[str, object]) -> Phrase:
    made = Phrase(english)
    made.template, made.values = template, values
    return made
