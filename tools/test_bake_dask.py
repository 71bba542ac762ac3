"""The Dask driver, with real worker processes. WAYWORLD_COMMAND names the command to test."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from logging import ERROR
from pathlib import Path

import dask.config
import pytest
from distributed import Client, Nanny, Scheduler, SpecCluster

import bake_dask

DRIVER = Path(bake_dask.__file__)
WAYWORLD = os.environ.get("WAYWORLD_COMMAND", str(DRIVER.parents[1] / "target/release/wayworld"))
LEVEL = ["generated:1100:5", "--lattice", "hex"]


def drive(
    folder: Path, *arguments: str, wayworld: str = WAYWORLD
) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, str(DRIVER), *arguments, "--wayworld", wayworld]
    return subprocess.run(
        command, cwd=folder, capture_output=True, text=True, timeout=120, check=False
    )


def files(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_two_workers_give_the_bytes_of_one_machine(tmp_path: Path) -> None:
    alone = bake_dask.run_wayworld([WAYWORLD, "bake", *LEVEL, "-o", "one", "--json"], str(tmp_path))
    done = drive(tmp_path, *LEVEL, "-o", "two workers", "--workers", "2", "--shards", "5")
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout) == alone
    assert files(tmp_path / "two workers") == files(tmp_path / "one")


@pytest.fixture
def cluster(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[str]:
    """Give the address of two worker processes that only a holder of this test's key can use."""
    key, certificate = str(tmp_path / "key.pem"), str(tmp_path / "certificate.pem")
    make = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test"]
    subprocess.run([*make, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    settings = {"COMM__REQUIRE_ENCRYPTION": "True", "COMM__TLS__CA_FILE": certificate}
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        settings |= {f"COMM__TLS__{role}__KEY": key, f"COMM__TLS__{role}__CERT": certificate}
    settings |= {"SCHEDULER__HTTP__ROUTES": "[]", "WORKER__HTTP__ROUTES": "[]"}
    for name, value in settings.items():
        monkeypatch.setenv(f"DASK_DISTRIBUTED__{name}", value)
    dask.config.refresh()

    private = {
        "protocol": "tls",
        "host": "127.0.0.1",
        "dashboard": False,
        "dashboard_address": "127.0.0.1:0",
    }
    scheduler = {"cls": Scheduler, "options": {**private, "port": 0}}
    worker = {"cls": Nanny, "options": {**private, "nthreads": 1, "silence_logs": ERROR}}
    with SpecCluster({0: worker, 1: worker}, scheduler, silence_logs=ERROR) as running:
        yield running.scheduler_address


def test_a_given_scheduler_runs_the_shards_and_passes_errors_on(
    tmp_path: Path, cluster: str
) -> None:
    (tmp_path / "good.txt").write_text("..#.")
    (tmp_path / "bad.txt").write_text("..?.")
    with Client(cluster) as client:
        good = drive(tmp_path, "good.txt", "-o", "good", "--scheduler", cluster)
        counts = client.run(lambda dask_worker: dask_worker.state.executed_count)
        bad = drive(tmp_path, "bad.txt", "-o", "bad", "--scheduler", cluster)
    assert json.loads(good.stdout)["nodes"] == 3
    assert len(counts) == 2 and min(counts.values()) > 0
    assert bad.returncode == 2 and bad.stderr.startswith("error: bad.txt: line 1, column 3")
    assert not (tmp_path / "bad").exists()


def test_a_local_bake_opens_no_socket(tmp_path: Path) -> None:
    # In place of the command, a program that reports the sockets of the driver and its children.
    spy = tmp_path / "spy"
    spy.write_text(f"""#!{sys.executable}
import json, psutil
driver = next(each for each in psutil.Process().parents() if each.ppid() == {os.getpid()})
processes = [driver, *driver.children(recursive=True)]
sockets = [socket.laddr for each in processes for socket in each.net_connections("all")]
print(json.dumps(dict(baked=0, reused=0, sockets=sockets)))
""")
    spy.chmod(0o700)
    done = drive(tmp_path, "level", "-o", "out", "--shards", "1", wayworld=str(spy))
    assert json.loads(done.stdout)["sockets"] == []
