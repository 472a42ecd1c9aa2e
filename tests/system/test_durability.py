"""No accepted job is lost."""

import os
import random
import resource
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

from client import BIN
from scenarios import QUICK, block_pool, cancel, start_endless, states, until


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def kill_workers(daemon):
    for pid in daemon.workers():
        with suppress(ProcessLookupError):  # one that was killed earlier, and has just been reaped
            os.kill(pid, signal.SIGKILL)


def test_kills_at_any_moment_lose_and_double_nothing(own_daemon):
    wanted = own_daemon.pois(own_daemon.run(QUICK))
    moments, accepted = random.Random(1), []
    for _ in range(6):
        accepted += [own_daemon.submit(QUICK) for _ in range(3)]
        time.sleep(moments.uniform(0, 0.08))
        own_daemon.stop(signal.SIGKILL)
        own_daemon.start()
    for job_id in accepted:
        job = own_daemon.wait(job_id)
        assert own_daemon.pois(job) == wanted
        assert states(own_daemon.events(job_id)).count("succeeded") == 1
        assert own_daemon.get(job["links"]["result"]).startswith(b"\x89HDF")
    assert len(own_daemon.get("/v1/jobs")["jobs"]) == len(list(own_daemon.state.glob("jobs/*"))) == 1 + len(accepted)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_restarts_are_not_held_against_a_job_and_leave_no_worker(own_daemon, how):
    job_id = start_endless(own_daemon)
    for _ in range(3):
        workers = own_daemon.workers()
        own_daemon.stop(how)
        until(lambda workers=workers: not any(map(is_alive, workers)))
        own_daemon.start()
        until(lambda: own_daemon.get(f"/v1/jobs/{job_id}")["state"] == "running")
    assert own_daemon.get(f"/v1/jobs/{job_id}")["attempts"] == 4


def test_a_job_fails_after_killing_three_workers_and_the_next_one_runs(own_daemon):
    job_id = start_endless(own_daemon)
    path = f"/v1/jobs/{job_id}"
    for _ in range(3):
        until(lambda: own_daemon.get(path + "/pois")["pois"][0]["status"])
        before = own_daemon.get(path)
        assert before["state"] == "running"
        kill_workers(own_daemon)
        until(
            lambda before=before: (
                own_daemon.get(path)["started_at"] != before["started_at"] or own_daemon.get(path)["error"]
            )
        )
    job = own_daemon.wait(job_id)
    assert job["state"] == "failed"
    assert "signal 9" in job["error"]["detail"]
    assert not own_daemon.get(job["links"]["pois"])["final"]
    assert own_daemon.pois(own_daemon.run(QUICK))["buoy"]["level"] == "severe"


def test_workers_that_die_before_taking_a_job_are_not_held_against_it(own_daemon):
    workers = own_daemon.workers()
    for pid in workers:
        os.kill(pid, signal.SIGSTOP)
    job_id = own_daemon.submit(QUICK)
    until(lambda: own_daemon.get(f"/v1/jobs/{job_id}")["attempts"])
    for pid in workers:  # each is given the job in turn, unless a new worker is ready first
        os.kill(pid, signal.SIGKILL)
        until(lambda pid=pid: pid not in own_daemon.workers())
    assert own_daemon.wait(job_id)["state"] == "succeeded"


def test_a_worker_that_ignores_a_cancel_is_replaced(own_daemon):
    blocker = block_pool(own_daemon)
    os.kill(own_daemon.workers()[0], signal.SIGSTOP)
    cancel(own_daemon, blocker)
    assert own_daemon.run(QUICK)["attempts"] == 1


def test_a_failed_grid_write_keeps_the_points(own_daemon):
    for pid in own_daemon.workers():
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (50_000, 50_000))
    job = own_daemon.wait(own_daemon.submit(QUICK))
    assert job["state"] == "failed" and "result.nc" in job["error"]["detail"]
    assert own_daemon.get(job["links"]["pois"])["final"]
    assert max(own_daemon.get(job["links"]["pois"] + "/buoy/series")["height_m"]) > 1
    own_daemon.expect(409, "GET", job["links"]["result"])
    until(lambda: own_daemon.slots()[0]["ready"])  # a new worker, without the limit
    assert own_daemon.run(QUICK)["attempts"] == 1


def start_another(state):
    command = [BIN / "tsunamid", "--listen", "127.0.0.1:0", "--state-dir", state]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert ended.returncode == 1
    return ended.stderr


def test_two_daemons_cannot_share_a_state_folder(daemon):
    assert "another tsunamid" in start_another(daemon.state)


def test_a_newer_format_is_refused_untouched(tmp_path):
    with closing(sqlite3.connect(tmp_path / "tsunamid.db")) as db:
        db.execute("PRAGMA user_version = 99")
    before = (tmp_path / "tsunamid.db").read_bytes()
    assert "format 99" in start_another(tmp_path)
    assert (tmp_path / "tsunamid.db").read_bytes() == before


def test_somebody_elses_folder_is_not_swept(tmp_path):
    (tmp_path / "tmp").mkdir()
    (tmp_path / "tmp/thesis").write_text("precious")
    assert "no tsunamid.db" in start_another(tmp_path)
    assert (tmp_path / "tmp/thesis").exists()
