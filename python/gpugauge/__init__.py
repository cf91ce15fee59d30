"""Verify, time and tune GPU kernels: declare a workload, its reference and its implementations.

All timing, checking and statistics are the C++ harness's. The manual's page is docs/python.md.
"""

from gpugauge._declare import Workload, builtin, workload
from gpugauge._errors import Error, Unsupported, Wrong
from gpugauge._kernelbench import kernelbench
from gpugauge._launch import local, tensor_map
from gpugauge._measure import measure
from gpugauge._notebook import Report, fuzz, load, run

__all__ = [
    "Error",
    "Report",
    "Unsupported",
    "Workload",
    "Wrong",
    "builtin",
    "fuzz",
    "kernelbench",
    "load",
    "local",
    "measure",
    "run",
    "tensor_map",
    "workload",
]
