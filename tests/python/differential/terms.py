"""Types as signatures spell them, and expressions as trees that can shrink."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple


class Type(NamedTuple):
    """A type without its lengths and precisions, or a pattern: an upper-case name is a variable."""

    name: str
    children: tuple["Type", ...] = ()
    orderable: bool = False

    @property
    def is_variable(self):
        return self.name.isupper() or self.name == "any"


def split_types(text):
    """Splits at the commas that are outside parentheses."""
    parts, depth, start = [], 0, 0
    for index, character in enumerate(text):
        depth += {"(": 1, ")": -1}.get(character, 0)
        if character == "," and depth == 0:
            parts.append(text[start:index].strip())
            start = index + 1
    return [*parts, text[start:].strip()] if text else []


def parse_type(text):
    if nested := re.fullmatch(r"(?:\w+ )?(array|map|row|function)\((.*)\)", text):
        return Type(nested[1], tuple(map(parse_type, split_types(nested[2]))))
    name, _, constraint = re.sub(r"\(.*\)", "", text).partition(":")
    if not name.startswith("interval") and name.count(" ") in (1, 4):
        name = name.split(" ", 1)[1]  # A row's field has its name first.
    return Type(name, orderable=constraint == "orderable")


@dataclass(frozen=True)
class Term:
    """`text` has a {} for each child. A term without children is its text as it is."""

    type: Type
    text: str
    children: tuple["Term", ...] = ()
    # A literal, in whose place a column could stand.
    is_literal: bool = False
    # The children share one {}, between commas, and any of them may be left out.
    is_list: bool = False

    def sql(self, spell_literal=str):
        if self.is_literal:
            return spell_literal(self.text)
        children = [child.sql(spell_literal) for child in self.children]
        return self.text.format(*([", ".join(children)] if self.is_list else children)) if children else self.text

    def parts(self):
        for child in self.children:
            yield child
            yield from child.parts()

    def simpler(self):
        """This term with an item of some list left out, or some part replaced by a part of that, of the same type."""
        yield from (part for part in self.parts() if part.type == self.type)
        for index, child in enumerate(self.children):
            if self.is_list and len(self.children) > 1:
                yield replace(self, children=self.children[:index] + self.children[index + 1 :])
            for smaller in child.simpler():
                yield replace(self, children=(*self.children[:index], smaller, *self.children[index + 1 :]))
