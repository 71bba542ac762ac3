"""Checks that the README, the tutorial and the how-tos work as typed.

Their commands run with the build in WAYWORLD_COMMAND. Their Rust code is quoted from examples.
"""

import re
import shlex
from pathlib import Path

import pytest

from test_released_commands import ROOT, WAYWORLD, run

# Each page, and the example that it quotes.
EXAMPLES = {
    "README.md": "crates/wayworld-import/examples/walk.rs",
    "docs/tutorial.md": "crates/wayworld-import/examples/tutorial.rs",
    "docs/rts.md": "crates/wayworld-import/examples/rts.rs",
    "docs/colony.md": "crates/wayworld/examples/colony.rs",
    "docs/server.md": "crates/wayworld/examples/streamed_server.rs",
}
# `.ci/run` runs the first itself, and `.ci/release` installs the command.
RUN_ELSEWHERE = ["cargo test", "cargo install --locked --path crates/wayworld-cli"]


def blocks(page: str, language: str) -> list[str]:
    text = (ROOT / page).read_text("utf-8")
    return re.findall(rf"^```{language}\b.*?\n(.*?)^```$", text, re.M | re.S)


@pytest.fixture
def checkout(tmp_path: Path) -> Path:
    """Give a stand-in for the checkout, in which commands may leave files."""
    folder = tmp_path / "wayworld"
    folder.mkdir()
    for name in ["Cargo.toml", "crates", "samples"]:
        (folder / name).symlink_to(ROOT / name)
    return folder


@pytest.mark.parametrize("page", EXAMPLES)
def test_the_commands_run(page: str, checkout: Path) -> None:
    lines = "".join(blocks(page, "sh")).splitlines()
    assert lines
    for words in (shlex.split(line, comments=True) for line in lines):
        match words:
            case ["cargo", "run", "--release", "--", "demo"]:
                # The same line of the last release's README plays the whole demo.
                run([WAYWORLD, "demo", "--ticks", "3", "--agents", "20"], checkout)
            case ["wayworld", *arguments]:
                run([WAYWORLD, *arguments], checkout)
            case ["cargo", "new" | "add", *_]:
                run(words, checkout)
            case ["cargo", "run", *_, "--example", name]:
                # `cargo test` or `.ci/run` runs each example.
                assert list(ROOT.glob(f"crates/*/examples/{name}.rs"))
            case _:
                assert shlex.join(words) in RUN_ELSEWHERE


@pytest.mark.parametrize("page", EXAMPLES)
def test_the_code_is_the_examples(page: str) -> None:
    example = " ".join((ROOT / EXAMPLES[page]).read_text("utf-8").split())
    quotes = [" ".join(block.split()) for block in blocks(page, "rust")]
    assert quotes
    assert [quote for quote in quotes if quote not in example] == []
