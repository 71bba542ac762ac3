"""Writes the .meta files of a Unity package.

Unity ignores a file without one in a package from git or a tarball. Scenes name a script by the
GUID in its .meta file, so an existing one is never rewritten: move it with its file.
"""

import argparse
import sys
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple


class Platform(NamedTuple):
    player: str
    cpu: str
    editor_os: str | None = None


#: By the name of the library's folder in Plugins.
PLATFORMS = {
    "win-x64": Platform("Standalone: Win64", "x86_64", "Windows"),
    "linux-x64": Platform("Standalone: Linux64", "x86_64", "Linux"),
    "osx-x64": Platform("Standalone: OSXUniversal", "x86_64", "OSX"),
    "osx-arm64": Platform("Standalone: OSXUniversal", "ARM64", "OSX"),
    "android-arm64": Platform("Android: Android", "ARM64"),
    "ios-arm64": Platform("iPhone: iOS", "AnyCPU"),
}
IMPORTERS = {
    ".cs": "MonoImporter",
    ".asmdef": "AssemblyDefinitionImporter",
    ".json": "PackageManifestImporter",
}


def assets(folder: Path) -> Iterator[Path]:
    """The files and folders that Unity imports, and their .meta files."""
    for path in sorted(folder.iterdir()):
        if not path.name.startswith(".") and not path.name.endswith("~"):
            yield path
            if path.is_dir():
                yield from assets(path)


def plugin_settings(platform: Platform) -> str:
    """Enables a library for one player and its editor, since all have the same name."""

    def entry(name: str, is_enabled: bool, **settings: str) -> str:
        listed = "".join(f"\n        {key}: {value}" for key, value in settings.items()) or " {}"
        state = f"      enabled: {int(is_enabled)}\n      settings:{listed}\n"
        return f"  - first:\n      {name}\n    second:\n{state}"

    editor = {"CPU": platform.cpu, "OS": platform.editor_os} if platform.editor_os else {}
    return (
        "  serializedVersion: 2\n  platformData:\n"
        + entry("Any: ", False)
        + entry("Editor: Editor", bool(editor), DefaultValueInitialized="true", **editor)
        + entry(platform.player, True, CPU=platform.cpu)
    )


def meta_text(asset: Path, package: Path) -> str:
    guid = uuid.uuid5(uuid.NAMESPACE_URL, "wayworld/" + asset.relative_to(package).as_posix()).hex
    importer, settings = IMPORTERS.get(asset.suffix, "DefaultImporter"), ""
    if asset.is_dir():
        importer = "folderAsset: yes\nDefaultImporter"
    elif asset.parent.parent == package / "Plugins":
        importer, settings = "PluginImporter", plugin_settings(PLATFORMS[asset.parent.name])
    return f"fileFormatVersion: 2\nguid: {guid}\n{importer}:\n  externalObjects: {{}}\n{settings}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("package", type=Path, help="the folder with package.json")
    parser.add_argument("--check", action="store_true", help="fail if one is missing or left over")
    options = parser.parse_args()
    paths = list(assets(options.package))
    present = {path for path in paths if path.suffix == ".meta"}
    wanted = {Path(f"{path}.meta") for path in paths if path not in present}
    if options.check and present != wanted:
        listed = "\n".join(map(str, sorted(present ^ wanted)))
        sys.exit(f"Run {sys.argv[0]} {options.package}. These are missing or left over:\n{listed}")
    for meta in present - wanted:
        meta.unlink()
    for meta in wanted - present:
        meta.write_text(meta_text(meta.with_suffix(""), options.package), "utf-8", newline="\n")


if __name__ == "__main__":
    main()
