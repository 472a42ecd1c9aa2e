"""No accepted job is lost."""

import os
import random
import resource
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path

import pytest

from client import BIN
from scenarios import (
    QUICK,
    block_pool,
    cancel,
    is_alive,
    is_sanitized,
    metrics,
    refusal_to_start,
    start_endless,
    states,
    until,
)

TINY = {**QUICK, "resolution_arcmin": 15}


def kill_workers(daemon):
    for pid in daemon.workers():
        with suppress(ProcessLookupError):  # one that was killed earlier, and has just been reaped
            os.kill(pid, signal.SIGKILL)


def submit_and_fetch(daemon, key):
    """What a careful client does, as far as it gets. Whatever it is served must be whole."""
    with suppress(OSError, HTTPException):
        job = daemon.request("POST", "/v1/jobs", {**TINY, "name": key}, {"Idempotency-Key": key}).body
        while (reply := daemon.request("GET", job["links"]["result"])).status == 409:
            time.sleep(0.002)
        return job["id"], reply.body
    return None, None


def test_two_hundred_kills_lose_and_double_nothing(serve):
    daemon, moments = serve("[pool only]\nvirtual_gpus = 2"), random.Random(1)
    wanted = daemon.pois(daemon.run(TINY))
    began = time.monotonic()
    submit_and_fetch(daemon, "to see how long a job takes")
    span_s = time.monotonic() - began
    rounds = int(os.environ.get("TSUNAMID_TEST_KILLS", 200))
    with ThreadPoolExecutor() as clients:
        for round_ in range(rounds):
            key = f"round {round_}"
            first_try = clients.submit(submit_and_fetch, daemon, key)
            time.sleep(moments.uniform(0, span_s))
            if round_ % 2:
                daemon.stop(signal.SIGKILL)
                first_try.result()
                daemon.start()
            else:
                with suppress(ProcessLookupError):
                    os.kill(daemon.workers()[0], signal.SIGKILL)  # since a start, the first to be given a job
            (first_id, first_file), (job_id, file) = first_try.result(), submit_and_fetch(daemon, key)
            assert first_id in (None, job_id) and first_file in (None, file) and file.startswith(b"\x89HDF")
            assert daemon.pois(daemon.wait(job_id)) == wanted
            assert states(daemon.events(job_id)).count("succeeded") == 1
    jobs = daemon.get("/v1/jobs?limit=1000")["jobs"]
    assert len(jobs) == len(list(daemon.state.glob("jobs/*"))) == 2 + rounds
    assert any(job["attempts"] > 1 for job in jobs)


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


def test_a_frozen_worker_is_killed_and_its_job_runs_again(serve):
    daemon = serve("[workers]\nsilence_s = 2")
    job_id, frozen = start_endless(daemon), daemon.workers()[0]
    os.kill(frozen, signal.SIGSTOP)
    until(lambda: daemon.get(f"/v1/jobs/{job_id}")["attempts"] == 2)
    assert not is_alive(frozen) and "no heartbeat" in daemon.log.read_text()
    assert metrics(daemon)['attempts_total{ending="retried"}'] == 1


def test_a_worker_that_beats_but_makes_no_progress_is_killed(serve):
    daemon = serve("[workers]\nstall_s = 2")
    points = daemon.expect(201, "PUT", "/v1/poi-sets/stuck", b"buoy 148.7 38.7")
    stored = daemon.state / "blobs" / points["hash"]
    content = stored.read_bytes()
    stored.unlink()
    os.mkfifo(stored)  # opening it blocks, as on a file system that has hung
    job_id = daemon.submit({**QUICK, "pois": "stuck"})
    until(lambda: daemon.get(f"/v1/jobs/{job_id}")["attempts"])
    time.sleep(0.5)
    stored.with_name("mended").write_bytes(content)
    stored.with_name("mended").replace(stored)
    job = daemon.wait(job_id)
    assert (job["state"], job["attempts"]) == ("succeeded", 2) and "no progress" in daemon.log.read_text()


def test_a_long_job_is_not_taken_for_a_hung_one(serve):
    daemon = serve("[workers]\nstall_s = 2\nsilence_s = 2")
    job_id = start_endless(daemon)
    assert daemon.get(f"/v1/jobs/{job_id}?wait=3")["attempts"] == 1


def test_a_device_on_which_different_jobs_die_is_set_aside_but_still_used_for_want_of_another(own_daemon):
    jobs = [start_endless(own_daemon) for _ in range(3)]
    kill_workers(own_daemon)
    until(lambda: own_daemon.get("/v1/devices")["devices"][0]["set_aside"])
    for job_id in jobs:
        cancel(own_daemon, job_id)
    own_daemon.run(QUICK)
    until(lambda: not own_daemon.get("/v1/devices")["devices"][0]["set_aside"])


@pytest.mark.skipif(is_sanitized(), reason="the sanitizer's own memory cannot be capped")
def test_a_worker_that_runs_out_of_memory_is_replaced(own_daemon):
    pid = own_daemon.workers()[0]
    held = int(Path(f"/proc/{pid}/statm").read_text().split()[0]) * resource.getpagesize()
    resource.prlimit(pid, resource.RLIMIT_AS, (held + 45_000_000,) * 2)
    job = own_daemon.run({**QUICK, "resolution_arcmin": 0.4, "duration_min": 0.1, "output": {"fields": False}})
    assert job["attempts"] == 2 and not is_alive(pid)


@pytest.mark.parametrize(("shoreline", "blamed"), [(False, "result.nc"), (True, "the shoreline")])
def test_a_failed_grid_write_keeps_the_points(own_daemon, shoreline, blamed):
    resource.prlimit(own_daemon.workers()[0], resource.RLIMIT_FSIZE, (50_000, 50_000))
    job = own_daemon.wait(own_daemon.submit({**QUICK, "output": {"shoreline": shoreline}}))
    assert job["state"] == "failed" and blamed in job["error"]["detail"]
    assert own_daemon.get(job["links"]["pois"])["final"]
    assert max(own_daemon.get(job["links"]["pois"] + "/buoy/series")["height_m"]) > 1
    own_daemon.expect(409, "GET", job["links"]["result"])
    assert own_daemon.run(QUICK)["attempts"] == 1


def test_only_an_import_that_crashes_is_blamed_on_the_grid(serve, tmp_path):
    shutil.copy(BIN / "tsunamid", tmp_path)
    fate, stand_in = tmp_path / "signal", tmp_path / "tsunamid-worker"
    stand_in.write_text(
        f"#!/bin/sh\nulimit -c 0\n[ -e {fate} ] && kill -$(cat {fate}) $$\nexec {BIN}/tsunamid-worker\n"
    )
    stand_in.chmod(0o755)
    daemon = serve(programs=tmp_path)
    for name, status in [("KILL", 503), ("TERM", 503), ("SEGV", 422)]:
        fate.write_text(name)
        said = daemon.expect(status, "PUT", "/v1/grids/a", b"DSAA 2 2 0 1 0 1 -1 -1 -1 -1 -1 -1")["detail"]
        assert ("damaged" in said) == (name == "SEGV"), said


def test_a_worker_of_another_build_of_this_version_gets_no_job(serve, tmp_path):
    shutil.copy(BIN / "tsunamid", tmp_path)
    edits, stand_in = tmp_path / "edits", tmp_path / "tsunamid-worker"
    edits.write_text("")
    stand_in.write_text(f"#!/bin/bash\nexec {BIN}/tsunamid-worker > >(sed -u -f {edits})\n")
    stand_in.chmod(0o755)
    daemon = serve("[pool only]\nvirtual_gpus = 1\n", programs=tmp_path)
    edits.write_text(r's/\("version":"[0-9.]*\)+[0-9a-f]*/\1+0/')
    kill_workers(daemon)
    until(lambda: "not of this build" in daemon.log.read_text())
    job_id = daemon.submit(TINY)
    assert daemon.request("GET", "/readyz").status == 503
    assert daemon.get(f"/v1/jobs/{job_id}")["attempts"] == 0
    edits.write_text("")
    daemon.stop()
    daemon.start()
    job = daemon.wait(job_id)
    assert (job["state"], job["attempts"]) == ("succeeded", 1)


def test_two_daemons_cannot_share_a_state_folder(daemon):
    assert "another tsunamid" in refusal_to_start(daemon.state)


def test_somebody_elses_folder_is_not_swept(tmp_path):
    (tmp_path / "tmp").mkdir()
    (tmp_path / "tmp/thesis").write_text("precious")
    assert "no tsunamid.db" in refusal_to_start(tmp_path)
    assert (tmp_path / "tmp/thesis").exists()
