"""The Dask driver, with real worker processes. WAYWORLD_COMMAND names the command to test."""

import http.client
import json
import os
import subprocess
import sys
from pathlib import Path

import psutil
from distributed import Client

import bake_dask

DRIVER = Path(bake_dask.__file__)
WAYWORLD = os.environ.get("WAYWORLD_COMMAND", str(DRIVER.parents[1] / "target/release/wayworld"))
LEVEL = ["generated:1100:5", "--lattice", "hex"]


def drive(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, str(DRIVER), *arguments, "--wayworld", WAYWORLD]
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


def test_a_given_scheduler_runs_the_shards_and_passes_errors_on(tmp_path: Path) -> None:
    (tmp_path / "good.txt").write_text("..#.")
    (tmp_path / "bad.txt").write_text("..?.")
    with bake_dask.local_cluster(2) as address, Client(address) as client:
        good = drive(tmp_path, "good.txt", "-o", "good", "--scheduler", address)
        counts = client.run(lambda dask_worker: dask_worker.state.executed_count)
        bad = drive(tmp_path, "bad.txt", "-o", "bad", "--scheduler", address)
    assert json.loads(good.stdout)["nodes"] == 3
    assert len(counts) == 2 and min(counts.values()) > 0
    assert bad.returncode == 2 and bad.stderr.startswith("error: bad.txt: line 1, column 3")
    assert not (tmp_path / "bad").exists()


def test_the_local_cluster_is_on_loopback_and_serves_no_pages() -> None:
    with bake_dask.local_cluster(2) as address, Client(address) as client:
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        sockets = [socket for process in processes for socket in process.net_connections()]
        assert {socket.laddr[0] for socket in sockets if socket.laddr} == {"127.0.0.1"}

        ports = [*client.run(lambda dask_worker: dask_worker.http_server.port).values()]
        ports += [client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.http_server.port)]
        assert len(ports) == 3
        for port in ports:
            connection = http.client.HTTPConnection("127.0.0.1", port, timeout=10)
            connection.request("GET", "/health")
            assert connection.getresponse().status == 404
            connection.close()
