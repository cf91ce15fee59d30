"""Made-up reports, for testing the commands that read them."""

import json
import os
import statistics
import subprocess

MODELS = {"gpu": "Model G", "cpu": "Model C"}


def result(n=1, rounds=(1.0, 1.001, 0.999), scale=1.0, on="cuda:0", impl="lib", **fields):
    """An FFT case whose rounds' medians are `rounds` × `scale` ms. None makes it untimed."""
    backend = on.split(":")[0]
    workload = fields.get("workload", "fft")
    made = {
        "case": f"{workload}/n={n}/{backend}/{impl}",
        "workload": workload,
        "params": {"n": n},
        "backend": backend,
        "impl": impl,
        "device": on,
        "host": "node1",
        "status": "pass",
        "message": "",
        "accuracy": {"metric": "rel_l2", "error": fields.pop("error", 2e-7), "limit": 1.6e-6},
        "work": {"bytes": 10**9, "flops": 10**9},
        **fields,
    }
    if made["status"] != "pass":
        made["message"] = made["message"] or "it went wrong"
    elif rounds and "time" not in made:
        medians = [value * scale * 1e-3 for value in rounds]
        made["time"] = {
            "median_s": statistics.median(medians),
            "low_s": min(medians),
            "high_s": max(medians),
            "rounds": [[value] * 3 for value in medians],
        }
    return made


def device(name, host="node1", kind=None):
    kind = kind or ("cpu" if name == "cpu" else "gpu")
    return {
        "id": name,
        "backend": name.split(":")[0],
        "type": kind,
        "name": MODELS[kind],
        "host": host,
        "driver": "1.0",
        "libraries": {},
        "copy_bytes_per_s": 2e12,
        "f32_flops_per_s": 5e13,
        "empty_kernel_s": 3e-6,
    }


def report(results, cpus=(), settings=None, **fields):
    """`cpus` names the devices that are CPUs although their backend is not `cpu`."""
    places = dict.fromkeys((entry["device"], entry["host"]) for entry in results)
    return {
        "format": "gpugauge-report",
        "version": 1,
        "complete": True,
        "label": "made up",
        "started": "2026-01-31T12:00:00Z",
        "tool": {"version": "0.1.0", "commit": "1a2b3c4", "compiler": "GCC", "command": []},
        "settings": {"seed": 1, "cache": "cold", "rounds": 3, **(settings or {})},
        "unavailable": [],
        "devices": [device(name, host, "cpu" if name in cpus else None) for name, host in places],
        "results": results,
        **fields,
    }


def save(gpugauge, name, content, **fields):
    """Writes a report, or a list of results as one, into the test's folder. Returns `name`."""
    whole = report(content, **fields) if isinstance(content, list) else content
    (gpugauge.folder / name).write_text(json.dumps(whole))
    return name


def comparison(gpugauge, *args):
    """The first comparison of `diff --format json`."""
    return json.loads(gpugauge("diff", *args, "--format", "json").stdout)["comparisons"][0]


def save_history(gpugauge, runs):
    """Writes reports, or lists of results, as those of the commits c0, c1... Returns the folder."""
    (gpugauge.folder / "store").mkdir()
    for i, run in enumerate(runs):
        date = f"2026-01-01T{i // 60:02}:{i % 60:02}:00Z"
        source = {"commit": f"c{i}", "branch": "main", "date": date, "dirty": False}
        whole = report(run) if isinstance(run, list) else run
        save(gpugauge, f"store/{i}.json", {**whole, "source": source})
    return "store"


#: Keeps the settings of whoever runs the tests out of their repositories.
GIT_ENV = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    **{
        f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
    },
}


def git(folder, *args, **env):
    env = {**os.environ, **GIT_ENV, **env}
    return subprocess.check_output(["git", *args], cwd=folder, env=env, text=True).strip()


def commit(folder):
    """Commits everything, and returns the commit's hash."""
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message=change")
    return git(folder, "rev-parse", "HEAD")
