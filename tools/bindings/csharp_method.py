"""Writes the C# methods that call one function."""

from csharp_names import PINNED, Names, block, public_type
from header import Function, Member, Type, camel, pascal

REUSED = " It fills the buffer, which is replaced only if it is too small."
FILLED = " It fills the span and gives the count, or throws if there is too little room."


class Method:
    """One function, with its arguments converted and pinned."""

    def __init__(self, names: Names, owner: Type, name: str, function: Function) -> None:
        self.names, self.owner, self.name, self.function = names, owner, pascal(name), function
        self.is_static = function.raw[0].type != owner.name or function.raw[0].is_pointer
        self.inputs = function.inputs[0 if self.is_static else 1 :]
        self.arguments = [] if self.is_static else ["Serial"]
        self.kept = [] if self.is_static else ["this"]
        self.parameters: list[str] = []
        self.setup: list[str] = []
        self.pins: list[str] = []
        self.doc = function.doc
        for each in self.inputs:
            self.take(each)
            self.doc = self.doc.replace(f"`{each.name}`", f"<c>{camel(each.name)}</c>")

    def take(self, each: Member) -> None:
        name, kind, raw = camel(each.name), public_type(each.type), self.names.raw_type(each.type)
        default, argument, pinned = (
            " = default" * each.is_optional,
            name,
            camel(each.name) + "Pinned",
        )
        if each.role == "list" and self.names.header.is_handle(each.type):
            kind, argument = f"{kind}[]", f"{pinned}, (nuint){name}.Length"
            self.pins.append(f"fixed (ulong* {pinned} = Calls.Serials({name}))")
            self.kept.append(name)
        elif each.role == "list":
            kind, argument = f"ReadOnlySpan<{kind}>", f"{pinned}, (nuint){name}.Length"
            self.pins.append(f"fixed ({raw}* {pinned} = &Calls.First({name}))")
        elif each.role == "text":
            kind, argument = "string" + "?" * each.is_optional, pinned
            self.pins.append(f"fixed (byte* {pinned} = Calls.Utf8({name}))")
        elif each.type in PINNED:
            kind = "in " + kind
            self.setup.append(f"var {name}Raw = {name}.ToRaw();")
            self.pins.append(f"fixed (Place* {pinned} = &Calls.First({name}.Listed))")
            argument = f"Calls.Point(&{name}Raw, {pinned})"
        elif each.role == "pointer" and each.is_optional:
            self.setup.append(f"var {name}Raw = {name}.GetValueOrDefault().OrDefault();")
            kind, argument = kind + "?", f"{name}.HasValue ? &{name}Raw : null"
        elif each.role == "pointer":
            self.setup.append(f"var {name}Raw = {name}.OrDefault();")
            argument = f"&{name}Raw"
        elif self.names.header.is_handle(each.type):
            kind, argument = kind + "?" * each.is_optional, f"{name}?.Serial ?? 0"
            self.kept.append(name)
        elif each.type == "bool":
            argument = f"Calls.Byte({name})"
        self.parameters.append(f"{kind} {name}{default}")
        self.arguments.append(argument)

    def overloads(self) -> list[str]:
        outputs = self.function.outputs
        if not outputs:
            return [self.method("void", [], [*self.call("", "Calls.Check({});")])]
        first = outputs[0]
        if first.role == "list_out":
            return self.lists(first)
        if first.role == "text_out":
            end = f"return Calls.{'Texts' if first.is_texts else 'Text'}(buffer, count);"
            body = ["var buffer = new byte[256];", *self.growing("byte", ""), end]
            return [self.method("string" + "[]" * first.is_texts, [], body)]
        return self.bytes() if first.type == "Bytes" else [self.single(first)]

    def single(self, output: Member) -> str:
        kind, raw = public_type(output.type), self.names.raw_type(output.type)
        setup, passed, result = [f"{raw} result;"], "&result", "result"
        if output.role == "sized_out":
            passed += f", (nuint)sizeof({raw})"
        if output.type == "bool":
            result = "result != 0"
        elif self.names.header.is_handle(output.type):
            result = f"new {kind}(result)"
        if self.function.may_find_none:
            setup.append("byte found;")
            none = "null" if self.names.header.is_handle(output.type) else f"default({kind}?)"
            kind, passed, result = (
                kind + "?",
                passed + ", &found",
                f"found != 0 ? {result} : {none}",
            )
        end = [f"return {result};"]
        if self.name == "New":
            end = ["Serial = result;", *(f"Parent = {each};" for each in self.kept[:1])]
        return self.method(kind, [], [*setup, *self.call(passed, "Calls.Check({});"), *end])

    def lists(self, output: Member) -> list[str]:
        kind = public_type(output.type)
        size = f"(nuint)sizeof({kind}), " * output.has_item_size
        # An empty span would be pinned as null, which only counts.
        pin = f"fixed ({kind}* items = into.IsEmpty ? new Span<{kind}>(&none, 1) : into)"
        into = self.call(f"items, {size}(nuint)into.Length, &count", "Calls.Check({});", pin)
        grow = self.growing(kind, size)
        return [
            self.method(
                kind + "[]",
                [],
                [
                    f"var buffer = Array.Empty<{kind}>();",
                    *grow,
                    "return Calls.Trim(buffer, count);",
                ],
            ),
            self.method(
                f"Span<{kind}>",
                [f"ref {kind}[] buffer"],
                [*grow, f"return new Span<{kind}>(buffer, 0, (int)count);"],
                REUSED,
            ),
            self.method(
                "int",
                [f"Span<{kind}> into"],
                ["nuint count;", f"{kind} none;", *into, "return (int)count;"],
                FILLED,
            ),
        ]

    def growing(self, kind: str, size: str) -> list[str]:
        pin = f"fixed ({kind}* items = buffer)"
        call = self.call(f"items, {size}(nuint)buffer.Length, &count", "status = {};", pin)
        return [
            "nuint count;",
            "Status status;",
            block("do", *call),
            "while (Calls.Grow(status, ref buffer, count));",
        ]

    def bytes(self) -> list[str]:
        others = self.function.outputs[1:]
        extra = [f"out {each.type} {each.name}" for each in others]
        body = [
            "ulong result;",
            *(f"{each.type} {each.name}Raw;" for each in others),
            *self.call(
                ", ".join(["&result", *(f"&{each.name}Raw" for each in others)]), "Calls.Check({});"
            ),
            *(f"{each.name} = {each.name}Raw;" for each in others),
        ]
        reused = [*body, "return Calls.TakeBytes(result, ref buffer);"]
        return [
            self.method("byte[]", extra, [*body, "return Calls.TakeBytes(result);"]),
            self.method("Span<byte>", ["ref byte[] buffer", *extra], reused, REUSED),
        ]

    def call(self, outputs: str, statement: str, *pins: str) -> list[str]:
        arguments = ", ".join(filter(None, [*self.arguments, outputs]))
        line = statement.format(f"Native.ww_{self.function.name}({arguments})")
        pinned = [*self.pins, *pins]
        kept = [f"GC.KeepAlive({each});" for each in self.kept]
        return [*self.setup, *pinned, "    " * bool(pinned) + line, *kept]

    def method(self, returns: str, extra: list[str], body: list[str], remark: str = "") -> str:
        required = sum(not each.is_optional for each in self.inputs)
        parameters = ", ".join([*self.parameters[:required], *extra, *self.parameters[required:]])
        head = f"{'static ' * self.is_static}{returns} {self.name}"
        head = self.owner.name if self.name == "New" else head
        return block(f"{self.names.doc(self.doc + remark)}\npublic {head}({parameters})", *body)
