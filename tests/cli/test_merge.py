"""`merge`."""

import json

import pytest
from made_up import report, result, save


def shard(index, count=3, n=None, **settings):
    case = result(index if n is None else n, host=f"node{index % 2}")
    settings = {"shard": {"index": index, "count": count}, "selection": "abc", **settings}
    return report([case], settings=settings)


def merge(gpugauge, *parts, expect=0):
    names = [save(gpugauge, f"part{i}", part) for i, part in enumerate(parts)]
    message = gpugauge("merge", *names, "--out", "whole", expect=expect).stderr
    path = gpugauge.folder / "whole"
    return json.loads(path.read_text()) if path.exists() else None, message


def test_shards_in_any_order_make_the_whole_run(gpugauge):
    whole, _ = merge(gpugauge, shard(2), shard(0), shard(1))
    assert whole["complete"]
    assert "shard" not in whole["settings"]
    assert [(it["params"]["n"], it["time"]["rounds"]) for it in whole["results"]] == [
        (n, result()["time"]["rounds"]) for n in range(3)
    ]
    assert [device["host"] for device in whole["devices"]] == ["node0", "node1"]
    gpugauge("check", "whole", "--baseline", save(gpugauge, "one", [*map(result, range(3))]))


@pytest.mark.parametrize(
    ("parts", "gap"),
    [
        ([shard(0), shard(2)], "these are missing: 1."),
        ([shard(0, 10**18)], "19, 20, …"),
        ([shard(0, 2), {**shard(1, 2), "complete": False}], "part1 is incomplete"),
    ],
)
def test_a_gap_makes_it_incomplete(gpugauge, parts, gap):
    whole, message = merge(gpugauge, *parts)
    assert not whole["complete"]
    assert gap in message
    gpugauge("check", "whole", expect=1)


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (shard(0, n=9), "both are shard 0/3"),
        (shard(1, n=0), "both have fft/n=0/cuda/lib on cuda:0"),
        (shard(1, 4), "shards of 3 and of 4"),
        (shard(1, seed=2), "seed is '1' in one and '2' in the other"),
        (shard(1, cache="warm"), "cache is"),
        (shard(1, guard_zones=False), "guard_zones is"),
        (shard(1, selection="other"), "different selections"),
        (report([result(5)]), "only one of them is a shard"),
        (json.loads(json.dumps(shard(1)).replace("Model G", "Model H")), "cuda:0 is Model G"),
    ],
)
def test_parts_that_do_not_belong_together_are_refused(gpugauge, other, cause):
    whole, message = merge(gpugauge, shard(0), other, expect=2)
    assert whole is None
    assert "part0 and part1" in message
    assert cause in message


def test_whole_runs_of_different_cases_merge_too(gpugauge):
    whole, _ = merge(gpugauge, [result(1)], [result(1, on="cpu")])
    assert (whole["complete"], len(whole["results"]), len(whole["devices"])) == (True, 2, 2)
    assert "being read" in gpugauge.refused("merge", "part0", "part1", "--out", "./part0")


def test_the_whole_keeps_the_source_and_the_meta_that_its_parts_agree_on(gpugauge):
    source = {"commit": "a", "branch": "main", "date": "2026-01-01T00:00:00Z", "dirty": False}
    first = {**shard(0), "source": source, "meta": {"job": "7", "node": "a"}}
    second = {**shard(1), "source": {**source, "dirty": True}, "meta": {"job": "7", "node": "b"}}
    whole, _ = merge(gpugauge, first, second)
    assert (whole["source"], whole["meta"]) == (second["source"], {"job": "7"})
    whole, _ = merge(gpugauge, first, {**second, "source": {**source, "commit": "b"}})
    assert "source" not in whole
