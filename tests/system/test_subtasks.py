"""Jobs that are done in subtasks, with an ensemble as the example: spreading, taking turns, and losing nothing."""

import io
import os
import signal

import h5py
import pytest

from client import region
from scenarios import BUOY, ENDLESS, QUAKE, QUICK, cancel, start_endless, state_of, states, tsunamid, until

MEMBERS = 40
ENSEMBLE = {
    "source": {"earthquake": QUAKE},
    "region": region((138, 150, 32, 43)),
    "resolution_arcmin": 10,
    "duration_min": 240,
    "pois": [BUOY, {"id": "soma", "lon": 141.1, "lat": 37.8, "zone": "Tohoku"}],
    "ensemble": {"count": MEMBERS, "seed": 5, "spread": {"slip": 0}},
}
# Its members are short, but there are more of them than any test waits for.
VAST = {**ENSEMBLE, "duration_min": 30, "ensemble": {"count": 5000}, "output": {"fields": False}}
STUCK = {**ENDLESS, "ensemble": {"members": [{"source": QUICK["source"]}] * 6}}


def results(daemon, job_id):
    job = daemon.wait(job_id)
    assert job["state"] == "succeeded" and job["attempts"] == 1, job["error"]
    links = job["links"]
    with h5py.File(io.BytesIO(daemon.get(links["result"]))) as file:
        grids = [file[name][:].tobytes() for name in ("exceedance", "complete_share", "poi_height")]
    replies = [daemon.get(link) for link in (links["hazard"], links["members"], links["pois"] + "/buoy/series")]
    return grids, [{**reply, "job": None} for reply in replies]


def done_of(daemon, job_id):
    return daemon.get(f"/v1/jobs/{job_id}")["pieces"]["done"]


def start(daemon, scenario):
    job_id = daemon.submit(scenario)
    next(event for event in daemon.events(job_id) if event.kind == "hazard")
    return job_id


def holders(daemon):
    return [slot["job"] for slot in daemon.slots()]


@pytest.fixture(scope="module")
def undisturbed(daemon):
    return results(daemon, daemon.submit(ENSEMBLE))


def test_one_virtual_gpu_gives_the_same_bits_and_the_stream_counts_each_member_once(serve, undisturbed):
    daemon = serve("[pool only]\nvirtual_gpus = 1\n", env={"OMP_NUM_THREADS": "6"})  # and so six lanes on a card
    job_id = daemon.submit(ENSEMBLE)
    events = list(daemon.events(job_id))
    assert results(daemon, job_id) == undisturbed
    done = [event.data["done"] for event in events if event.kind == "hazard"]
    assert done == sorted(set(done)) and len(done) > 2 and done[-1] == MEMBERS
    assert states(events) == ["queued", "running", "succeeded"]
    progress = [event.data["progress"] for event in events if event.kind == "progress"]
    assert progress == sorted(progress) and progress[-1] == 1
    until(lambda: not list(daemon.state.glob("jobs/*/piece-*")))


def test_a_cpu_worker_holds_one_member_at_a_time(serve):
    daemon = serve("[pool only]\nbackend = cpu\nvirtual_gpus = 1\n", env={"OMP_NUM_THREADS": "6"})
    job_id = start(daemon, VAST)
    workers = daemon.workers()
    threads = max(len(os.listdir(f"/proc/{worker}/task")) for _ in range(500) for worker in workers)
    cancel(daemon, job_id)
    assert 6 <= threads < 12  # six lanes would add as many threads


def test_finished_members_outlast_workers_an_urgent_job_a_crash_a_backup_and_a_repair(serve, tmp_path, undisturbed):
    daemon = serve()
    job_id = start(daemon, ENSEMBLE)
    for worker in daemon.workers():
        os.kill(worker, signal.SIGKILL)
    urgent = start_endless(daemon, priority="urgent")
    until(lambda: job_id not in holders(daemon))
    done = done_of(daemon, job_id)
    hazard = daemon.get(f"/v1/jobs/{job_id}/hazard")
    assert 0 < hazard["members"]["done"] == done < MEMBERS and not hazard["final"]
    assert hazard["pois"][1]["probability"]["unknown"] >= 1 - done / MEMBERS - 1e-6

    (tmp_path / "copy").mkdir()
    assert tsunamid("--state-dir", daemon.state, "--backup", tmp_path / "copy/state").returncode == 0
    daemon.stop(signal.SIGKILL)
    assert tsunamid("--state-dir", daemon.state, "--repair").returncode == 0
    daemon.start()
    assert done_of(daemon, job_id) == done
    cancel(daemon, urgent)
    assert results(daemon, job_id) == undisturbed
    counts = [event.data["done"] for event in daemon.events(job_id) if event.kind == "hazard"]
    assert counts == sorted(set(counts)) and done in counts

    # A subtask whose file is lost is run again.
    next((tmp_path / "copy/state").glob("jobs/*/piece-[0-9]*[0-9]")).unlink()
    restored = serve(folder=tmp_path / "copy")
    cancel(restored, urgent)
    assert results(restored, job_id) == undisturbed


def test_it_fills_the_pool_and_takes_turns_with_later_jobs(daemon):
    for priority in ("batch", "normal"):
        job_id = start(daemon, {**VAST, "priority": priority})
        until(lambda job_id=job_id: set(holders(daemon)) == {job_id})
        daemon.run({**QUICK, "duration_min": 1, "resources": {"partitions": 2}})
        assert state_of(daemon, job_id) == "running"
        done = cancel(daemon, job_id)["pieces"]["done"]
        until(lambda: not any(holders(daemon)))
        hazard = daemon.get(f"/v1/jobs/{job_id}/hazard")
        assert (hazard["state"], hazard["final"], hazard["members"]["done"]) == ("cancelled", False, done)
        assert not any(poi["complete"] or poi["level"] == "none" for poi in hazard["pois"] + hazard["zones"])
        daemon.expect(204, "DELETE", f"/v1/jobs/{job_id}")
        assert not list(daemon.state.glob(f"jobs/{job_id}*"))


def test_it_fails_when_one_member_has_killed_three_workers(own_daemon):
    job_id = own_daemon.submit(STUCK)

    def unfinished_files():
        return set(own_daemon.state.glob("jobs/*/piece-*.part"))

    left = set()
    for _ in range(3):  # each time, four different members lose a worker
        until(lambda left=left: len(unfinished_files() - left) == 4)
        assert state_of(own_daemon, job_id) == "running"
        left = unfinished_files()
        for worker in own_daemon.workers():
            os.kill(worker, signal.SIGKILL)
    assert own_daemon.wait(job_id)["error"]["type"].endswith(":device")
    own_daemon.run({**QUICK, "duration_min": 1})
