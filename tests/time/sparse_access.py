"""An embedding lookup, which reads a small part of its table."""

import torch

import gpugauge as gg

T = dict(using="torch", on_cpu=not torch.cuda.is_available())


@gg.workload(v=32000)
def embed(v):
    return {"table": torch.randn(v, 4096).bfloat16(), "ids": torch.randint(v, (256,))}


embed.reference(lambda table, ids: {"y": table[ids]}, using="torch")
embed.implementation("honest", **T)(lambda table, ids: table[ids])
embed.implementation("copies-whole-table", **T)(lambda table, ids: table.clone()[ids])
