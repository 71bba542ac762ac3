"""Writes the TypeScript class for a kind of object."""

import re

from header import Function, Member, Type, camel, pascal, snake
from typescript_names import NUMBERS, Names, block

#: Lists of these are typed arrays, with this many numbers to an item.
ARRAYS = {
    "uint8_t": ("Uint8Array", 1),
    "uint16_t": ("Uint16Array", 1),
    "uint32_t": ("Uint32Array", 1),
    "uint64_t": ("BigUint64Array", 1),
    "float": ("Float32Array", 1),
    "Place": ("Int32Array", 3),
}
#: These classes have a subclass that is written by hand, in a file of their name.
EXTENDED = {"World", "Level", "Builder"}
#: These are written by hand there.
REPLACED = {"world_poses", "world_remote_poses", "world_events", "world_event_message"}
APART = "// eslint-disable-next-line @typescript-eslint/unified-signatures -- users see only one"


class Classes(Names):
    def owner(self, each: Type) -> list[str]:
        name, methods = each.name, self.header.methods(each)
        methods = [
            (short, function)
            for short, function in methods
            if not (function.is_native_only or function.takes_callback or function.name in REPLACED)
        ]
        members = [self.method(each, short, function) for short, function in methods]
        if not any(short == "new" for short, _ in methods):
            members.append(
                block(
                    "/** @internal */\nconstructor(made: Made)",
                    "super(made, destroy);",
                )
            )
        # Inside a constructor it would keep the arguments alive, and through them the object.
        destroy = f"const destroy = (handle: bigint) => m.wasm.ww_{snake(name)}_destroy(handle);"
        declared = name + "Base" * (name in EXTENDED)
        text = block(
            f"{self.doc(each.doc)}export class {declared} extends NativeObject",
            "\n\n".join(members),
        )
        imports = ['import { Made, NativeObject } from "../object.js";']
        for space, line in [
            ("m", 'import * as m from "../memory.js";'),
            ("l", 'import * as l from "./layout.js";'),
            ("t", 'import type * as t from "./types.js";'),
            ("forms", 'import type * as forms from "../forms.js";'),
        ]:
            imports += [line] * bool(re.search(rf"\b{space}\.[A-Za-z]", text))
        mentioned = {each.type for _, function in methods for each in function.raw}
        for other in self.header.classes():
            if (
                other.name != declared
                and other.name in mentioned
                and re.search(rf"(: |new |readonly ){other.name}\b", text)
            ):
                path = ("../" if other.name in EXTENDED else "./") + camel(other.name)
                only = "" if f"new {other.name}(" in text else "type "
                imports.append(f'import {only}{{ {other.name} }} from "{path}.js";')
        return ["\n".join(imports), destroy, text]

    def method(self, owner: Type, short: str, function: Function) -> str:
        is_static = function.raw[0].type != owner.name or function.raw[0].is_pointer
        parameters, arguments = [], [] if is_static else ["this.handle"]
        for each in function.inputs[0 if is_static else 1 :]:
            kind, argument = self.argument(each)
            parameters.append(f"{camel(each.name)}{'?' * each.is_optional}: {kind}")
            arguments.append(argument)
        returns, setup, passed, result = self.result(function)
        call = f"m.wasm.ww_{function.name}({', '.join(arguments + passed)})"
        is_list = bool(function.outputs) and function.outputs[0].role in ("list_out", "text_out")
        if is_list:
            body = [
                f"const items = m.collect({self.measure(function.outputs[0].type)[0]}, "
                f"(items, capacity, count) =>\n  {call},\n);"
            ]
        else:
            body = [*setup, f"m.call(() => {call});"]
        doc, listed = self.doc(function.doc), ", ".join(parameters)
        if short != "new":
            head = f"{doc}{'static ' * is_static}{camel(short)}({listed}): {returns}"
            return block(head, "m.begin();", *body, *[f"return {result};"] * bool(result))
        made = (
            block(
                "const make = (): Made =>",
                "m.begin();",
                *body,
                "return new Made(m.readU64(result));",
            )
            + ";"
        )
        first, *rest = parameters or ["made?: undefined"]
        parents = [
            f"this.parent = {each.name};"
            for each in function.inputs
            if self.header.is_handle(each.type)
        ][:1]
        if owner.name in EXTENDED or not any(
            other is not function and each.type == owner.name
            for other in self.functions
            for each in other.outputs
        ):
            return block(f"{doc}constructor({listed})", made, "super(make(), destroy);", *parents)
        # Other functions make this class too, and hand it their object.
        name, _, kind = first.partition(": ")
        hidden = ", ".join([f"{name}: {'Made' if not parameters else kind + ' | Made'}", *rest])
        name = name.removesuffix("?")
        made = made.replace("const make = ()", f"const make = ({first})") if parameters else made
        choice = f"{name} instanceof Made ? {name} : make({name * bool(parameters)})"
        apart = f"{APART}\n" * (not rest)
        heads = f"{doc}constructor({listed});\n/** @internal */\n{apart}constructor(made: Made);\n"
        return block(f"{heads}constructor({hidden})", made, f"super({choice}, destroy);", *parents)

    def argument(self, each: Member) -> tuple[str, str]:
        """Its type, and how it is passed."""
        name, kind = camel(each.name), self.type_name(each.type, "t.")
        write, size = self.accessor("write", each.type, "l."), self.measure(each.type)[0]
        if each.role == "text":
            return "string", f"m.passText({name})"
        if each.role == "list":
            if each.type == "Place":
                return (
                    "readonly t.Place[] | Int32Array",
                    f"m.passPlaces({name}, {write}), m.countPlaces({name})",
                )
            given = f"{name} ?? []" if each.is_optional else name
            count = f"{name}?.length ?? 0" if each.is_optional else f"{name}.length"
            if each.type == "uint64_t":
                return "ArrayLike<bigint>", f"m.passList({given}, 8, {write}), {count}"
            if self.header.is_handle(each.type):
                handles = f"{name}.map((each) => each.handle)"
                return f"readonly {each.type}[]", f"m.passList({handles}, 8, m.writeU64), {count}"
            if each.type in ARRAYS:
                return (
                    "ArrayLike<number>",
                    f"m.passArray({given}, {ARRAYS[each.type][0]}, {write}), {count}",
                )
            return f"readonly {kind}[]", f"m.passList({given}, {size}, {write}), {count}"
        if self.header.is_handle(each.type):
            return each.type, f"{name}?.handle ?? 0n" if each.is_optional else f"{name}.handle"
        if each.role == "pointer" or not self.is_direct(each.type):
            if self.types[each.type].is_sized and each.type in self.read:
                kind = f"Partial<{kind}>"
            passed = f"m.pass({name}, {size}, {write})"
            absent = "0" if each.role == "pointer" else f"m.take({size})"
            return (
                kind,
                f"{name} === undefined ? {absent} : {passed}" if each.is_optional else passed,
            )
        if each.type in NUMBERS or self.types[each.type].is_id:
            check = NUMBERS[each.type][1] if each.type in NUMBERS else "U64"
            zero = " ?? false" if check == "Bool" else " ?? 0"
            zero += "n" * check.endswith(("U64", "I64"))
            return kind, f"m.as{check}({name}{zero * each.is_optional})"
        first = f' ?? "{camel(self.types[each.type].members[0].name)}"'
        return kind, f"m.code(l.names{each.type}, {name}{first * each.is_optional})"

    def result(self, function: Function) -> tuple[str, list[str], list[str], str]:
        """The returned type, the lines before the call, the outputs' arguments and the result."""
        if not function.outputs:
            return "void", [], [], ""
        first = function.outputs[0]
        size = self.measure(first.type)[0]
        if first.is_texts:
            return "string[]", [], ["items, capacity, count"], "m.readTexts(items)"
        if first.role == "text_out":
            return "string", [], ["items, capacity, count"], "m.readText(items)"
        if first.role == "list_out":
            passed = [f"items, {f'{size}, ' * first.has_item_size}capacity, count"]
            if first.type in ARRAYS:
                array, width = ARRAYS[first.type]
                return f"{array}<ArrayBuffer>", [], passed, f"m.copyArray(items, {array}, {width})"
            return (
                self.type_name(first.type, "t.") + "[]",
                [],
                passed,
                f"m.readList(items, {size}, l.read{first.type})",
            )
        setup, passed, kinds, values = [], [], [], []
        for each in function.outputs:
            at, size = (
                "result" + pascal(each.name) * (each is not first),
                self.measure(each.type)[0],
            )
            setup.append(f"const {at} = m.take({size});")
            passed.append(at + f", {size}" * (each.role == "sized_out"))
            kind, value = (
                self.type_name(each.type, "t."),
                f"{self.accessor('read', each.type, 'l.')}({at})",
            )
            if each.type == "Bytes":
                kind, value = "Uint8Array<ArrayBuffer>", f"m.takeBytes(m.readU64({at}))"
            elif self.header.is_handle(each.type):
                kind, value = each.type, f"new {each.type}(new Made(m.readU64({at})))"
            kinds.append(kind)
            values.append(value)
        if function.may_find_none:
            setup.append("const found = m.take(1);")
            return (
                f"{kinds[0]} | undefined",
                setup,
                [*passed, "found"],
                f"m.readBool(found) ? {values[0]} : undefined",
            )
        if len(kinds) == 1:
            return kinds[0], setup, passed, values[0]
        names = [camel(each.name) for each in function.outputs]
        return record(names, kinds, "; "), setup, passed, record(names, values, ", ")


def record(names: list[str], values: list[str], separator: str) -> str:
    return (
        "{ "
        + separator.join(f"{name}: {value}" for name, value in zip(names, values, strict=True))
        + " }"
    )
