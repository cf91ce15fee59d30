"""Verify, time and tune GPU kernels: declare a workload, its reference and its implementations.

All timing, checking and statistics are the C++ harness's. The manual's page is docs/python.md.
"""

from gpugauge._declare import Workload, builtin, workload
from gpugauge._errors import Error, Unsupported, Wrong
from gpugauge._notebook import Report, load, measure, run

__all__ = [
    "Error",
    "Report",
    "Unsupported",
    "Workload",
    "Wrong",
    "builtin",
    "load",
    "measure",
    "run",
    "workload",
]
