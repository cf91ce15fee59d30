"""Grades files in KernelBench's layout. The first has the problem, and each other a solution:

PROBLEM=problem.py,solution.py gpugauge run kernelbench.py
"""

import os

import torch  # noqa: F401 (a library that is imported here is imported once for all workers)

import gpugauge as gg

gg.kernelbench(*os.environ["PROBLEM"].split(","))
