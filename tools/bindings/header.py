"""Reads wayworld.h, and finds what each function's parameters mean by the header's conventions."""

import re
from dataclasses import dataclass, field
from typing import Literal

Role = Literal["value", "pointer", "text", "list", "out", "sized_out", "list_out", "text_out"]
#: Callbacks and their argument. The packages wrap the calls that take one by hand.
ADDRESSES = {"void", "ReadPatch", "Release"}

ITEM = re.compile(
    r"(?P<guard>#if !defined\(__wasm__\)\n)?(?P<doc>(?:^//.*\n)+)(?:"
    r"#define (?P<constant>WW_\w+) (?P<number>\d+)"
    r"|typedef (?P<sort>enum|struct) \{\n(?P<body>(?:  .*\n)*)\} Ww(?P<type>\w+);"
    r"|(?P<returns>\w[\w *]*?)ww_(?P<function>\w+)\((?P<parameters>[^)]*)\);)",
    re.MULTILINE,
)
MEMBER = re.compile(r"(?P<doc>(?:  //.*\n)*)  (?P<code>.*)[,;]\n")
DECLARATION = re.compile(r"(const )?(?:Ww)?(\w+) (\*?)(\w+)(?:\[(\d+)\])?")


@dataclass
class Member:
    """A field or a parameter. The names of the header's own types lose their `Ww`."""

    name: str
    type: str
    doc: str = ""
    is_const: bool = False
    is_pointer: bool = False
    length: int = 0
    role: Role = "value"
    is_optional: bool = False
    has_item_size: bool = False

    @property
    def is_texts(self) -> bool:
        """Whether it is an output of several texts, each with its terminator."""
        return self.role == "text_out" and self.name == "texts"


@dataclass
class Type:
    name: str
    doc: str
    is_enum: bool
    members: list[Member]

    def has_only(self, *names: str) -> bool:
        return not self.is_enum and tuple(member.name for member in self.members) == names

    @property
    def is_handle(self) -> bool:
        return self.has_only("handle")

    @property
    def is_id(self) -> bool:
        return self.has_only("bits")

    @property
    def is_tuple(self) -> bool:
        return self.has_only("x", "y", "z") or self.has_only("x", "y", "z", "w")

    @property
    def is_sized(self) -> bool:
        return not self.is_enum and self.members[0].name == "size"


@dataclass
class Function:
    name: str
    doc: str
    returns: str
    raw: list[Member]
    is_native_only: bool
    inputs: list[Member] = field(default_factory=list)
    outputs: list[Member] = field(default_factory=list)
    #: Whether a last `bool *found` says if there is an output.
    may_find_none: bool = False

    @property
    def takes_callback(self) -> bool:
        return any(each.name == "context" for each in self.raw)


@dataclass
class Header:
    constants: list[tuple[str, str, int]] = field(default_factory=list)
    types: dict[str, Type] = field(default_factory=dict)
    functions: list[Function] = field(default_factory=list)

    def classes(self) -> list[Type]:
        return [each for each in self.types.values() if each.is_handle and each.name != "Bytes"]

    def methods(self, owner: Type) -> list[tuple[str, Function]]:
        """The functions of a class by their short names, but for its destructor."""
        return [
            (function.name.removeprefix(snake(owner.name) + "_"), function)
            for function in self.functions
            if self.owner_of(function.name) is owner
            and not function.name.endswith(("_init", "_destroy"))
        ]

    def owner_of(self, function: str) -> Type | None:
        """The longest name wins, so `chunk_map_new` is no method of `Chunk`."""
        fits = (each for each in self.classes() if function.startswith(snake(each.name) + "_"))
        return max(fits, key=lambda each: len(each.name), default=None)

    def is_handle(self, name: str) -> bool:
        return name in self.types and self.types[name].is_handle


def snake(name: str) -> str:
    return re.sub(r"(?<=[a-z])([A-Z])", r"_\1", name).lower()


def pascal(name: str) -> str:
    return name.title().replace("_", "")


def camel(name: str) -> str:
    return name[0].lower() + pascal(snake(name))[1:]


def parse(text: str) -> Header:
    header = Header()
    for item in ITEM.finditer(text):
        doc = prose(item["doc"])
        if item["constant"]:
            header.constants.append(
                (item["constant"].removeprefix("WW_"), doc, int(item["number"]))
            )
        elif item["type"]:
            header.types[item["type"]] = parse_type(item["type"], doc, item["sort"], item["body"])
        else:
            header.functions.append(parse_function(item, doc))
    declared = set(re.findall(r"^\w[\w *]*?ww_(\w+)\(", text, re.MULTILINE))
    if unread := declared - {function.name for function in header.functions}:
        raise ValueError(f"these functions have no comment: {sorted(unread)}")
    for each in header.types.values():
        if each.is_sized and f"WW_DEFAULT(Ww{each.name}, {snake(each.name)})" not in text:
            raise ValueError(f"cbindgen.toml has no WW_DEFAULT for Ww{each.name}")
    return header


def prose(comment: str) -> str:
    return " ".join(line.strip().removeprefix("//").strip() for line in comment.splitlines())


def parse_type(name: str, doc: str, sort: str, body: str) -> Type:
    prefix = f"WW_{snake(name).upper()}_"
    members = [
        Member(found["code"].removeprefix(prefix).lower(), name, prose(found["doc"]))
        if sort == "enum"
        else parse_member(found["code"], prose(found["doc"]))
        for found in MEMBER.finditer(body)
    ]
    return Type(name, doc, sort == "enum", members)


def parse_member(code: str, doc: str = "") -> Member:
    found = DECLARATION.fullmatch(code.strip())
    if not found:
        raise ValueError(f"cannot read the declaration {code!r}")
    const, kind, star, name, length = found.groups()
    if kind in ADDRESSES:
        return Member(name, "size_t", doc)
    return Member(name, kind, doc, bool(const), bool(star), int(length or 0))


def parse_function(item: re.Match[str], doc: str) -> Function:
    doc, _, optional = doc.partition(" Optional: ")
    raw = [parse_member(code) for code in item["parameters"].split(",") if code != "void"]
    function = Function(item["function"], doc, item["returns"].strip(), raw, bool(item["guard"]))
    rest = list(raw)

    def follows(name: str) -> bool:
        return bool(rest and rest[0].name == name and rest.pop(0))

    while rest:
        parameter = rest.pop(0)
        parameter.is_optional = f"`{parameter.name}`" in optional
        if not parameter.is_pointer or parameter.is_const:
            if follows(parameter.name + "_count"):
                parameter.role = "list"
            elif parameter.is_pointer:
                parameter.role = "text" if parameter.type == "char" else "pointer"
            function.inputs.append(parameter)
            continue
        parameter.has_item_size = follows("item_size")
        if follows("capacity") and follows("count"):
            parameter.role = "text_out" if parameter.type == "char" else "list_out"
        else:
            parameter.role = "sized_out" if follows("size") else "out"
        function.may_find_none = follows("found")
        function.outputs.append(parameter)
    return function
