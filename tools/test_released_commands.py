"""Runs the command lines of the last release's manual with the command in WAYWORLD_COMMAND.

Each page's lines run in order, in a folder with the files that they name. Lines that build or
install something, or that need a cluster, are left out.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import sample_levels

ROOT = Path(__file__).parents[1]
WAYWORLD = os.environ.get("WAYWORLD_COMMAND", str(ROOT / "target/release/wayworld"))
PROGRAMS = (ROOT / "api/manual/programs.md").read_text()
PAGES = dict(re.findall(r"^## (\S+\.md)\n(.*?)(?=^## \S+\.md\n|\Z)", PROGRAMS, re.M | re.S))
# How a line may start, and what stands for that here.
PREFIXES = {
    "wayworld ": [WAYWORLD],
    "cargo run --release -- ": [WAYWORLD],
    "python tools/bake_dask.py ": [sys.executable, str(ROOT / "tools/bake_dask.py")],
}
MINECRAFT_WORLD = "saves/MyWorld"
# The manual's layers name this collection, and don't show it.
FENCE = """
[collections.fence]
entries = [
  { asset = "post.glb", module = { symbol = "Post", size = 0.2 } },
  { asset = "rail.glb", module = { symbol = "Rail", size = 2 } },
]
"""


def blocks(page: str, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```$", PAGES[page], re.M | re.S)


def commands(page: str) -> list[list[str]]:
    return [
        program + shlex.split(line.removeprefix(prefix), comments=True)
        for line in "".join(blocks(page, "sh")).splitlines()
        for prefix, program in PREFIXES.items()
        if line.startswith(prefix) and "--scheduler" not in line
    ]


def run(command: list[str], folder: Path) -> None:
    path = f"{Path(WAYWORLD).parent}{os.pathsep}{os.environ['PATH']}"
    is_viewer = command[1] == "view"
    with subprocess.Popen(
        # The viewer's usual port may be taken.
        [*command, "--port", "0"] if is_viewer else command,
        cwd=folder,
        env={**os.environ, "PATH": path},
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            if is_viewer:
                assert process.stdout and any("http://127.0.0.1:" in row for row in process.stdout)
            else:
                process.communicate(timeout=600)
                assert process.returncode == 0, command
        finally:
            process.kill()


@pytest.fixture
def folder(tmp_path: Path) -> Path:
    ramp = sample_levels.ramp()
    forest = blocks("docs/collections.md", "toml")[0] + FENCE + blocks("docs/scatter.md", "toml")[0]
    files = {
        "castle.vox": sample_levels.plain_vox(96),
        "valley.png": sample_levels.valley_png(160),
        "dungeon.obj": sample_levels.obj(ramp),
        "keep.glb": sample_levels.glb(ramp),
        # In centimetres, with Z up.
        "keep.obj": sample_levels.obj([(100 * x, -100 * z, 100 * y) for x, y, z in ramp]),
        "forest.toml": forest.encode(),
    }
    for name, contents in files.items():
        (tmp_path / name).write_bytes(contents)
    return tmp_path


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)])
def test_the_command_lines_of_a_page(page: str, folder: Path) -> None:
    if page == "docs/scatter.md":
        run([WAYWORLD, "bake", "valley.png", "-o", "valley"], folder)
    for command in commands(page):
        if MINECRAFT_WORLD not in command:
            run(command, folder)


def test_the_files_that_the_manual_shows(folder: Path) -> None:
    rules, tiles = blocks("docs/levels.md", "text")
    (folder / "rules.txt").write_text(rules)
    (folder / "tiles.txt").write_text(tiles)
    (folder / "options.toml").write_text(blocks("docs/cli.md", "toml")[0])
    (folder / "scenario.toml").write_text(blocks("docs/scenarios.md", "toml")[0])
    run([WAYWORLD, "info", "keep.glb", "--rules", "rules.txt"], folder)
    run([WAYWORLD, "info", "tiles.txt", "--config", "options.toml"], folder)
    run([WAYWORLD, "run", "scenario.toml"], folder)


@pytest.mark.public
@pytest.mark.skipif("WAYWORLD_DATA" not in os.environ, reason="needs the public files")
def test_the_minecraft_command_line(tmp_path: Path) -> None:
    regions = Path(os.environ["WAYWORLD_DATA"]) / "anvil/1.21.1"
    shutil.copytree(regions, tmp_path / MINECRAFT_WORLD / "region")
    [command] = [command for command in commands("docs/levels.md") if MINECRAFT_WORLD in command]
    run(command, tmp_path)
