"""How the header's types and comments read in C#."""

import re
import textwrap

from header import Header, pascal, snake

NUMBERS = {
    "bool": "byte",
    "char": "byte",
    "uint8_t": "byte",
    "uint16_t": "ushort",
    "int32_t": "int",
    "uint32_t": "uint",
    "int64_t": "long",
    "uint64_t": "ulong",
    "size_t": "nuint",
    "float": "float",
    "double": "double",
}
#: These hold a pointer, so their public forms are written by hand.
PINNED = {"Goal", "Request"}


class Names:
    def __init__(self, header: Header) -> None:
        self.header = header

    def doc(self, text: str) -> str:
        lines = textwrap.wrap(
            "<summary>" + re.sub(r"`(\w+)`", self.reference, text) + "</summary>", 88
        )
        return "\n".join("/// " + line for line in lines)

    def reference(self, found: re.Match[str]) -> str:
        name = found[1]
        owners = [self.header.owner_of(name[3:])] if name.startswith("ww_") else []
        for each in [*owners, *(each for each in self.header.types.values() if each.is_enum)]:
            if each and name.lower().startswith(prefix := f"ww_{snake(each.name)}_"):
                return f"<c>{each.name}.{pascal(name[len(prefix) :])}</c>"
        return f"<c>{name[2:] if name.startswith('Ww') else pascal(name)}</c>"

    def raw_type(self, name: str) -> str:
        if self.header.is_handle(name):
            return "ulong"
        return "Raw" + name if name in PINNED else NUMBERS.get(name, name)


def public_type(name: str) -> str:
    return "bool" if name == "bool" else NUMBERS.get(name, name)


def block(head: str, *members: str) -> str:
    body = textwrap.indent("\n".join(members).strip("\n"), "    ")
    return f"{head}\n{{\n{body}\n}}"
