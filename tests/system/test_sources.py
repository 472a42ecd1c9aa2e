"""Fault files. Notices of earthquakes are in test_notices.py."""

import json
import random

import netCDF4
import numpy as np
import pytest

from client import region, surfer6
from scenarios import FAULT, QUAKE, QUICK, codes, sample, without

LINE = "-location 142.9 38 20 -strike 195 -dip 13 -rake 90 -size 400 150 -slip 19"
HEADER = "lon,lat,depth_km,strike,dip,rake,length_km,width_km,slip_m"
ROW = "142.9,38,20,195,13,90,400,150,19"


def dry_run(daemon, content):
    content = content.encode() if isinstance(content, str) else content
    return daemon.post({"duration_min": 30, "pois": []}, "?dry_run=true", source=content)


def accepted(daemon, content):
    reply = dry_run(daemon, content)
    assert reply.status == 200, reply.body
    return reply.body


def faults(daemon, content):
    return accepted(daemon, content)["scenario"]["source"]["faults"]


def refusal(daemon, content):
    reply = dry_run(daemon, content)
    assert (reply.status, reply.body.get("pointer")) == (422, "/source"), reply.body
    return reply.body["detail"]


def uplift(daemon, content, box, shape):
    """On a sea without land."""
    daemon.request("PUT", "/v1/grids/flat", surfer6(np.full(shape, -4000.0), box))
    scenario = {
        "grid": "flat",
        "region": region(box),
        "duration_min": 0.1,
        "pois": [],
        "physics": {"preset": "classic"},
    }
    job = daemon.run(scenario, source=content)
    with netCDF4.Dataset("result", memory=daemon.get(f"/v1/jobs/{job['id']}/result.nc")) as file:
        return np.ma.filled(file["initial_height"][:], 0)


def last_frame(name):
    lines = sample(f"sources/{name}").decode().splitlines()
    nx, ny, _, west, south, _, dx, dy, _ = (float(line.split()[0]) for line in lines[:9])
    return np.loadtxt(lines[-int(ny) :])[::-1], (west, west + (nx - 1) * dx, south, south + (ny - 1) * dy)


def unit_sources(slips):
    lines = sample("sources/info_sz.dat").decode().splitlines()
    rows = {line.split(",")[0]: line for line in lines[2:]}
    return "\n".join(lines[:2] + [rows[name].replace(" 1.0,", f" {slip},", 1) for name, slip in slips.items()]).encode()


@pytest.mark.parametrize(
    "make, dtopo, within_m",
    [
        (lambda: sample("sources/tohoku2011_ucsb.txt"), "tohoku2011_ucsb_dtopo.tt3", 0.05),
        (lambda: unit_sources({"acsza1": 2, "acszb1": 3}), "sift_acsza1x2_acszb1x3_dtopo.tt3", 0.02),
        # Its peak is 14.9 m, and at 58 N the two programs' maps of the sphere differ most.
        (lambda: sample("sources/alaska1964_geoclaw.csv"), "alaska1964_dtopo.tt3", 0.5),
    ],
)
def test_the_uplift_is_what_geoclaw_computed(daemon, make, dtopo, within_m):
    wanted, box = last_frame(dtopo)
    assert np.abs(uplift(daemon, make(), box, wanted.shape) - wanted).max() < within_m


def test_a_column_overrules_the_assumed_reference(daemon):
    header, *rows = sample("sources/alaska1964_geoclaw.csv").decode().splitlines()
    wanted, box = last_frame("alaska1964_dtopo.tt3")
    for reference, agrees in (("NOAA SIFT", True), ("top center", False)):
        content = "\n".join([f"{header},reference", *(f"{row},{reference}" for row in rows)]).encode()
        assert "reference_assumed" not in codes(accepted(daemon, content))
        miss_m = np.abs(uplift(daemon, content, box, wanted.shape) - wanted).max()
        assert miss_m < 0.5 if agrees else miss_m > 5


@pytest.mark.parametrize("form", ["param", "geojson"])
def test_one_model_is_the_same_in_any_format(daemon, form):
    files = [sample(f"sources/antofagasta1995_usgs.{each}") for each in (form, "fsp")]
    first, second = (uplift(daemon, file, (-72, -69, -26, -22), (81, 61)) for file in files)
    assert second.max() > 0.9 and np.abs(first - second).max() < 0.001
    first, second = ([fault["rupture_time_s"] for fault in faults(daemon, file)] for file in files)
    assert first == second and first[0] == 68


def test_a_param_file_whose_points_are_near_corners_is_centred(daemon):
    ours, top_centred = (faults(daemon, sample(f"sources/iquique2014_{end}")) for end in ("usgs.param", "hayes.flt"))
    tops_km = [fault["depth_km"] - fault["width_km"] / 2 * np.sin(np.radians(fault["dip_deg"])) for fault in ours]
    assert tops_km == pytest.approx([fault["depth_km"] for fault in top_centred], abs=0.02)


@pytest.mark.parametrize(
    "name, wanted",
    [
        ("tohoku2011_ucsb.txt", dict(rupture_time_s=150.00439, rise_time_s=4.8, rigidity_pa=3.3171e10, lat=39.5927)),
        ("antofagasta1995_usgs.param", dict(rupture_time_s=68, rise_time_s=7.2, slip_m=0.0774089)),
        ("antofagasta1995_usgs.geojson", dict(rupture_time_s=68, rise_time_s=3.6, depth_km=32.2539)),
        ("maule2010_usgs.fsp", dict(rupture_time_s=16, rise_time_s=6, reference="center", width_km=17.75)),
        ("s2011TOHOKU01AMMO.fsp", dict(reference="top_center", depth_km=1, rake_deg=85, strike_deg=202)),
        ("s2010MAULEC02LORI.fsp", dict(reference="top_center", dip_deg=22, rake_deg=109.874135, length_km=25)),
    ],
)
def test_the_first_subfault(daemon, name, wanted):
    first = faults(daemon, sample(f"sources/{name}"))[0]
    assert {key: first[key] for key in wanted} == pytest.approx(wanted)


@pytest.mark.parametrize(
    "name, count, mw, warned",
    [
        ("alaska1964_geoclaw.csv", 12, 9.13, {"reference_assumed", "units_assumed"}),
        ("antofagasta1995_usgs.fsp", 195, 8.16, set()),
        ("antofagasta1995_usgs.geojson", 195, 8.16, set()),
        ("antofagasta1995_usgs.param", 195, 8.16, set()),
        ("illapel2015_hayes.flt", 450, 8.25, set()),
        ("illapel2015_tabs.flt", 456, 8.17, set()),
        ("iquique2014_hayes.flt", 400, 8.06, set()),
        ("iquique2014_usgs.param", 400, 8.2, set()),
        ("iquique2014_wei.flt", 304, 8.0, set()),
        ("maule2010_delouis.flt", 126, 8.74, set()),
        ("maule2010_pollitz.flt", 5292, 8.8, set()),
        ("maule2010_usgs.fsp", 236, 8.86, set()),
        ("s2010MAULEC02LORI.fsp", 200, 8.77, {"rake_assumed"}),
        ("s2011TOHOKU01AMMO.fsp", 560, 8.99, set()),
        ("tohoku2011_sift.flt", 6, 8.74, set()),
        ("tohoku2011_ucsb.flt", 190, 9.01, set()),
        ("tohoku2011_ucsb.txt", 190, 9.11, set()),
        ("tohoku2011_yamazaki2018.flt", 55, 9.01, set()),
    ],
)
def test_real_files(daemon, name, count, mw, warned):
    job = accepted(daemon, sample(f"sources/{name}"))
    assert (len(job["scenario"]["source"]["faults"]), job["model"]["mw"]) == (count, pytest.approx(mw, abs=0.01))
    assert codes(job) == warned


@pytest.mark.parametrize(
    "name, words",
    [
        ("info_sz.dat", "catalogue of unit sources"),
        ("tohoku2011_sift_weights.csv", "a table with the columns lon and lat"),
        ("okada1985_table2.csv", "line 1: expected faults"),
    ],
)
def test_real_files_that_are_not_sources(daemon, name, words):
    assert words in refusal(daemon, sample(f"sources/{name}"))


@pytest.mark.parametrize(
    "name",
    [
        "tohoku2011_ucsb.txt",
        "antofagasta1995_usgs.param",
        "antofagasta1995_usgs.fsp",
        "s2010MAULEC02LORI.fsp",
        "s2011TOHOKU01AMMO.fsp",
    ],
)
def test_a_model_that_is_cut_anywhere_is_refused(daemon, name):
    lines = sample(f"sources/{name}").splitlines(keepends=True)
    rows = [k for k, line in enumerate(lines) if line.strip() and line[:1] not in b"#%"]
    ends_of_segments = [k + 1 for k in rows[:-1] if k + 1 not in rows]
    for end in [*ends_of_segments[:4], *random.Random(1).sample(range(rows[-1]), 8), rows[-1]]:
        refusal(daemon, b"".join(lines[:end]))
    assert "truncated" in refusal(daemon, b"".join(lines[: rows[-1]]) + lines[rows[-1]][:30])
    assert "truncated" in refusal(daemon, b"".join(lines[: rows[-2]] + lines[rows[-2] + 1 :]))
    assert "line" in refusal(daemon, b"".join([*lines, b"\n", lines[rows[-1]]]))


def test_polygons_that_fall_short_of_the_stated_moment_are_refused(daemon):
    model = json.loads(sample("sources/antofagasta1995_usgs.geojson"))
    assert "truncated" in refusal(daemon, json.dumps({**model, "features": model["features"][:105]}))


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (2, 3, 0, 1), (1, 0, 3, 2), (0, 3, 2, 1)])
def test_a_polygon_may_start_anywhere_run_either_way_and_cross_the_date_line(daemon, order):
    corners = [[179.9, -0.5, 10000], [179.9, 0.5, 10000], [-179.7, 0.5, 30000], [-179.7, -0.5, 30000]]
    polygon = {"type": "Polygon", "coordinates": [[corners[k] for k in (*order, order[0])]]}
    (fault,) = faults(
        daemon, json.dumps({"type": "Feature", "geometry": polygon, "properties": {"slip": 2, "rake": 90}})
    )
    wanted = dict(lon=-179.9, lat=0, depth_km=20, strike_deg=0, dip_deg=24.21, length_km=111.19, width_km=48.77)
    assert {key: fault[key] for key in wanted} == pytest.approx(wanted, abs=0.01)


def test_slip_in_the_wrong_unit_is_refused(daemon):
    content = sample("sources/antofagasta1995_usgs.param").replace(b"494.146510", b"4.94146510")
    assert "line 17: a slip of 0.0494147 m" in refusal(daemon, content)


def test_the_oddities_of_published_models_are_taken(daemon):
    content = sample("sources/antofagasta1995_usgs.param").replace(b"125.891600", b"369.98")
    first = faults(daemon, content.replace(b"7.841607e+24", b"1.2e+19"))[0]  # a cell in the water layer
    assert (first["rake_deg"], first["slip_m"]) == pytest.approx((9.98, 0.0774089))
    content = sample("sources/antofagasta1995_usgs.fsp").replace(b"% Data : 0 22", b"0 22")
    assert "moment_differs" in codes(accepted(daemon, content.replace(b"2.1948157e+21", b"2.3e+21")))


FSP = """% FINITE-SOURCE RUPTURE MODEL
% Invs : Dx = 10 km Dz = 10 km
% Invs : Nsg = 2
% Coordinates are given for center of each subfault
% SEGMENT # 1: STRIKE = 10 deg DIP = 20 deg
% LEN = 10 km WID = 10 km
% Nsbfs = 1 subfaults
% LAT LON Z SLIP RAKE TRUP TW1 RAKE
38 143 10 -2 90 999 0 0
% SEGMENT # 2: STRIKE = 30 deg DIP = 40 deg
% LEN = 40 km WID = 30 km
% Coordinates are given for top-center of each subfault
% Nsbfs = 2 subfaults
% LAT LON Z SLIP RAKE
38 144 5 1 80
38.1 144.1 5 1 80
"""


def test_each_segment_has_its_own_angles_size_and_reference(daemon):
    keys = ("strike_deg", "dip_deg", "rake_deg", "slip_m", "length_km", "width_km", "reference", "rupture_time_s")
    assert [tuple(fault[key] for key in keys) for fault in faults(daemon, FSP)] == [
        (10, 20, -90, 2, 10, 10, "center", 0),
        *2 * [(30, 40, 80, 1, 20, 30, "top_center", 0)],
    ]
    assert "reference_assumed" in codes(accepted(daemon, FSP.replace("given for", "")))


@pytest.mark.parametrize(
    "content",
    [
        LINE,
        "\ufeff; a comment\r\n\r\n" + LINE.replace(" ", "\t") + "  ; another\r\n\x1a",
        "-slip 19 -size 400 150 -refpos C -rake 90 -dip 13 -strike 195 -rigidity 3.5e10 -location 142.9 38 20\r",
        LINE.encode("utf-16"),
        b"; T\xf4hoku \x81\n" + LINE.encode(),
        json.dumps(QUICK["source"]),
        json.dumps(QUICK["source"]).encode("utf-16"),
        json.dumps({"type": "Feature", "geometry": None, "properties": {**FAULT, "fill": "red"}}),
        f"{HEADER}\n{ROW}",
        f"# {HEADER.replace(',', ' ')}\n{ROW.replace(',', '  ')}\n",
        "Model B\n\nSlip [cm];Rake;Dip (°);Strike;Latitude;Longitude;Depth (m);L (km);W (km);Mu (GPa);Note\n"
        "1900;90;13;195;38,0;142,9;20000;400;150;35;\n;;;\n".encode("cp1252"),
        "lat lon depth (km) strike dip rake length (m) width (m) slip (m)\n38N 142.9E 20 195 13 90 4e5 1.5e5 19",
    ],
)
def test_a_fault_file_means_the_same_as_json(daemon, content):
    assert faults(daemon, content) == daemon.post(QUICK, "?dry_run=true").body["scenario"]["source"]["faults"]


@pytest.mark.parametrize(
    "depth, more, reference, depth_km",
    [
        ("depth_km", "", "center", 20),
        ("depth_km", "BT", "top_start", 20),
        ("top_depth_km", "", "top_center", 20),
        ("top_depth_km", "centroid", "center", 20 + 75 * np.sin(np.radians(13))),
        ("depth_km", "noaa_sift", "bottom_center", 20 + 150 * np.sin(np.radians(13))),
    ],
)
def test_a_tables_reference_is_stated_or_warned_of(daemon, depth, more, reference, depth_km):
    job = accepted(daemon, f"{HEADER.replace('depth_km', depth)},reference,rupture_time_s,rise time\n{ROW},{more},7,9")
    (fault,) = job["scenario"]["source"]["faults"]
    assert (fault["reference"], fault["depth_km"]) == (reference, pytest.approx(depth_km))
    assert (fault["rupture_time_s"], fault["rise_time_s"]) == (7, 9)
    assert ("reference_assumed" in codes(job)) == (not more)


@pytest.mark.parametrize(
    "content, words",
    [
        (f"; c\n{LINE}\n{LINE.replace('13', '130')}", "line 3: expected dip_deg"),
        (LINE.replace("142.9", "142,9"), 'after -location, got "142,9"'),
        (LINE.replace("-rake", "-rak"), 'got "-rak"'),
        (LINE + " -refpos X", "C, MT"),
        (LINE + " " + LINE, "twice"),
        (2 * (LINE.replace("-strike 195", "") + "\n"), "strike_deg is required"),
        ("; nothing\n", "got 0"),
        (HEADER, "got 0"),
        (b"PK\x03\x04\x00", "workbook"),
        (LINE.encode("utf-16")[:-1], "UTF-16 text is truncated"),
        (f"{HEADER}\n{ROW}\n{ROW[:-3]}", "line 3: expected 9 cells, got 8"),
        *[
            (f"{HEADER}\n{ROW}\n{ROW.replace('142.9', error)}".replace(",", separator), f'got "{error}"')
            for error, separator in (("#DIV/0!", ","), ("#N/A", "\t"), ("#NV", ";"), ("#¿NOMBRE?", ";"), ("#REF!", " "))
        ],
        (f"{HEADER.replace('rake', 'other')}\n{ROW}", "rake is missing"),
        (f"{HEADER.replace('slip_m', 'slip (in)')}\n{ROW}", 'the unit of "slip (in)"'),
        (f"{HEADER},slip (cm)\n{ROW},5", 'another column means the same as "slip_m"'),
        (f"{HEADER}\n{ROW.replace(',20,', ',5,')}", 'add a column "reference"'),
        (f"{HEADER},reference\n{ROW},corner", 'got "corner"'),
        (f"{HEADER}\n" + ROW.replace(",400,", ',"1,200",'), "one decimal mark"),
        (f"{HEADER}\n{ROW.replace('195', 'NNE')}", 'line 2: expected a number under "strike"'),
        ('{"type": "Feature", "properties": {"slip": 1, "rake": 90}}', "feature 1: expected a polygon"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(daemon, content, words):
    assert words in refusal(daemon, content)


@pytest.mark.parametrize(
    "source",
    [
        {"faults": [FAULT, {**FAULT, "reference": "top_start", "rise_time_s": 5}]},
        {"faults": [{**FAULT, "lon": 180}]},
        {"faults": [{**without(FAULT, "strike_deg"), "shape": "round"}]},
        {"earthquake": QUAKE},
        {"surface": "hump"},
    ],
)
def test_a_jobs_own_source_runs_again_alike(daemon, source):
    daemon.request("PUT", "/v1/grids/hump", surfer6(np.outer(np.hanning(9), np.hanning(9)), (143, 145, 37, 39)))
    pois = [{"id": "west", "lon": 143.5, "lat": 38}, {"id": "east", "lon": -179.5, "lat": 38}]
    scenario = {"region": region((140, -176, 35, 41)), "duration_min": 2, "pois": pois}
    first = daemon.run({**scenario, "source": source})
    again = daemon.run(scenario, source=json.dumps(daemon.get(f"/v1/jobs/{first['id']}/source")).encode())
    heights_m = [[poi["max_m"] for poi in daemon.pois(job).values()] for job in (first, again)]
    assert max(heights_m[0]) > 0.1 and heights_m[0] == pytest.approx(heights_m[1], abs=1e-5)


def test_a_size_under_an_unknown_heading_is_not_dropped_in_silence(daemon):
    table = (
        "lon,lat,depth_km,strike,dip,rake,mw,reference,{0} length (km),{0} width (km)\n142,38,40,195,13,90,8,C,400,150"
    )
    assert faults(daemon, table.format("Fault"))[0]["length_km"] == 400
    assert "columns_ignored" in codes(accepted(daemon, table.format("Patch")))


def test_an_edited_fsp(daemon):
    model = sample("sources/antofagasta1995_usgs.fsp")
    assert faults(daemon, b"From the USGS site\n" + model) == faults(daemon, model)
    assert "moment_differs" in codes(accepted(daemon, model + model)) - codes(accepted(daemon, model))
