import subprocess
import sys
from pathlib import Path


def run(package: Path, *options: str) -> subprocess.CompletedProcess[bytes]:
    script = Path(__file__).with_name("unity_metas.py")
    return subprocess.run([sys.executable, script, package, *options], capture_output=True)


def add(package: Path, *names: str) -> None:
    for name in names:
        (package / name).parent.mkdir(parents=True, exist_ok=True)
        (package / name).touch()


def test_each_asset_has_one_meta_that_keeps_its_guid(tmp_path: Path) -> None:
    add(tmp_path, "package.json", "Runtime/A.cs", "Runtime/B.cs", "Tests~/C.cs", ".hidden")
    assert b"A.cs.meta" in run(tmp_path, "--check").stderr
    assert run(tmp_path).returncode == 0
    metas = {path.name: path.read_text() for path in tmp_path.rglob("*.meta")}
    assert set(metas) == {"package.json.meta", "Runtime.meta", "A.cs.meta", "B.cs.meta"}
    assert len({text.splitlines()[1] for text in metas.values()}) == 4

    runtime = tmp_path / "Runtime"
    (runtime / "A.cs").rename(runtime / "Moved.cs")
    (runtime / "A.cs.meta").rename(runtime / "Moved.cs.meta")
    (runtime / "B.cs").unlink()
    assert run(tmp_path, "--check").returncode == 1
    run(tmp_path)
    assert run(tmp_path, "--check").returncode == 0
    assert (runtime / "Moved.cs.meta").read_text() == metas["A.cs.meta"]


def test_a_library_is_enabled_for_its_own_platform(tmp_path: Path) -> None:
    add(tmp_path, "Plugins/win-x64/wayworld_c.dll", "Plugins/android-arm64/libwayworld_c.so")
    run(tmp_path)
    windows = " ".join(next(tmp_path.rglob("*.dll.meta")).read_text().split())
    android = " ".join(next(tmp_path.rglob("*.so.meta")).read_text().split())
    assert "Standalone: Win64 second: enabled: 1" in windows and "OS: Windows" in windows
    assert "Android: Android second: enabled: 1 settings: CPU: ARM64" in android
    assert "Editor: Editor second: enabled: 0" in android
    assert all("Any: second: enabled: 0" in text for text in (windows, android))
