import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from dataclasses import replace
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pyogrio
import pytest
import shapely
from python_calamine import CalamineWorkbook

from rankagg_graph.errors import InputError
from rankagg_graph.formats import files
from rankagg_graph.formats.readers.networks import read_network
from rankagg_graph.formats.writers import sqlite_copy
from rankagg_graph.formats.writers.excel import write_workbook
from rankagg_graph.formats.writers.geojson import write_geojson
from rankagg_graph.formats.writers.geopackage import write_geopackage
from rankagg_graph.formats.writers.graphml import write_graphml
from rankagg_graph.formats.writers.results import write_layers, write_table
from rankagg_graph.formats.writers.sqlite_copy import amending, run_sql
from rankagg_graph.health_checks import health_report
from rankagg_graph.model.layers import Layers

BEND = shapely.LineString([(500_100, 0), (500_050, 40), (500_000, 0)])
WRITERS = [(".gpkg", write_geopackage), (".graphml", write_graphml), (".geojson", write_geojson)]


@pytest.fixture
def layers():
    nodes = {
        "id": ["007", "7", "<é & 'ü'>"],
        "x": [500_000, 500_100, np.nan],
        "y": [0, 0, np.nan],
        "rank": [1, 2, 2],
        "score": [2.5, 1, np.inf],
        "Rank": ["major", None, "minor"],
        "fid": [5, 5, 5],
        "geom": [[1, 2], "text", None],
    }
    links = {
        "id": ["bent", "straight", "unplaced"],
        "source": ["7", "007", "7"],
        "target": ["007", "7", "<é & 'ü'>"],
        "geometry": [BEND.wkb, None, None],
        "rank": [1, 2, 3],
        "impedance": [0.1, 0.0, 1 / 3],
        "closed": [False, True, False],
    }
    health = {"kind": ["snap"], "detail": ["Joined."], "x": [500_000.0], "y": [0.0]}
    return Layers(*map(pd.DataFrame, (nodes, links, health)), "EPSG:32633", directed=True)


def ogrinfo(*arguments):
    if not shutil.which("ogrinfo"):
        pytest.skip("GDAL's programs are not installed")
    done = subprocess.run(
        ["ogrinfo", "-ro", *map(str, arguments)], capture_output=True, text=True, check=True
    )
    assert done.stderr == ""
    return done.stdout


@pytest.mark.parametrize("extension", [".gpkg", ".graphml", ".geojson"])
def test_text_named_geometry_is_exported_as_a_property(layers, tmp_path, extension):
    layers = replace(layers, links=layers.links.assign(geometry="round"))
    write_layers(path := tmp_path / f"out{extension}", layers)
    assert read_network(path).links["file_geometry"].tolist() == ["round"] * 3


def test_geojson_keeps_the_spelling_and_type_of_each_property(layers, tmp_path):
    nodes, links = layers.nodes.assign(zone="7", built="2024/01/02"), layers.links.assign(zone=7)
    write_geojson(path := tmp_path / "out.geojson", replace(layers, nodes=nodes, links=links))
    network = read_network(path)
    assert network.nodes.loc["7", ["zone", "built"]].tolist() == ["7", "2024/01/02"]
    assert network.links["zone"].tolist() == [7] * 3


def test_a_coordinate_on_no_map_names_its_feature(tmp_path):
    line = {"type": "LineString", "coordinates": [[0, 0], [1, 1e308]]}
    features = [{"type": "Feature", "geometry": line, "properties": {}}]
    (path := tmp_path / "a.geojson").write_text(
        json.dumps({"type": "FeatureCollection", "features": features})
    )
    with pytest.raises(InputError, match="feature 1 has a coordinate"):
        read_network(path)


def test_geopackage_as_gdal_sees_it(layers, tmp_path):
    write_geopackage(path := tmp_path / "out.gpkg", layers)
    nodes, links = ogrinfo(path, "nodes"), ogrinfo(path, "links")
    assert 'ID["EPSG",32633]' in nodes
    assert nodes.count("POINT (") == 2
    for field in (
        "rank (Integer64) = 1",
        "Rank_2 (String) = major",
        "fid (Integer64) = 5",
        "geom (String) = text",
    ):
        assert field in nodes
    assert "LINESTRING (500100 0,500050 40,500000 0)" in links
    assert "LINESTRING (500000 0,500100 0)" in links
    assert "POINT (500000 0)" in ogrinfo(path, "health")


def test_default_styles_cover_every_rank(layers, tmp_path):
    write_geopackage(tmp_path / "out.gpkg", layers)
    with closing(sqlite3.connect(tmp_path / "out.gpkg")) as database:
        styles = database.execute(
            "SELECT f_table_name, styleQML FROM layer_styles JOIN gpkg_geometry_columns"
            " ON (table_name, column_name) = (f_table_name, f_geometry_column) WHERE useAsDefault"
        ).fetchall()
    assert sorted(name for name, _ in styles) == ["links", "nodes"]
    for _, style in styles:
        ranges = ElementTree.fromstring(style).iter("range")
        assert [(each.get("lower"), each.get("upper")) for each in ranges] == [("1", "1"), ("2", "3")]


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize(("suffix", "write"), WRITERS)
def test_an_export_reads_back(layers, tmp_path, suffix, write, directed):
    write(tmp_path / f"out{suffix}", replace(layers, directed=directed))
    network = read_network(tmp_path / f"out{suffix}")
    columns = ["id", "source", "target", "impedance", "closed"]
    assert (
        network.links.reset_index()[columns].to_numpy().tolist() == layers.links[columns].to_numpy().tolist()
    )
    assert list(network.nodes.index) == list(layers.nodes["id"])
    assert (network.assumptions.directed, network.assumptions.cost) == (directed, "impedance")
    if suffix != ".geojson":
        assert (network.crs, network.nodes["x"]["7"], network.nodes["Rank"]["007"]) == (
            layers.crs,
            500_100,
            "major",
        )
        assert shapely.from_wkb(network.links["geometry"]["bent"]) == BEND


@pytest.mark.parametrize(("suffix", "write"), WRITERS[:2])
def test_a_bare_network_reads_back(tmp_path, suffix, write):
    network = read_network(nx.path_graph(3))
    tables = network.nodes.reset_index(), network.links.reset_index(), health_report(network)
    write(tmp_path / f"out{suffix}", Layers(*tables, crs=None, directed=False))
    again = read_network(tmp_path / f"out{suffix}")
    assert (list(again.links.index), again.size, again.costs, again.crs) == (["0~1", "1~2"], 3, None, None)


def test_lines_of_several_parts_share_a_layer_with_plain_ones(layers, tmp_path):
    links = layers.links.assign(geometry=[shapely.MultiLineString([BEND, BEND]).wkb, None, None])
    write_geopackage(tmp_path / "out.gpkg", replace(layers, links=links))
    assert ogrinfo(tmp_path / "out.gpkg", "links").count("MULTILINESTRING (") == 2


def test_geojson_is_in_degrees_and_strict_json(layers, tmp_path):
    write_geojson(path := tmp_path / "out.geojson", layers)
    features = json.loads(path.read_text(encoding="utf-8"), parse_constant=pytest.fail)["features"]
    shapes = {feature["properties"]["id"]: feature["geometry"] for feature in features}
    assert (shapes["007"]["coordinates"], shapes["unplaced"]) == ([15, 0], None)
    assert "Feature Count: 6" in ogrinfo("-so", "-al", path)


@pytest.mark.parametrize("crs", [None, "EPSG:4326", "nonsense"])
def test_geojson_needs_the_right_crs(layers, tmp_path, crs):
    with pytest.raises(InputError, match="--crs"):
        write_geojson(tmp_path / "out.geojson", replace(layers, crs=crs))


def test_networkx_reads_our_graphml(layers, tmp_path):
    write_graphml(tmp_path / "out.graphml", replace(layers, nodes=layers.nodes.assign(note="bell\a")))
    graph = nx.read_graphml(tmp_path / "out.graphml")
    assert (graph.nodes["007"]["rank"], graph.nodes["007"]["score"]) == (1, 2.5)
    assert graph.edges["007", "7"]["closed"] is True


def test_text_stays_text_in_excel(tmp_path):
    texts = ["=1+1", "{=A1}", "007", "mailto:someone", "<r>a & b</r>"]
    table = pd.DataFrame(
        {"=id": texts, "score": [1.5, np.nan, np.inf, 0, 1], "code": 2**62, "geometry": b"\1"}
    )
    write_workbook(tmp_path / "out.xlsx", {"nodes": table, "health": table[:0]})
    workbook = openpyxl.load_workbook(tmp_path / "out.xlsx")
    sheet = workbook["nodes"]
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [(text, "s") for text in ["=id", *texts]]
    assert [cell.value for cell in sheet["B"]] == ["score", 1.5, None, "inf", 0, 1]
    assert (sheet["C2"].value, sheet.max_column, workbook.sheetnames) == (str(2**62), 3, ["nodes", "health"])


def test_a_long_sheet_reads_back_whole(tmp_path):
    odd = [" a ", "two\r\nlines", "bell\a", "_x0041_", "_x0041_x0042_", "Zürich 北 😀", "<&>\"'", None]
    rows = 40_000
    table = pd.DataFrame(
        {
            "text": odd * (rows // len(odd)),
            "number": np.random.default_rng(0).lognormal(0, 30, rows),
            "whole": pd.array([None, *range(1, rows)], "Int64"),
            "flag": np.arange(rows) % 3 == 0,
        }
    )
    write_workbook(tmp_path / "out.xlsx", {"nodes": table})
    with CalamineWorkbook.from_path(tmp_path / "out.xlsx") as workbook:
        header, *read = workbook.get_sheet_by_name("nodes", load_merged_cells=False).to_python()
    assert header == list(table.columns)
    assert read == table.astype(object).where(table.notna(), "").to_numpy().tolist()
    with closing(openpyxl.load_workbook(tmp_path / "out.xlsx", read_only=True)) as workbook:
        assert workbook["nodes"].calculate_dimension() == "A1:D40001"


@pytest.mark.parametrize("column", [np.zeros(2**20), ["x" * 40_000]])
def test_excel_refuses_what_it_would_cut(tmp_path, column):
    with pytest.raises(InputError, match="Write CSV"):
        write_workbook(tmp_path / "out.xlsx", {"nodes": pd.DataFrame({"value": column})})


def add_layer(path, name):
    pyogrio.raw.write(
        path,
        np.array([BEND.wkb], object),
        [np.array([7])],
        ["own"],
        layer=name,
        geometry_type="LineString",
        crs="EPSG:32633",
    )


def test_a_geopackage_keeps_its_other_layers_and_styles(layers, tmp_path):
    add_layer(path := tmp_path / "project.gpkg", "parcels")
    write_layers(path, layers)
    for layer in ("parcels", "links"):
        columns = "f_table_name, styleName, useAsDefault"
        run_sql(path, f"INSERT INTO layer_styles ({columns}) VALUES (?, 'mine', 1)", layer)
    write_layers(path, replace(layers, links=layers.links[:1]))
    assert pyogrio.raw.read(path, layer="parcels")[3][0].tolist() == [7]
    assert pyogrio.read_info(path, layer="links")["features"] == 1
    styles = run_sql(path, "SELECT f_table_name || ': ' || styleName || useAsDefault FROM layer_styles")
    assert sorted(styles) == [
        "links: links by rank0",
        "links: mine1",
        "nodes: nodes by rank1",
        "parcels: mine1",
    ]
    assert list(tmp_path.iterdir()) == [path]


def test_a_geopackage_keeps_its_rasters(layers, tmp_path):
    if not shutil.which("gdal_create"):
        pytest.skip("GDAL's programs are not installed")
    path = tmp_path / "aerial.gpkg"
    options = "-outsize 4 4 -burn 9 -a_srs EPSG:32633 -a_ullr 0 4 4 0"
    subprocess.run(["gdal_create", *options.split(), path], check=True)
    write_layers(path, layers)
    assert run_sql(path, "SELECT count(*) FROM aerial") == [1]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: add_layer(path, "Links"), "layer 'links' that rankagg did not write"),
        (lambda path: run_sql(path, "CREATE TABLE mine (a)"), "not a GeoPackage"),
        (lambda path: path.write_text("my notes"), "not a database"),
    ],
)
def test_what_a_geopackage_export_would_destroy_is_refused(layers, tmp_path, make, message):
    make(path := tmp_path / "project.gpkg")
    before = path.read_bytes()
    with pytest.raises(InputError, match=message):
        write_layers(path, layers)
    assert path.read_bytes() == before


def test_a_geopackage_that_is_open_elsewhere_keeps_its_latest_edits(layers, tmp_path):
    add_layer(path := tmp_path / "project.gpkg", "parcels")
    with closing(sqlite3.connect(path, isolation_level=None)) as qgis:
        qgis.executescript("PRAGMA journal_mode=WAL; CREATE TABLE notes (a); INSERT INTO notes VALUES (1)")
        write_layers(path, layers)
        assert qgis.execute("SELECT count(*) FROM notes, links").fetchall() == [(3,)]
    assert run_sql(path, "PRAGMA integrity_check") == ["ok"]


def test_a_geopackage_that_is_being_edited_is_left_alone(layers, tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite_copy, "_WAIT_SECONDS", 0)
    add_layer(path := tmp_path / "project.gpkg", "parcels")
    with pytest.raises(InputError, match="Another program changed"), amending(path):
        run_sql(path, "CREATE TABLE notes (a)")
    with closing(sqlite3.connect(path)) as qgis:
        qgis.execute("INSERT INTO notes VALUES (1)")
        with pytest.raises(InputError, match="locked"):
            write_layers(path, layers)
        qgis.commit()
    assert run_sql(path, "SELECT a FROM notes") == [1]


def test_a_workbook_with_other_sheets_is_refused(layers, tmp_path):
    for _ in range(2):
        write_layers(path := tmp_path / "study.xlsx", layers)
    with pytest.raises(InputError, match="would destroy: 'nodes'"):
        write_table(path, layers.nodes)
    workbook = openpyxl.load_workbook(path)
    workbook.create_sheet("Budget")
    workbook.save(path)
    with pytest.raises(InputError, match="would destroy: 'Budget'"):
        write_layers(path, layers)
    assert "Budget" in openpyxl.load_workbook(path).sheetnames


@pytest.mark.parametrize("suffix", [".gpkg", ".graphml", ".xlsx"])
def test_a_file_keeps_its_mode_and_a_symbolic_link_stays_one(layers, tmp_path, suffix):
    (real := tmp_path / f"real{suffix}").touch(mode=0o600)
    (link := tmp_path / f"link{suffix}").symlink_to(real)
    for _ in range(2):
        write_layers(link, layers)
    assert link.is_symlink()
    assert (real.stat().st_mode & 0o777, real.stat().st_size > 0) == (0o600, True)


def test_a_link_to_a_pipe_does_not_replace_it(layers, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "out.csv").symlink_to(tmp_path / "pipe")
    with pytest.raises(InputError, match="not a plain file"):
        write_table(tmp_path / "out.csv", layers.nodes)
    assert (tmp_path / "pipe").is_fifo()


@pytest.mark.parametrize("on_windows", [True, False])
def test_the_scratch_folder_is_private_except_where_the_file_would_stay_so(tmp_path, monkeypatch, on_windows):
    monkeypatch.setattr(files, "_WINDOWS", on_windows)
    (tmp_path / "usual").mkdir()
    with files.replacing(tmp_path / "out.csv") as scratch:
        scratch.touch()
        usual = (tmp_path / "usual").stat().st_mode & 0o777
        assert scratch.parent.stat().st_mode & 0o777 == (usual if on_windows else 0o700)
