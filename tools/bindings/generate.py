"""Writes the C header, and from that the generated parts of the C# and JavaScript packages."""

import argparse
import re
import subprocess
import sys
from pathlib import Path

import csharp
import header
import typescript

HOSTS = Path(__file__).resolve().parents[2] / "hosts"


def widened(text: str) -> str:
    """Makes every enum 32 bits wide for any compiler, with room for later values."""

    def end(enum: re.Match[str]) -> str:
        last = f"WW_{header.snake(enum[2]).upper()}_FORCE_32_BITS = 0x7fffffff"
        return f"{enum[1]}  {last}\n}} Ww{enum[2]};"

    return re.sub(r"(typedef enum \{\n(?:  .*\n)*)\} Ww(\w+);", end, text)


def generated() -> dict[Path, str]:
    command = ["cbindgen", "--quiet", "--config", "cbindgen.toml", "src/lib.rs"]
    text = subprocess.check_output(command, cwd=HOSTS / "c", encoding="utf-8")
    parsed, files = header.parse(text), {HOSTS / "c/include/wayworld.h": widened(text)}
    for folder, named in [
        ("csharp/Runtime/Generated", csharp.Writer(parsed).files()),
        ("js/src/generated", typescript.Writer(parsed).files()),
    ]:
        files |= {HOSTS / folder / name: text for name, text in named.items()}
    return files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if a file is stale")
    is_check, files = parser.parse_args().check, generated()
    present = {path for each in files for path in each.parent.glob("*" + each.suffix)}
    stale = sorted(
        path
        for path in present | set(files)
        if path not in present or path.read_text("utf-8") != files.get(path)
    )
    if is_check and stale:
        sys.exit("Run hosts/generate. These are stale:\n" + "\n".join(map(str, stale)))
    for path in stale:
        path.unlink(missing_ok=True)
        if path in files:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(files[path], "utf-8", newline="\n")


if __name__ == "__main__":
    main()
