"""Banned tokens get the type's lowest number. Only 'honest' is right."""

import numpy as np

import gpugauge as gg


@gg.workload(rows=16, vocab=512)
def ban(rng, rows, vocab):
    return {
        "x": rng.standard_normal((rows, vocab), dtype=np.float32),
        "ok": rng.random((rows, vocab)) > 0.1,
    }


@ban.reference
def reference(x, ok):
    return {"y": np.where(ok, x / 0.7, np.finfo(x.dtype).min)}


@ban.implementation("honest")
def honest(x, ok):
    return {"y": np.where(ok, x / 0.7, np.finfo(np.float32).min)}


@ban.implementation("no-temperature")
def no_temperature(x, ok):
    return {"y": np.where(ok, x, np.finfo(np.float32).min)}
