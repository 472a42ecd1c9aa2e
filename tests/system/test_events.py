"""Both event streams."""

import contextlib
import http.client
import itertools
import signal
import time

from scenarios import QUICK, cancel, start_endless, states


def test_a_jobs_stream_tells_its_whole_story(daemon):
    job_id = daemon.submit({**QUICK, "mode": "exercise"})
    live, late = list(daemon.events(job_id)), list(daemon.events(job_id))
    for events in (live, late):
        assert states(events) == ["queued", "running", "succeeded"]
        assert all(earlier.id < later.id for earlier, later in itertools.pairwise(events))
        assert {(event.data["job"], event.data["mode"]) for event in events} == {(job_id, "exercise")}
        assert events[-2].data["final"] and events[-2].data["pois"] == daemon.get(f"/v1/jobs/{job_id}/pois")["pois"]
    assert [event.data["progress"] for event in late if event.kind == "progress"] == [1]
    assert list(daemon.events(job_id, after=late[-1].id)) == []


def test_points_come_a_thousand_at_a_time_and_only_the_last_is_final(daemon):
    points = [{"id": f"p{k}", "lon": 144 + k % 50 / 10, "lat": 34 + k // 50 / 10} for k in range(2500)]
    job_id = daemon.submit({**QUICK, "pois": points, "duration_min": 5})
    batches = [event.data for event in daemon.events(job_id) if event.kind == "pois"]
    assert [(len(batch["pois"]), batch["final"]) for batch in batches[-3:]] == [
        (1000, False),
        (1000, False),
        (500, True),
    ]
    assert [poi["id"] for poi in daemon.get(f"/v1/jobs/{job_id}/pois")["pois"]] == [point["id"] for point in points]


def test_a_running_job_reports_progress_and_only_the_points_that_change(daemon):
    began = time.monotonic()
    job_id = start_endless(
        daemon, pois=[{"id": "moving", "lon": 143, "lat": 38}, {"id": "outside", "lon": 0, "lat": 0}]
    )
    progress, batches = [], []
    for event in daemon.events(job_id):
        if event.kind == "progress":
            progress.append(event.data["model_time_s"])
        if event.kind == "pois":
            batches.append([poi["id"] for poi in event.data["pois"]])
        if len(batches) == 3:
            break
    assert batches == [["moving", "outside"], ["moving"], ["moving"]]
    assert progress == sorted(progress) and progress[-1] > 0
    assert len(progress) <= 1 + 10 * (time.monotonic() - began)
    cancel(daemon, job_id)


def until_succeeded(stream, count):
    events = []
    while states(events).count("succeeded") < count:
        events.append(next(stream))
    return events


def test_the_stream_of_all_jobs_starts_now(own_daemon):
    own_daemon.run(QUICK)
    stream = own_daemon.events()
    ids = [own_daemon.submit(QUICK) for _ in range(2)]
    events = until_succeeded(stream, 2)
    assert {event.data["job"] for event in events} == set(ids)
    assert sorted(states(events)) == sorted(2 * ["queued", "running", "succeeded"])


def test_a_stream_resumes_from_a_progress_event_across_a_kill(own_daemon):
    job_id = start_endless(own_daemon)
    seen = list(itertools.islice((event for event in own_daemon.events(job_id) if event.kind == "progress"), 4))[-1]
    own_daemon.stop(signal.SIGKILL)
    own_daemon.start()
    resumed = (event for event in own_daemon.events(after=seen.id) if event.kind != "pois")
    assert states(itertools.islice(resumed, 2)) == ["queued", "running"]


def test_a_reader_that_missed_removed_events_is_told_to_reset(own_daemon):
    job = own_daemon.run(QUICK)
    first = next(own_daemon.events(job["id"]))
    own_daemon.expect(204, "DELETE", job["links"]["self"])
    stream = own_daemon.events(after=first.id)
    reset = next(stream)
    later = own_daemon.submit(QUICK)
    assert (reset.kind, next(stream).data["job"]) == ("reset", later)
    assert next(own_daemon.events(after=reset.id)).kind == "state"
    assert next(own_daemon.events(later, after=10**15)).kind == "reset"


def test_stopping_the_daemon_ends_open_streams(own_daemon):
    streams = [own_daemon.events() for _ in range(20)]
    assert own_daemon.stop() == 0
    own_daemon.start()
    for stream in streams:
        with contextlib.suppress(http.client.IncompleteRead):
            assert list(stream) == []
