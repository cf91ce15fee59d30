"""The CPU's float32 ceiling is only as good as the code that the compiler made of its probe."""

import platform
import re
import subprocess

import pytest
from conftest import BUILD


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it reads x86-64 code")
def test_the_probe_keeps_all_its_sums_in_vector_registers():
    code = subprocess.check_output(["objdump", "-d", BUILD / "lib/gpugauge/cpu.so"], text=True)
    for register, count in [("zmm", 6), ("ymm", 12)]:
        assert len(set(re.findall(rf"vfmadd\d+ps .*,(%{register}\d+)\n", code))) == count
