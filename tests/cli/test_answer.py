"""What `diff` opens with: which card is better, and why. And its other metrics."""

import json
import re
import shlex

import pytest
from made_up import comparison, report, result, save

GIGABYTE = {"bytes": 2 * 10**9, "flops": 0}  # 1 ms at the made-up copy rate


def case(n=1, scale=1.0, transfers_s=0.01, power_w=None, **fields):
    made = result(n, scale=scale, **{"work": GIGABYTE, **fields})
    if "time" in made:
        time_s = made["time"]["median_s"]
        halves = {"upload_s": transfers_s / 2, "download_s": transfers_s / 2}
        made["time"].update(halves, end_to_end_s=time_s + transfers_s, plan_s=scale)
        if power_w:
            made["metrics"] = {"energy_j": power_w * time_s, "power_w": power_w}
    return made


def card(gpugauge, name, cases, file=None, **device):
    made = report(cases, label=name)
    made["devices"][0].update(name=name, **device)
    return save(gpugauge, file or name, made)


def answer(gpugauge, *files):
    return json.loads(gpugauge("diff", *files, "--format", "json").stdout)["answer"]


def ratios(found, kind, measure="time"):
    rows = found["rivals"][0]["rows"]
    return {row["name"]: round(row[measure]["ratio"], 3) for row in rows if row["kind"] == kind}


def test_it_says_where_the_measures_disagree(gpugauge):
    old = card(gpugauge, "A", [case(power_w=300)])
    new = card(gpugauge, "B", [case(scale=0.5, transfers_s=0.0127, power_w=720)])
    text = gpugauge("diff", old, new).stdout
    assert text.startswith(
        "B is 2.00× faster than A in kernel time, but 1.20× slower end to end. "
        "It uses 20% more energy."
    )
    assert "take 96% of the end-to-end time, and are 1.27× slower with B" in text
    assert "B draws 2.40× the power" in text
    assert answer(gpugauge, old, new)["headline"] == text.splitlines()[0]


@pytest.mark.parametrize(("transfers_s", "is_named"), [(0.005, True), (0.0098, False)])
def test_a_faster_link_is_named_even_where_the_card_is_faster_too(gpugauge, transfers_s, is_named):
    old = card(gpugauge, "A", [case(scale=4)])
    new = card(gpugauge, "B", [case(scale=2, transfers_s=transfers_s)])
    text = gpugauge("diff", old, new).stdout
    assert "faster end to end" in text and "disagree" not in text
    assert ("Their speed depends on the machine" in text) == is_named


def test_only_the_best_verified_gpu_cases_count_and_each_workload_once(gpugauge):
    copies = [case(n, workload="copy") for n in range(9)]
    old = card(gpugauge, "A", [case(), case(impl="naive", scale=50), case(on="cpu"), *copies])
    impossible = [{"kind": "above-ceiling", "message": "too fast"}]
    cases = [
        case(scale=0.25, on="opencl:0", impl="other"),
        case(scale=2),
        case(impl="cheat", status="wrong"),
        case(impl="skipper", scale=0.01, warnings=impossible),
        case(on="cpu", scale=0.1, transfers_s=0),
    ]
    made = report([*cases, *copies], label="B")
    found = answer(gpugauge, old, save(gpugauge, "B", made))
    assert ratios(found, "workload") == {"copy": 1, "fft": 0.25}
    assert ratios(found, "overall") == {"all workloads": 0.5}
    assert found["doubts"] == ["1 case failed on B, and no figure here counts a failure."]
    assert "it beats A on 0 of 1 problem and B on 1 of 1 problem" in found["notes"][1]


def test_problems_are_split_by_what_bounds_them(gpugauge):
    def cases(memory):
        return [
            case(1, memory),
            case(2, work={"bytes": 10**6, "flops": 4 * 10**10}),
            case(3, 0.004, work={"bytes": 1000, "flops": 1000}),
            case(4, 10),
            case(5, work={"bytes": 10**6, "flops": 10**9, "type": "f64"}),
        ]

    old = card(gpugauge, "A", cases(1), f64_flops_per_s=1e12)
    found = answer(gpugauge, old, card(gpugauge, "B", cases(0.5), copy_bytes_per_s=5e12))
    assert ratios(found, "bound") == {
        "memory-bound": 0.5,
        "arithmetic-bound": 1,
        "launch-bound": 1,
        "far from any ceiling": 1,
    }
    why = found["reasons"][0]
    assert "2.00× faster on 1 memory-bound problem (its memory is 2.50× faster)" in why
    assert "about as fast on 2 arithmetic-bound problems" in why


def test_suites_of_one_card_are_one_column_and_reruns_are_not(gpugauge):
    files = [
        card(gpugauge, name, [case(n, scale)], file=f"{name}{n}")
        for name, scale in (("A", 1), ("B", 2))
        for n in (1, 2)
    ]
    assert "2 cases: 2 slower." in gpugauge("diff", *files).stdout
    assert comparison(gpugauge, *files)["matched"] == 2
    reruns = answer(gpugauge, "A1", card(gpugauge, "A", [case(1, 0.5)], file="again"), "B1")
    assert [rival["name"] for rival in reruns["rivals"]] == ["again", "B"]
    assert reruns["headline"].startswith("Fastest in kernel time: again.")


def test_noise_is_owned_up_to(gpugauge):
    noisy = [card(gpugauge, f"r{k}", [case(scale=k, rounds=(0.7, 1, 1.4))]) for k in (1, 1.2)]
    assert "many of the times are too noisy to tell" in answer(gpugauge, *noisy)["doubts"][0]


@pytest.mark.parametrize(
    ("metric", "ratio", "winner", "key"),
    [
        ("time", 0.5, "hot", "new_s"),
        ("end-to-end", 2, "cool", "new_s"),
        ("energy", 0.25, "cool", "new_j"),
        ("plan", 0.5, "hot", "new_s"),
    ],
)
def test_each_metric_has_its_own_best(gpugauge, metric, ratio, winner, key):
    old = card(gpugauge, "A", [case(power_w=400)])
    rivals = [case(1, 0.5, 0.05, 700, impl="hot"), case(1, 1, 0.021, 100, impl="cool")]
    new = card(gpugauge, "B", rivals)
    (row,) = comparison(gpugauge, old, new, "--best", "--metric", metric)["rows"]
    assert (row["ratio"], row["new_impl"]) == (pytest.approx(ratio), winner)
    assert row["verdict"] == ("slower" if ratio > 1 else "faster")
    assert row[key] > 0


def test_end_to_end_is_judged_by_its_own_rounds(gpugauge):
    def verdict(rounds_s):
        files = []
        for scale in (1, 1.2):
            made = case()
            scaled = [scale * value for value in rounds_s]
            made["time"].update(end_to_end_s=min(scaled), end_to_end_rounds_s=scaled)
            files.append(save(gpugauge, f"r{scale}", [made]))
        return comparison(gpugauge, *files, "--metric=end-to-end")["rows"][0]["verdict"]

    assert (verdict([1, 1.01, 1.02]), verdict([1, 1.3, 1.6])) == ("slower", "unclear")


def test_a_metric_that_was_not_measured_is_refused(gpugauge):
    name = card(gpugauge, "A", [case()])
    assert "run --energy" in gpugauge.refused("diff", name, name, "--metric", "energy")


USUAL = {"power_limit_w": 700, "sm_clock_mhz": 1980, "temperature_c": 40, "throttle_reasons": []}
CAPPED = {**USUAL, "power_limit_w": 350, "temperature_c": 43, "throttle_reasons": ["power-limit"]}
SHARED = [{"kind": "shared-device", "message": "1 other process had the card open"}]


def test_diff_lists_how_the_cards_states_differ(gpugauge):
    old = card(gpugauge, "A", [case()], "old", state=USUAL)
    new = card(gpugauge, "A", [case(warnings=SHARED)], "new", state=CAPPED)
    assert [tuple(it.values()) for it in comparison(gpugauge, old, new)["differences"]] == [
        ("cuda:0 power limit", "700 W", "350 W"),
        ("cuda:0 throttled by", "", "power-limit"),
        ("cuda:0 shared with other processes", "no", "yes"),
    ]


def test_outliers_offers_the_state_as_a_cause(gpugauge):
    files = [card(gpugauge, "A", [case()], f"node{i}", state=USUAL) for i in range(3)]
    files.append(card(gpugauge, "A", [case(scale=1.5)], "slow", state=CAPPED, warnings=SHARED))
    text = gpugauge("outliers", *files, expect=1).stdout
    assert [line.split(": ")[1] for line in text.splitlines() if "possible cause" in line] == [
        "another process had the card open",
        "power limit 350 W, against the group's 700 W",
        "throttled by power-limit",
    ]


def test_float32_work_on_tensor_cores_is_shown_against_their_ceiling(gpugauge):
    product = case(work={"bytes": 1, "flops": 2 * 10**11, "type": "f32"})
    assert " 50% " in gpugauge("show", card(gpugauge, "A", [product], f16_flops_per_s=8e14)).stdout


def test_the_commands_of_the_guide_work(gpugauge):
    (gpugauge.folder / "results").symlink_to(gpugauge.root / "results")
    # The last step needs a fleet, and test_acceptance.py makes one up.
    guide = (gpugauge.root / "docs/choosing.md").read_text().split("## 5. Accept")[0]
    commands = re.findall(r"^gpugauge (.+)", guide, re.M)
    assert len(commands) > 4
    for command in commands:
        words = shlex.split(command, comments=True)
        gpugauge(*words, *(["--device=cpu", "--rounds=1"] if words[0] == "run" else []))
