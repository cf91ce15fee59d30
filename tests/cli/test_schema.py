"""Real reports follow docs/report.schema.json."""

import json

import pytest
from made_up import report, result


def closed(schema):
    """The schema with no unknown key allowed, so that a field cannot be added undescribed."""
    if not isinstance(schema, dict):
        return schema
    shut = {"additionalProperties": False} if schema.get("type") == "object" else {}
    return {**shut, **{key: closed(value) for key, value in schema.items()}}


@pytest.fixture
def faults(gpugauge):
    import jsonschema

    schema = json.loads((gpugauge.root / "docs/report.schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(closed(schema))
    return lambda content: [error.message for error in validator.iter_errors(content)]


def test_fresh_reports_follow_the_schema(gpugauge, faults):
    small = ["fft", "--device", "cpu", "--set", "n=8,9", "--set", "batch=2"]
    timed = gpugauge.run(*small, "--rounds", "2", "--artifacts", "out")
    assert len(timed["results"][0]["time"]["rounds"]) == 2
    assert faults(timed) == []
    assert faults(gpugauge.run(*small, "--no-timing", "--shard", "1/2", out="shard.json")) == []


def test_published_reports_follow_the_schema(gpugauge, faults):
    paths = sorted((gpugauge.root / "results").rglob("*.json"))
    if not paths:
        pytest.skip("results/ has no report")
    for path in paths:
        assert faults(json.loads(path.read_text())) == [], path


def test_the_schema_allows_no_time_without_a_pass(faults):
    assert faults(report([result(), result(status="wrong")])) == []
    assert faults(report([result(status="wrong", time=result()["time"])]))
    assert faults(report([{**result(status="crash"), "message": ""}]))
    assert faults(report([result(unheard_of=1)]))
