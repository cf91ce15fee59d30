"""The plain tests again, with the host code under AddressSanitizer and UBSan."""

import os

from conftest import ROOT
from toolchains import call


def test_the_host_code_is_clean():
    call("cmake", "--preset", "sanitize", "-DGPUGAUGE_TESTS=ON", cwd=ROOT)
    call("cmake", "--build", "--preset", "sanitize", cwd=ROOT)
    call("ctest", "--preset", "sanitize", "--parallel", os.cpu_count(), cwd=ROOT)
