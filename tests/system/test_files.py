"""Grids, sources and points as files."""

import json
import struct

import h5py
import netCDF4
import numpy as np
import pytest

from client import region, surfer6
from scenarios import QUICK, block_pool, cancel, codes, sample, without

BOX = (178, 182, 10, 13)
LON, LAT = np.linspace(178, 182, 41), np.linspace(10, 13, 31)
FLOOR = -3000.0 - 10 * np.arange(41) - 50 * np.arange(31)[:, None]  # no two corners alike
CORNERS = [{"id": f"{i} {j}", "lon": LON[i], "lat": LAT[j]} for i in (0, 40) for j in (0, 30)]
SMALL = {
    "source": {"earthquake": {"lon": 180, "lat": 11.5, "depth_km": 20, "mw": 7.5}},
    "duration_min": 1,
    "region": region(BOX),
    "pois": CORNERS,
}
LINE = "-location 142.9 38 20 -strike 195 -dip 13 -rake 90 -size 400 150 -slip 19"


def surfer_text():
    return (
        "DSAA\r\n41 31\r\n178 182\r\n10 13\r\n0 0\r\n" + "\r\n".join(" ".join(map(str, row)) for row in FLOOR)
    ).encode()


def surfer7():
    grid = struct.pack("<4sI2i8d", b"GRID", 72, 31, 41, 178, 10, 0.1, 0.1, 0, 0, 0, 1.70141e38)
    return struct.pack("<4s2I", b"DSRB", 4, 2) + grid + struct.pack("<4sI", b"DATA", FLOOR.size * 8) + FLOOR.tobytes()


def netcdf(path, form="NETCDF4", lon=LON, lat=LAT, values=FLOOR, order=("lat", "lon"), kind="f4", **attributes):
    with netCDF4.Dataset(path, "w", format=form) as file:
        for name, axis in (("lon", lon), ("lat", lat)):
            file.createDimension(name, len(axis))
            file.createVariable(name, "f4", name)[:] = axis
        variable = file.createVariable("anything", kind, order, fill_value=-32000)
        variable[:] = values
        variable.setncatts(attributes)
    return path.read_bytes()


FORMS = {
    "surfer 6": lambda _: surfer6(FLOOR, BOX),
    "surfer text": lambda _: surfer_text(),
    "surfer 7": lambda _: surfer7(),
    "netcdf 4": netcdf,
    "netcdf classic": lambda path: netcdf(path, "NETCDF3_CLASSIC"),
    "north first": lambda path: netcdf(path, lat=LAT[::-1], values=FLOOR[::-1]),
    "east first, transposed": lambda path: netcdf(path, lon=LON[::-1], values=FLOOR[:, ::-1].T, order=("lon", "lat")),
    "jump at the date line": lambda path: netcdf(path, lon=(LON + 180) % 360 - 180),
    "packed km": lambda path: netcdf(
        path, kind="i2", values=(FLOOR + 3000) / 10, scale_factor=0.01, add_offset=-3.0, units="km"
    ),
    "positive down": lambda path: netcdf(path, values=-FLOOR, positive="down"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_grid_gives_the_same_sea(daemon, tmp_path, form):
    grid = daemon.expect(201, "PUT", "/v1/grids/slope", FORMS[form](tmp_path / "grid.nc"))
    wanted = {"nx": 41, "ny": 31, "west": 178, "east": -178, "south": 10, "north": 13, "min_m": -4900, "max_m": -3000}
    assert {key: grid[key] for key in wanted} == pytest.approx(wanted)
    assert grid == daemon.get("/v1/grids/slope") and grid in daemon.get("/v1/grids")["grids"]
    pois = daemon.pois(daemon.run({**SMALL, "grid": "slope"}))
    daemon.expect(204, "DELETE", "/v1/grids/slope")
    assert [poi["node"]["depth_m"] for poi in pois.values()] == [3000, 4500, 3400, 4900]


def test_a_tiny_classic_file_is_not_taken_for_a_truncated_one(daemon, tmp_path):
    content = netcdf(tmp_path / "grid.nc", "NETCDF3_CLASSIC", LON[:2], LAT[:2], FLOOR[:2, :2], comment="long " * 40)
    assert daemon.expect(201, "PUT", "/v1/grids/tiny", content)["min_m"] == -3060


@pytest.mark.parametrize("form", ["surfer 6", "surfer text", "surfer 7", "netcdf 4", "netcdf classic"])
@pytest.mark.parametrize("keep", [30, -9])
def test_a_truncated_grid_is_refused(daemon, tmp_path, form, keep):
    problem = daemon.expect(422, "PUT", "/v1/grids/cut", FORMS[form](tmp_path / "grid.nc")[:keep])
    assert "truncated" in problem["detail"]
    assert not list(daemon.state.glob("tmp/*"))


@pytest.mark.parametrize(
    "make, words",
    [
        (lambda _: b"GIF89a", "NetCDF or Surfer"),
        (lambda _: b"", "0 bytes"),
        (lambda _: surfer6(FLOOR, (5e5, 6e5, 4e6, 5e6)), "projected"),
        (lambda _: surfer6(np.where(FLOOR < -4800, -99999, FLOOR), BOX), "must declare"),
        (lambda _: surfer_text().replace(b"-3060.0", b"deep"), "line 6"),
        (lambda path: netcdf(path, lat=10 + (LAT - 10) ** 2), "evenly spaced latitudes"),
    ],
)
def test_a_wrong_grid_is_refused(daemon, tmp_path, make, words):
    assert words in daemon.expect(422, "PUT", "/v1/grids/wrong", make(tmp_path / "grid.nc"))["detail"]


@pytest.mark.parametrize("way", ["storage", "link", "virtual"])
def test_a_grid_cannot_make_us_read_another_file(daemon, tmp_path, way):
    other, path = tmp_path / "other.nc", tmp_path / "grid.nc"
    netcdf(other)
    with h5py.File(path, "w") as file:
        if way == "storage":
            file.create_dataset("z", (4, 4), "f4", external=[(str(other), 0, 64)])
        elif way == "link":
            file["z"] = h5py.ExternalLink(str(other), "anything")
        else:
            layout = h5py.VirtualLayout(FLOOR.shape, "f4")
            layout[:] = h5py.VirtualSource(str(other), "anything", FLOOR.shape)
            file.create_virtual_dataset("z", layout)
    assert "other files" in daemon.expect(422, "PUT", "/v1/grids/sly", path.read_bytes())["detail"]


def test_declared_gaps_become_land(daemon, tmp_path):
    grid = daemon.expect(
        201, "PUT", "/v1/grids/gaps", netcdf(tmp_path / "grid.nc", values=np.where(FLOOR == -3000, -32000, FLOOR))
    )
    assert codes(grid) == {"no_data"}
    pois = daemon.pois(daemon.run({**SMALL, "grid": "gaps", "snap_km": 1}))
    assert [poi["status"] for poi in pois.values()] == ["dry", "ok", "ok", "ok"]


@pytest.mark.parametrize(
    "name",
    [
        "etopo1_korea.nc",
        "gebco2014_subset.nc",
        "gmt_hawaii_classic.nc",
        "gmt_mediterranean.grd",
        "gmt_earth_relief_holes.grd",
    ],
)
def test_real_netcdf_grids_read_as_the_library_reads_them(daemon, name):
    content = sample(f"grids/{name}")
    grid = daemon.expect(201, "PUT", f"/v1/grids/{name}", content)
    with netCDF4.Dataset(name, memory=content) as file:
        (variable,) = (variable for variable in file.variables.values() if variable.ndim == 2)
        values = variable[:] * (1000 if getattr(variable, "units", "").lower() == "km" else 1)
    assert (grid["ny"], grid["nx"]) == values.shape
    assert (grid["min_m"], grid["max_m"]) == pytest.approx((np.nanmin(values), np.nanmax(values)), abs=0.01)


def test_a_job_keeps_the_grid_and_points_that_it_was_submitted_with(own_daemon):
    own_daemon.expect(201, "PUT", "/v1/grids/mine", surfer6(FLOOR, BOX))
    assert own_daemon.expect(201, "PUT", "/v1/poi-sets/mine", json.dumps(CORNERS).encode())["count"] == 4
    assert [poi["id"] for poi in own_daemon.get("/v1/poi-sets/mine")["pois"]] == [poi["id"] for poi in CORNERS]
    assert [entry["name"] for entry in own_daemon.get("/v1/poi-sets")["poi_sets"]] == ["default", "mine"]
    blocker = block_pool(own_daemon)
    job_id = own_daemon.submit({**SMALL, "grid": "mine", "pois": "mine"})
    own_daemon.expect(200, "PUT", "/v1/grids/mine", surfer6(FLOOR / 2, BOX))
    own_daemon.expect(204, "DELETE", "/v1/grids/mine")
    own_daemon.expect(204, "DELETE", "/v1/poi-sets/mine")
    cancel(own_daemon, blocker)
    assert own_daemon.pois(own_daemon.wait(job_id))["0 0"]["node"]["depth_m"] == 3000
    assert len(list(own_daemon.state.glob("blobs/*"))) == 4
    own_daemon.expect(204, "DELETE", f"/v1/jobs/{job_id}")
    assert len(list(own_daemon.state.glob("blobs/*"))) == 2


def test_a_surface_may_be_stored_or_sent(daemon):
    content = surfer6(np.outer(np.hanning(21), np.hanning(21)), (147.7, 149.7, 37.7, 39.7))
    daemon.expect(201, "PUT", "/v1/grids/hump", content)
    stored, sent = (
        daemon.run({**QUICK, "source": {"surface": "hump"}}),
        daemon.run(without(QUICK, "source"), source=content),
    )
    assert daemon.pois(stored) == daemon.pois(sent)
    assert daemon.pois(sent)["buoy"]["initial_m"] == pytest.approx(1, abs=0.02)
    assert sent["model"]["mw"] is None
    with_gap = content[:-4] + struct.pack("<f", 1.70141e38)
    assert "no_data" in codes(daemon.run(without(QUICK, "source"), source=with_gap))


def read_scenario(daemon, **files):
    reply = daemon.post(without(QUICK, *files), "?dry_run=true", **files)
    assert reply.status == 200, reply.body
    return reply.body["scenario"]


@pytest.mark.parametrize(
    "text",
    [
        LINE,
        "\ufeff; a comment\r\n\r\n" + LINE.replace(" ", "\t") + "  ; another\r\n\x1a",
        "-slip 19 -size 400 150 -refpos C -rake 90 -dip 13 -strike 195 -rigidity 3.5e10 -location 142.9 38 20\r",
        json.dumps(QUICK["source"]),
    ],
)
def test_a_fault_file_means_the_same_as_json(daemon, text):
    assert (
        read_scenario(daemon, source=text.encode())["source"]
        == daemon.post(QUICK, "?dry_run=true").body["scenario"]["source"]
    )


@pytest.mark.parametrize(
    "name, faults, mw",
    [
        ("maule2010_delouis.flt", 126, 8.8),
        ("illapel2015_hayes.flt", 450, 8.3),
        ("illapel2015_tabs.flt", None, 8.3),
        ("iquique2014_wei.flt", None, 8.1),
        ("tohoku2011_sift.flt", 6, 8.8),
        ("tohoku2011_yamazaki2018.flt", None, 9.0),
    ],
)
def test_real_fault_files(daemon, name, faults, mw):
    job = daemon.post({"duration_min": 10}, "?dry_run=true", source=sample(f"sources/{name}")).body
    assert job["model"]["mw"] == pytest.approx(mw, abs=0.15)
    assert faults in (None, len(job["scenario"]["source"]["faults"]))


def test_point_files(daemon):
    pois = read_scenario(daemon, pois="; id lon lat\nValparaíso 288.37 -33.03\n21418\t148.7\t38.7\t0\n".encode())[
        "pois"
    ]
    assert [(poi["id"], poi["lon"], poi["coastal"]) for poi in pois] == [
        ("Valparaíso", -71.63, True),
        ("21418", 148.7, False),
    ]
    assert len(read_scenario(daemon, pois=sample("points/chile_crlf.poi"))["pois"]) == 8


@pytest.mark.parametrize(
    "part, content, words",
    [
        ("source", f"; c\n{LINE}\n{LINE.replace('13', '130')}".encode(), "line 3: expected dip_deg"),
        ("source", LINE.replace("142.9", "142,9").encode(), 'after -location, got "142,9"'),
        ("source", LINE.replace("-rake", "-rak").encode(), 'got "-rak"'),
        ("source", (LINE + " -refpos X").encode(), "C, MT"),
        ("source", (LINE + " " + LINE).encode(), "twice"),
        ("source", (2 * (LINE.replace("-strike 195", "") + "\n")).encode(), "strike_deg is required"),
        ("source", LINE.encode("utf-16"), "UTF-16"),
        ("source", b"; nothing\n", "got 0"),
        ("pois", b"a 1 2\nSan Antonio -71.6 -33.6\n", "line 2: expected ID LON LAT"),
        ("pois", b"a 1 2\n\nb 38 142\n", "line 3: expected lat"),
        ("pois", b"a 1 2\na 3 4\n", "line 2: each point needs an id of its own"),
        ("pois", "Chañaral -70.6 -26.4".encode("latin-1"), "not UTF-8"),
    ],
)
def test_a_wrong_file_is_refused_with_its_line(daemon, part, content, words):
    reply = daemon.post(without(QUICK, part), **{part: content})
    assert (reply.status, reply.body["pointer"]) == (422, f"/{part}")
    assert words in reply.body["detail"]
