"""How the header's types and comments read in TypeScript, and how wasm32 lays them out."""

import re
import textwrap

from header import Header, camel, snake

#: The size, the name of the accessors of `Memory`, and the type.
NUMBERS = {
    "bool": (1, "Bool", "boolean"),
    "char": (1, "U8", "number"),
    "uint8_t": (1, "U8", "number"),
    "uint16_t": (2, "U16", "number"),
    "int32_t": (4, "I32", "number"),
    "uint32_t": (4, "U32", "number"),
    "size_t": (4, "U32", "number"),
    "int64_t": (8, "I64", "bigint"),
    "uint64_t": (8, "U64", "bigint"),
    "float": (4, "F32", "number"),
    "double": (8, "F64", "number"),
}
#: forms.ts turns these into what JavaScript would use, and back.
CONVERTED = {"Value", "Goal", "InstanceId"}


class Names:
    def __init__(self, header: Header) -> None:
        self.header, self.types = header, header.types
        self.functions = [each for each in header.functions if not each.is_native_only]
        self.read: set[str] = set()
        self.written: set[str] = set()
        for function in self.functions:
            if function.returns == "WwStatus":
                for each in function.inputs:
                    self.note(each.type, self.written)
                for each in function.outputs:
                    self.note(each.type, self.read)
        self.note("Status", self.read)

    def note(self, name: str, used: set[str]) -> None:
        if name in self.types and name not in used and not self.types[name].is_handle:
            used.add(name)
            for member in self.types[name].members:
                self.note(member.type, used)

    def doc(self, text: str) -> str:
        lines = textwrap.wrap(re.sub(r"`(\w+)`", self.reference, text), 90)
        if len(lines) < 2:
            return "".join(f"/** {line} */\n" for line in lines)
        return "/**\n" + "".join(f" * {line}\n" for line in lines) + " */\n"

    def reference(self, found: re.Match[str]) -> str:
        name = found[1]
        if name == "ww_world_event_message":
            return "`message`"
        if name.startswith("ww_") and (owner := self.header.owner_of(name[3:])):
            return f"`{owner.name}.{camel(name.removeprefix(f'ww_{snake(owner.name)}_'))}`"
        for each in self.types.values():
            prefix = f"ww_{snake(each.name)}_"
            if each.is_enum and name.startswith(prefix.upper()):
                return f'`"{camel(name.removeprefix(prefix.upper()))}"`'
        return f"`{name[2:] if name.startswith('Ww') else camel(name)}`"

    def measure(self, name: str) -> tuple[int, int, list[int]]:
        """A type's size, alignment and offsets."""
        if name in NUMBERS or self.types[name].is_enum:
            size = NUMBERS[name][0] if name in NUMBERS else 4
            return size, size, []
        end, alignment, offsets = 0, 1, []
        for member in self.types[name].members:
            size, align, _ = self.measure("size_t" if member.is_pointer else member.type)
            offsets.append(end + -end % align)
            end, alignment = offsets[-1] + size * max(member.length, 1), max(alignment, align)
        return end + -end % alignment, alignment, offsets

    def type_name(self, name: str, space: str = "") -> str:
        if name in NUMBERS:
            return NUMBERS[name][2]
        return ("forms." if name in CONVERTED else "t.") * bool(space) + name

    def accessor(self, verb: str, name: str, space: str = "") -> str:
        return f"m.{verb}{NUMBERS[name][1]}" if name in NUMBERS else f"{space}{verb}{name}"

    def is_direct(self, name: str) -> bool:
        """Whether wasm passes it as one number. Any other struct is passed by its address."""
        return name in NUMBERS or self.types[name].is_enum or len(self.types[name].members) == 1


def block(head: str, *members: str) -> str:
    return f"{head} {{\n{textwrap.indent(chr(10).join(members), '  ')}\n}}"
