"""Fails if the manual shows something in Rust that C, C# or JavaScript lacks, with no reason given.

A Rust function is bound if the compiled C library refers to it, and a variant, field or constant
if that library's source names it. The others are listed, with reasons, in hosts/exceptions.toml.
"""

import argparse
import re
import subprocess
import sys
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import header

ROOT = Path(__file__).resolve().parents[2]
CRATES = ("wayworld", "wayworld-import", "wayworld-viewer")
#: These show other languages, JSON keys, file formats or the library's insides.
OTHER_PAGES = {
    *("bevy", "c", "csharp", "godot", "javascript", "unity", "unreal"),
    *("architecture", "benchmarks", "cli", "glossary", "pack", "scenarios", "stability"),
}
#: Every variant of these must be bound, whether or not the manual shows it.
EVENTS = re.compile(r"\w*Event(Kind)?|\w+Reason|Refusal|Fault|Used|Adjusted")
#: A world has the methods of both.
AS_WORLD = {"Navigator", "View"}
#: In an example these are the standard library's.
OF_LISTS = {"len", "is_empty"}
DECLARATION = re.compile(r"(?:#\[\w+\] )?pub (?P<call>(?:const )?fn |const |)(?P<path>way[\w:]+)")


@dataclass(frozen=True, order=True)
class Item:
    """A member of a Rust type, or a function of a module."""

    owner: str
    name: str

    def __str__(self) -> str:
        return f"{self.owner}::{self.name}"

    @staticmethod
    def at(path: str) -> "Item":
        owner, name = without_generics(path).split("::")[-2:]
        return Item("World" if owner in AS_WORLD else owner, name)


@dataclass
class Sources:
    """All that the check reads, as text."""

    listings: str
    pages: dict[str, str]
    symbols: str
    binding: str
    header: str
    packages: dict[str, str]
    exceptions: str


def without_generics(path: str) -> str:
    return re.sub(r"<'\w+>|<\w>", "", path)


def public_items(listings: str) -> dict[Item, bool]:
    """Each item, and whether it is a function."""
    found = filter(None, map(DECLARATION.match, without_generics(listings).splitlines()))
    return {Item.at(each["path"].rstrip(":")): "fn" in each["call"] for each in found}


def mentions(page: str) -> Iterator[tuple[str | None, str]]:
    """The names in a page's Rust examples and between its backticks, each with any owner."""
    fenced = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
    code = [text for language, text in fenced.findall(page) if language == "rust"]
    spans = re.findall(r"`([^`]+)`", fenced.sub("", page))
    for text in [*code, *spans]:
        for path in re.findall(r"\w+(?:::\w+)+", text):
            yield Item.at(path).owner, Item.at(path).name
        yield from ((None, name) for name in re.findall(r"\.(\w+)(?:::<\w+>)?\(", text))
    yield from ((None, found[1]) for span in spans if (found := re.match(r"(\w+)(\(|$)", span)))


def shown(pages: dict[str, str], items: Iterable[Item]) -> Iterator[tuple[str, list[Item]]]:
    """Each name that a page shows, as the items that it could mean: those of the page's types."""
    by_name = defaultdict(list)
    for item in sorted(items):
        by_name[item.name].append(item)
    # A bare `Place` is the type, and not a variant of that name.
    others = OF_LISTS | {item.owner for each in by_name.values() for item in each}
    for title, page in pages.items():
        words = {"World" if word in AS_WORLD else word for word in re.findall(r"\w+", page)}
        for owner, name in dict.fromkeys(mentions(page)):
            fits = [item for item in by_name[name] if owner in (None, item.owner)]
            if fits and (owner or name not in others):
                yield title, [item for item in fits if item.owner in words] or fits


def called(symbols: str) -> set[Item]:
    """The functions that the C library's own objects refer to, in the output of `nm -C`."""
    objects = re.split(r"^(\S+\.o):$", symbols, flags=re.MULTILINE)[1:]
    pairs = zip(objects[::2], objects[1::2], strict=True)
    own = "".join(text for name, text in pairs if re.match(r"wayworld_c\b", name))
    paths = re.findall(r" <?(wayworld(?:_import|_viewer)?::.*)$", own, re.MULTILINE)
    plain = (re.sub(r"[<>]", "", without_generics(path)) for path in paths)
    # A free function's symbol has the private module, where its listing has the public one.
    return {item for path in plain for item in (Item.at(path), Item("", Item.at(path).name))}


class Exceptions:
    """One language's list. It notes which names were needed, so that the rest can be removed."""

    def __init__(self, groups: list[dict[str, str]]) -> None:
        self.reasons = [group.get("reason", "") for group in groups]
        self.names = [name for group in groups for name in group["names"].split()]
        self.needed: set[str] = set()

    def excuse(self, name: str) -> bool:
        fits = {pattern for pattern in self.names if fnmatchcase(name, pattern)}
        self.needed |= fits
        return bool(fits)

    def faults(self, functions: set[str]) -> Iterator[str]:
        for name in self.names:
            if name not in self.needed:
                yield f"the exception for {name} is not needed"
        for reason in self.reasons:
            if not reason.strip():
                yield "an exception has no reason"
            for name in sorted(set(re.findall(r"\bww_\w+", reason)) - functions):
                yield f"an exception points to {name}, which is not in the header"


def rust_faults(sources: Sources, exceptions: Exceptions) -> Iterator[str]:
    items, symbols = public_items(sources.listings), called(sources.symbols)
    code = re.sub(r"//.*", "", sources.binding)
    paths, words = set(re.findall(r"(?=\b(\w+::\w+))", code)), set(re.findall(r"\w+", code))

    def is_bound(item: Item) -> bool:
        if items[item]:
            return (Item("", item.name) if item.owner.islower() else item) in symbols
        return item.name in words if item.name.islower() else str(item) in paths

    wanted = [("the events", [item]) for item in items if EVENTS.fullmatch(item.owner)]
    wanted = [(where, [item]) for where, [item] in wanted if not item.name.islower()]
    for where, meanings in [*wanted, *shown(sources.pages, items)]:
        if not any(map(is_bound, meanings)):
            excused = [exceptions.excuse(str(item)) for item in meanings]
            if not any(excused):
                yield f"{' or '.join(map(str, meanings))}, of {where}, has no binding"


def faults(sources: Sources) -> list[str]:
    lists = tomllib.loads(sources.exceptions)
    functions = {"ww_" + each.name for each in header.parse(sources.header).functions}
    exceptions = {name: Exceptions(lists.get(name, [])) for name in ("rust", *sources.packages)}
    found = list(rust_faults(sources, exceptions["rust"]))
    for language, code in sources.packages.items():
        # The defaults of a struct that no call takes need no call either.
        missing = functions - set(re.findall(r"\bww_\w+", code))
        for name in sorted(name for name in missing if not name.endswith("_init")):
            if not exceptions[language].excuse(name):
                found.append(f"{name} has no binding in {language}")
    found += [fault for each in exceptions.values() for fault in each.faults(functions)]
    return list(dict.fromkeys(found))


def read(library: Path) -> Sources:
    def joined(folder: str, pattern: str, but: str) -> str:
        paths = (path for path in (ROOT / folder).rglob(pattern) if but not in path.name)
        return "\n".join(path.read_text("utf-8") for path in paths)

    pages = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    return Sources(
        listings="".join((ROOT / f"api/{name}.txt").read_text("utf-8") for name in CRATES),
        pages={
            page.name: page.read_text("utf-8") for page in pages if page.stem not in OTHER_PAGES
        },
        symbols=subprocess.check_output(["nm", "-C", "--quiet", library], encoding="utf-8"),
        binding=joined("hosts/c/src", "*.rs", but="tests"),
        header=(ROOT / "hosts/c/include/wayworld.h").read_text("utf-8"),
        packages={
            "csharp": joined("hosts/csharp/Runtime", "*.cs", but="Native.g"),
            "javascript": joined("hosts/js/src", "*.ts", but="exports"),
        },
        exceptions=(ROOT / "hosts/exceptions.toml").read_text("utf-8"),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="a development build of libwayworld_c.a")
    if found := faults(read(parser.parse_args().library)):
        sys.exit("\n".join([*found, "Bind each in hosts/c, or see hosts/exceptions.toml."]))


if __name__ == "__main__":
    main()
