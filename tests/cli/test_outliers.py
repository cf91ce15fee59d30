"""`outliers` on small fleets. tests/heavy/test_scale.py has a large one."""

import csv
import io
import json

import pytest
from made_up import report, result, save


def node(number, scale=1.0, model="Model G", first=None, **fields):
    """Ten cases on one GPU. `first` overrides the first case's fields."""
    host = f"node{number}"
    cases = [
        result(n, **{"scale": scale, "host": host, **((first or {}) if n == 0 else {})})
        for n in range(10)
    ]
    made = report(cases, **fields)
    made["devices"][0]["name"] = model
    return made


def outliers(gpugauge, nodes, *flags, style="json", expect=1):
    names = [save(gpugauge, f"r{i}", content) for i, content in enumerate(nodes)]
    text = gpugauge("outliers", *names, "--format", style, *flags, expect=expect).stdout
    return json.loads(text) if style == "json" else text


def named(found):
    return [(it["host"], it["verdict"], len(it["cases"])) for it in found["outliers"]]


def test_it_names_the_wrong_the_slow_and_the_slow_at_one_thing(gpugauge):
    odd = [node(5, 1.1), node(6, first={"status": "wrong"}), node(7, first={"scale": 1.5})]
    nodes = [*map(node, range(5)), *odd, node(8, 0.7)]
    found = outliers(gpugauge, nodes)
    assert named(found) == [("node6", "wrong", 1), ("node5", "slow", 10), ("node7", "slow", 1)]
    assert found["outliers"][2]["cases"][0]["ratio"] == pytest.approx(1.5)

    assert "node5 cuda:0 is slow" in outliers(gpugauge, nodes, style="table")
    assert "3 outliers among 9 devices" in outliers(gpugauge, nodes, style="markdown")
    assert len(list(csv.DictReader(io.StringIO(outliers(gpugauge, nodes, style="csv"))))) == 12
    assert named(outliers(gpugauge, nodes, "--threshold", "60%")) == [("node6", "wrong", 1)]


def test_a_device_is_held_to_its_own_model_and_cache_setting(gpugauge):
    older = [node(n, 2, "Model F") for n in (4, 5)]
    warm = [node(n, 0.5, settings={"cache": "warm"}) for n in (6, 7, 8)]
    found = outliers(gpugauge, [node(0), node(1), *older, *warm], expect=0)
    assert [(it["model"], it["devices"]) for it in found["groups"]] == [
        ("Model F", 2),
        ("Model G", 5),
    ]


def test_of_two_devices_the_slower_is_held_to_the_faster(gpugauge):
    assert named(outliers(gpugauge, [node(0), node(1, 1.1)])) == [("node1", "slow", 10)]


def test_one_noisy_case_convicts_nobody(gpugauge):
    noisy = node(3, first={"rounds": (1.0, 1.3, 1.6)})
    assert named(outliers(gpugauge, [*map(node, range(3)), noisy], expect=0)) == []


def test_a_node_that_lost_its_gpu_is_mentioned(gpugauge):
    lost = report([result(on="cpu")], unavailable=[{"what": "cuda", "why": "no device"}])
    notes = outliers(gpugauge, [node(0), node(1), lost], expect=0)["notes"]
    assert notes == ["cuda was not available in 1 of 3 reports: r2"]


def test_a_lone_device_cannot_be_judged(gpugauge):
    assert "nothing to compare" in gpugauge.refused("outliers", save(gpugauge, "r", node(0)))
