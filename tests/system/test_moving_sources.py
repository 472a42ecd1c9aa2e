"""Files of uplift with several times, and landslides. tests/validation/moving_floor holds their waves to theory."""

import netCDF4
import numpy as np
import pytest

from client import region, surfer6
from grid_files import xyz
from scenarios import SLIDE, codes

BOX = (140, 144, 30, 33)
LON, LAT = np.linspace(141.5, 142.5, 11), np.linspace(31, 32, 11)
HUMP = np.outer(np.hanning(11), np.hanning(11)).round(3)
TIMES_S, SHARES = (0, 300, 600), (0, 0.25, 1)
ON_TOP, AWAY = {"id": "top", "lon": 142, "lat": 31.5}, {"id": "away", "lon": 143.4, "lat": 31.5}
FLAT = {"grid": "flat", "region": region(BOX), "duration_min": 25, "pois": [ON_TOP, AWAY], "output": {"fields": False}}


@pytest.fixture(scope="module", autouse=True)
def flat(daemon):
    daemon.expect(201, "PUT", "/v1/grids/flat", surfer6(np.full((31, 41), -4000), BOX))


def nodes(times):
    return [
        (t, x, y, share * z)
        for t, share in zip(times, SHARES, strict=True)
        for y, row in zip(LAT, HUMP, strict=True)
        for x, z in zip(LON, row, strict=True)
    ]


def dtopo3(step_s=300, shares=SHARES):
    header = f"11 mx\n11 my\n3 mt\n141.5 xlower\n31 ylower\n0 t0\n0.1 dx\n0.1 dy\n{step_s} dt\n"
    return xyz([(share * z,) for share in shares for z in HUMP.ravel()], "{:g}\n", header)


def netcdf(path, times=TIMES_S, units="seconds", order=("time", "lat", "lon")):
    with netCDF4.Dataset(path / "a.nc", "w") as file:
        for name, axis in (("time", times), ("lat", LAT), ("lon", LON)):
            file.createDimension(name, len(axis))
            file.createVariable(name, "f8", name)[:] = axis
        file["time"].units = units
        file.createVariable("dz", "f8", order)[:] = np.moveaxis(np.multiply.outer(SHARES, HUMP), 0, order.index("time"))
    return (path / "a.nc").read_bytes()


def test_every_form_of_a_file_gives_the_same_slow_wave(daemon, tmp_path):
    timed = daemon.run(FLAT, source=dtopo3())
    time_s, sea_m = daemon.series(timed, "top")
    ground_m = sea_m - daemon.series(timed, "top", "?datum=ground")[1]
    assert ground_m == pytest.approx(np.interp(time_s, TIMES_S, SHARES), abs=0.03)
    assert timed["model"]["source_end_s"] == 600 and daemon.pois(timed)["top"]["initial_m"] == pytest.approx(1)
    wanted_m = daemon.series(timed, "away")[1]
    for content in (
        xyz(nodes(TIMES_S), "{:g} {:g} {:g} {:g}\n"),
        xyz(nodes((0, 5, 10)), "{:g},{:g},{:g},{:g}\r\n", "time (min),lon,lat,uplift\r\n"),
        netcdf(tmp_path),
        netcdf(tmp_path, (346, 351, 356), "minutes since 2011-03-11 00:00", ("lat", "lon", "time")),
    ):
        assert daemon.series(daemon.run(FLAT, source=content), "away")[1] == pytest.approx(wanted_m, abs=1e-6)
    stored = daemon.expect(201, "PUT", "/v1/grids/slow", netcdf(tmp_path))
    assert stored["times"] == {"count": 3, "first_s": 0, "last_s": 600}
    assert daemon.series(daemon.run({**FLAT, "source": {"surface": "slow"}}), "away")[1] == pytest.approx(
        wanted_m, abs=1e-6
    )

    instant = daemon.run({**FLAT, "physics": {"rupture_timing": False}}, source=dtopo3())
    assert "rupture_timing_ignored" in codes(instant) and "source_end_s" not in instant["model"]
    assert daemon.pois(instant)["away"]["max_m"] > 2 * daemon.pois(timed)["away"]["max_m"] > 0.02


def test_a_floor_that_returns_makes_a_wave_only_with_its_times(daemon):
    returns = dtopo3(shares=(0, 1, 0))
    assert daemon.pois(daemon.run(FLAT, source=returns))["away"]["max_m"] > 0.01
    for content, timed, why in (
        (returns, False, "rupture_timing"),
        (dtopo3(0, (0, 1, 0)), True, "within a second"),
        (dtopo3(shares=(0, 0, 0)), False, "zero everywhere"),
        (dtopo3(shares=(0, 0, 0)), True, "zero everywhere"),
    ):
        job = daemon.wait(daemon.submit({**FLAT, "physics": {"rupture_timing": timed}}, source=content))
        assert job["state"] == "failed" and why in job["error"]["detail"]


def test_frames_with_no_time_between_them_are_a_jump_to_the_last(daemon):
    instant = daemon.run({**FLAT, "physics": {"rupture_timing": False}}, source=dtopo3())
    jump = daemon.run(FLAT, source=dtopo3(0))
    assert daemon.pois(jump)["away"]["max_m"] == pytest.approx(daemon.pois(instant)["away"]["max_m"], rel=0.05)


def test_a_run_that_ends_before_its_source_says_so(daemon):
    late = daemon.run(FLAT, source=dtopo3(1800, (0, 0, 1)))
    assert "source_outlasts_run" in codes(late) and not daemon.pois(late)["away"]["complete"]
    assert "source_outlasts_run" not in codes(daemon.run(FLAT, source=dtopo3()))


def test_times_that_make_no_sense_are_refused(daemon, tmp_path):
    for content, why in (
        (dtopo3(-300), "times that increase"),
        (netcdf(tmp_path, (0, 600, 300)), "times that increase"),
        (netcdf(tmp_path, (0, 1, 2), "days"), "within 86400 s"),
        (netcdf(tmp_path, units="fortnights"), "seconds, minutes"),
        (xyz(nodes(TIMES_S)[1:], "{:g} {:g} {:g} {:g}\n"), "uneven"),
    ):
        assert why in daemon.post(FLAT, "?dry_run=true", source=content).body["detail"]


def test_a_landslide_is_a_source_of_every_product(daemon):
    job = daemon.run({**FLAT, "source": {"landslide": SLIDE}, "physics": {"preset": "classic"}, "output": {}})
    slide = job["scenario"]["source"]["landslide"]
    assert slide == {**SLIDE, "distance_km": 25} and job["scenario"]["physics"]["depth_filter"]
    assert job["model"]["source_end_s"] == 1000 and job["model"]["mw"] is None
    top, away = daemon.pois(job).values()
    assert -20 < top["initial_m"] < -15 and away["max_m"] > 0.1 and 0 < away["travel_s"] < 700
    assert daemon.get(job["links"]["source"])["features"][0]["properties"] == {"landslide": slide}
    assert b"LANDSLIDE OF 15 CUBIC KM" in daemon.get(f"/v1/jobs/{job['id']}/bulletin.txt").upper()
    assert daemon.get(f"/v1/jobs/{job['id']}/max.png").startswith(b"\x89PNG")


def test_a_landslide_smaller_than_a_cell_keeps_its_volume_and_is_doubted(daemon):
    slide = {**SLIDE, "length_km": 2, "width_km": 3, "distance_km": 30}
    job = daemon.run({**FLAT, "source": {"landslide": slide}, "physics": {"depth_filter": False}, "output": {}})
    with daemon.result(job) as result:
        lifted_m = result["initial_height"][:]
    cell_km2 = 11.12**2 * np.cos(np.radians(31.5))
    assert lifted_m.clip(0).sum() * cell_km2 == pytest.approx(2 * 3 * 20 / 4, rel=0.01)
    assert "source_unresolved" in codes(job)


@pytest.mark.parametrize(
    "changes, key",
    [
        ({"thickness_m": None}, "thickness_m"),
        ({"width_km": 0}, "width_km"),
        ({"speed": 3}, "speed"),
        ({"max_speed_m_s": 0.01, "distance_km": 50}, "max_speed_m_s"),
    ],
)
def test_a_faulty_landslide_is_refused(daemon, changes, key):
    reply = daemon.post({**FLAT, "source": {"landslide": {**SLIDE, **changes}}})
    assert (reply.status, reply.body["pointer"]) == (422, f"/source/landslide/{key}")
