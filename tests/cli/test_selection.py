"""Selection flags, --set, case names and suite files, through `list`."""

import json

import pytest
from conftest import survey
from driving import MOCK, cases, plugin, sets, write_suite

FFTW = ["fft", "--device", "cpu", "--impl", "fftw"]


def problems(gpugauge, *selection):
    listed = cases(gpugauge, *selection, "--device", "cpu")
    return ["/".join(each["case"].split("/")[:2]) for each in listed]


def test_a_workload_alone_is_its_default_problem(gpugauge):
    name = "fft/n=2048,batch=512,kind=r2c,type=f32/cpu/fftw"
    params = {"n": "2048", "batch": 512, "kind": "r2c", "type": "f32"}
    params |= {"place": "out", "layout": "rows", "signal": "random"}
    (case,) = cases(gpugauge, *FFTW)
    assert (case["case"], case["params"], case["device"]) == (name, params, "cpu")
    assert gpugauge("list", *FFTW).stdout.split() == [name, "cpu"]


@pytest.mark.parametrize(
    ("assignments", "key", "values"),
    [
        (["batch=2048,2^10,1e8,2^4+1,10^2-1"], "batch", [2048, 1024, 100_000_000, 17, 99]),
        (["batch=2^8..2^10"], "batch", [256, 512, 1024]),
        (["n=4..16,1009"], "n", ["4", "8", "16", "1009"]),
        (["n=1080x1920,2^3X4x5"], "n", ["1080x1920", "8x4x5"]),
        (["batch = 3, 4"], "batch", [3, 4]),
        (["batch=3", "batch=4,3,2^2"], "batch", [3, 4]),
        (["batch=512MiB"], "batch", [65536]),
        (["batch=0.5GiB", "kind=c2c", "type=f32,f64"], "batch", [32768, 16384]),
        (["batch=1MiB", "n=1000", "kind=r2c,c2r,c2c"], "batch", [262, 261, 131]),
    ],
)
def test_the_forms_of_a_value(gpugauge, assignments, key, values):
    assert [each["params"][key] for each in cases(gpugauge, *FFTW, *sets(*assignments))] == values


def test_values_multiply_in_the_workloads_order(gpugauge):
    assert problems(gpugauge, "fft", *sets("kind=c2c,power", "n=8,9")) == [
        f"fft/n={n},batch=512,kind={kind},type=f32" for n in (8, 9) for kind in ("c2c", "power")
    ]


def test_set_reaches_every_workload_with_the_key_unless_it_names_one(gpugauge):
    three = ["settle", "hash-sort", "julia"]
    julia = "julia/size=1000,iterations=200"
    assert problems(gpugauge, *three, *sets("n=5")) == ["settle/n=5", "hash-sort/n=5", julia]
    assert problems(gpugauge, *three, *sets("settle.n=7", "n=5"))[:2] == [
        "settle/n=7",
        "hash-sort/n=5",
    ]


@pytest.mark.parametrize(
    ("command", "warning"),
    [
        ("hash-sort --set n=64 --set hash-sort.n=128", "--set n=64 has no effect"),
        ("hash-sort --set duplicates=0,01", "is 2 values; a decimal fraction takes a point"),
        ("hash-sort settle --set n=64 --set n=8 --set settle.n=128 --set duplicates=0,0.1", None),
    ],
)
def test_a_set_that_can_hardly_be_meant_earns_a_warning(gpugauge, command, warning):
    said = gpugauge("list", *command.split(), "--device", "cpu").stderr
    assert warning in said if warning else said == ""


def test_a_name_has_other_parameters_only_when_they_differ(gpugauge):
    assert problems(gpugauge, "julia", *sets("re=-0.80,-.75", "scale=2.0", "im=1.56e-1")) == [
        "julia/size=1000,iterations=200,scale=2",
        "julia/size=1000,iterations=200,re=-0.75,scale=2",
    ]


def test_a_parameter_that_the_problem_ignores_is_dropped(gpugauge):
    assert problems(gpugauge, "copy", *sets("op=copy,gather", "n=9", "map=random,strided")) == [
        "copy/op=copy,n=9,type=u32",
        "copy/op=gather,n=9,type=u32",
        "copy/op=gather,n=9,type=u32,map=strided",
    ]


def test_a_users_file_is_named_by_its_data(gpugauge):
    names = []
    for file, text in [("a.txt", "x\ny\n"), ("b.txt", "x\ny\n"), ("c.txt", "x\nz\n")]:
        (gpugauge.folder / file).write_text(text)
        names += problems(gpugauge, "hash-sort", "--input", file)
    assert names[0].startswith("hash-sort/n=2,input=")
    assert names[0] == names[1] != names[2]


@pytest.mark.parametrize(
    ("flags", "devices"),
    [
        ([], ["mock:0"]),
        (["--device", "mock"], ["mock:0", "mock:1"]),
        (["--device", "mock:1"], ["mock:1"]),
        (["--device", "mock:1,cpu", "--device", "mock:0"], ["mock:0", "mock:1"]),
    ],
)
def test_a_backends_cpu_is_left_out_beside_its_gpu_unless_asked_for(gpugauge, flags, devices):
    listed = cases(gpugauge, *plugin("mock"), "increment", "--impl", "honest", *flags)
    assert [each["device"] for each in listed] == devices


def test_device_gpu_is_every_gpu_and_needs_one(gpugauge):
    listed = cases(gpugauge, *plugin("mock"), "increment", "--impl=honest", "--device=gpu")
    assert [each["device"] for each in listed] == ["mock:0"]
    if all(device["type"] != "gpu" for device in survey()):
        assert "no GPU was found" in gpugauge.refused("run", "settle", "--device=gpu")


def test_the_host_is_a_default_device(gpugauge):
    assert "cpu" in [each["device"] for each in cases(gpugauge, "settle")]


def test_impl_and_filter_narrow(gpugauge):
    listed = cases(gpugauge, *MOCK, *sets("n=1,2,21"), "--impl=lazy,honest", "--filter=n=2.*y$")
    assert [each["case"] for each in listed] == [f"increment/n={n}/mock/lazy" for n in (2, 21)]


def test_quick_is_the_default_and_workloads_narrow_a_suite(gpugauge):
    assert problems(gpugauge) == problems(gpugauge, "--suite", "quick")
    assert problems(gpugauge, "--suite", "classic", "julia") == ["julia/size=1000,iterations=200"]


def test_a_suite_file_takes_what_set_takes(gpugauge):
    suite = write_suite(
        gpugauge,
        {"workload": "fft", "set": {"n": ["2^8..2^9", 1009], "kind": "c2c", "batch": "1MiB"}},
        {"workload": "settle", "set": {"n": 1e6, "winners": 0.25}, "backend": ["cpu"]},
        {"workload": "julia", "backend": ["cuda"]},
    )
    assert problems(gpugauge, *suite) == [
        "fft/n=256,batch=512,kind=c2c,type=f32",
        "fft/n=512,batch=256,kind=c2c,type=f32",
        "fft/n=1009,batch=129,kind=c2c,type=f32",
        "settle/n=1000000,winners=0.25",
    ]
    assert problems(gpugauge, *suite, "fft", *sets("n=4", "batch=2")) == [
        "fft/n=4,batch=2,kind=c2c,type=f32"
    ]


def test_entries_choose_implementations_and_timing(gpugauge):
    suite = write_suite(
        gpugauge,
        {"workload": "increment", "impl": ["lazy", "honest"]},
        {"workload": "increment", "impl": "honest", "timing": True},
        timing=False,
    )
    report = gpugauge.run(*MOCK, *suite)
    timed = [(each["impl"], "time" in each) for each in report["results"]]
    assert timed == [("lazy", False), ("honest", True)]


def test_a_suite_saved_on_windows_is_the_same_suite(gpugauge):
    suite = write_suite(gpugauge, {"workload": "settle", "set": {"n": [1, 2]}})
    file = gpugauge.folder / "suite.json"
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert problems(gpugauge, *suite) == ["settle/n=1", "settle/n=2"]


CPU_FFT = {"workload": "fft", "backend": "cpu"}


@pytest.mark.parametrize(
    ("entries", "top", "message"),
    [
        ([{"workload": "ftt"}], {}, "entries[0]: unknown workload 'ftt'; did you mean 'fft'?"),
        ([{"workload": "fft", "sets": {}}], {}, "unknown key 'sets'; did you mean 'set'?"),
        ([{"workload": "fft", "set": {"bach": 1}}], {}, "did you mean 'batch'?"),
        ([{"workload": "fft", "set": {"n": []}}], {}, "entries[0].set.n: the list is empty"),
        ([{"workload": "fft", "set": {"n": True}}], {}, "expected text or a number"),
        ([CPU_FFT, {"workload": "fft", "set": {"n": 0}}], {}, "entries[1]: fft n=0"),
        ([{"workload": "fft", "backend": "cpuu"}], {}, "did you mean 'cpu'?"),
        ([{**CPU_FFT, "impl": ["fftw", "fftww"]}], {}, "did you mean 'fftw'?"),
        ([CPU_FFT, {**CPU_FFT, "impl": "openmp"}], {}, "unknown fft implementation 'openmp'"),
        ([], {}, "nothing to run"),
        ([CPU_FFT], {"version": 2}, "version"),
        ([CPU_FFT], {"format": "gpugauge-report"}, "gpugauge-suite"),
    ],
)
def test_a_bad_suite_is_refused_with_the_place(gpugauge, entries, top, message):
    refusal = gpugauge.refused("list", *write_suite(gpugauge, *entries, **top), "--device", "cpu")
    assert "suite.json: " in refusal
    assert message in refusal


def test_list_alone_describes_the_workloads(gpugauge):
    listed = json.loads(gpugauge("list", "--json", *plugin("mock")).stdout)
    workloads = {each["name"]: each for each in listed["workloads"]}
    assert set(listed["suites"]) > {"quick", "classic", "accuracy", "fft-sweep", "full"}
    assert workloads["fft"]["takes_input"]
    assert workloads["increment"]["parameters"][0]["default"] == 1000
    assert "fftw" in [each["name"] for each in workloads["fft"]["implementations"]]
    text = gpugauge("list").stdout
    assert all(each in text for each in ["batch=512", "c2c-inverse", "cpu/fftw", "fft-sweep"])
