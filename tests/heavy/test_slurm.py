"""Runs the batch scripts of examples/slurm on a real two-node Slurm of its own, on 127.0.0.1."""

import contextlib
import getpass
import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

NODES = ["alpha", "beta"]
PATH = os.environ["PATH"] + ":/usr/sbin"
SELECTION = ["fft", "--device", "cpu", "--set", "batch=2", "--no-timing"]

CONFIGURATION = """
ClusterName=test
SlurmctldHost=localhost({address})
SlurmctldPort={ports[0]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={home}/munge.socket
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool-%n
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
ReturnToService=2
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
SelectType=select/cons_tres
GresTypes=gpu
NodeName=DEFAULT CPUs=16 RealMemory=65536 Gres=gpu:2
NodeName=alpha NodeHostname=localhost NodeAddr={address} Port={ports[1]}
NodeName=beta NodeHostname=localhost NodeAddr={address} Port={ports[2]}
PartitionName=all Nodes=ALL Default=YES
"""
# Any character device will do for a GPU that nothing opens.
GRES = "Name=gpu File=/dev/null\nName=gpu File=/dev/zero\n"


def free_ports(count):
    with contextlib.ExitStack() as stack:
        servers = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [server.getsockname()[1] for server in servers]


class Cluster:
    def __init__(self, home):
        self.home = home
        # An enclosing job's variables would point the clients at its cluster.
        inherited = {key: value for key, value in os.environ.items() if "SLURM" not in key}
        self.env = {**inherited, "PATH": PATH, "SLURM_CONF": str(home / "slurm.conf")}

    @contextlib.contextmanager
    def daemon(self, *command):
        with (self.home / "log").open("a") as log:
            process = subprocess.Popen(command, cwd=self.home, env=self.env, stdout=log, stderr=log)
        try:
            yield
        finally:
            process.terminate()
            process.wait(60)

    def ask(self, *command):
        return subprocess.run(command, env=self.env, capture_output=True, text=True).stdout

    def wait_until(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, (self.home / "log").read_text()[-4000:]
            time.sleep(0.3)

    def run(self, gpugauge, flags, script, *args, **variables):
        """Waits for the job and those that it submits. Returns its id, and all jobs' states."""
        sbatch = shutil.which("sbatch", path=PATH)
        command = [sbatch, "--parsable", *flags, gpugauge.root / "examples/slurm" / script, *args]
        env = {**self.env, "GPUGAUGE": str(gpugauge.program), **variables}
        job = int(subprocess.check_output(command, cwd=gpugauge.folder, env=env))
        self.wait_until(lambda: not self.ask("squeue", "--noheader"))
        jobs = self.ask("squeue", "--noheader", "--states=all", "--format=%A %T").splitlines()
        return job, {line.split()[1] for line in jobs if int(line.split()[0]) >= job}


@pytest.fixture(scope="module")
def cluster():
    for program in ("munged", "slurmctld", "slurmd", "sbatch"):
        if not shutil.which(program, path=PATH):
            pytest.skip(f"{program} is not installed")
    # Slurm listens either on every address, or on that of the host's name.
    address = socket.gethostbyname(socket.gethostname())
    if not address.startswith("127."):
        pytest.skip(f"the host's name is {address}, and the test listens on loopback only")
    # pytest's own folders have names too long for a socket.
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        home = Path(folder)
        made = Cluster(home)
        text = CONFIGURATION.format(
            home=home, user=getpass.getuser(), address=address, ports=free_ports(3)
        )
        (home / "slurm.conf").write_text(text)
        (home / "gres.conf").write_text(GRES)
        (home / "munge.key").touch(0o600)
        (home / "munge.key").write_bytes(os.urandom(128))
        home.chmod(0o711)  # munged insists that its socket can be reached

        files = [f"--{name}-file={home}/munge.{name}" for name in ("key", "pid", "seed")]
        stack.enter_context(made.daemon("munged", "-F", f"--socket={home}/munge.socket", *files))
        made.wait_until((home / "munge.socket").exists)
        stack.enter_context(made.daemon("slurmctld", "-D"))
        for node in NODES:
            stack.enter_context(made.daemon("slurmd", "-D", "-N", node))
        stack.callback(made.ask, "scancel", "--partition=all")
        made.wait_until(lambda: made.ask("sinfo", "-hN", "--format=%t").split() == ["idle"] * 2)
        yield made


def test_the_same_suite_on_every_node(gpugauge, cluster):
    job, states = cluster.run(gpugauge, ["--nodes=2"], "every-node.sbatch", *SELECTION)
    output = (gpugauge.folder / f"slurm-{job}.out").read_text()
    assert states == {"COMPLETED"}, output
    assert "0 outliers among 2 devices" in output
    for node in NODES:
        report = json.loads((gpugauge.folder / f"reports-{job}/{node}.json").read_text())
        assert [(it["host"], it["status"]) for it in report["results"]] == [(node, "pass")]


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


def test_a_sweep_as_a_job_array(gpugauge, cluster):
    """Each task is given a whole node with two GPUs, and must use one."""
    note = f'[ "$1" != run ] || echo "$CUDA_VISIBLE_DEVICES" >>gpus\nexec {gpugauge.program} "$@"'
    noting = script(gpugauge.folder / "noting", note)
    sweep = [*SELECTION, "--set", "n=2^2..2^8"]
    flags = ["--array=1-3", "--gpus=1", "--exclusive", "--account=optics"]
    job, states = cluster.run(gpugauge, flags, "sweep.sbatch", *sweep, GPUGAUGE=noting)
    assert (gpugauge.folder / "gpus").read_text().split() == ["0"] * 3
    merges = ["--noheader", "--states=all", "--name=gpugauge-merge", "--format=%a"]
    assert cluster.ask("squeue", *merges).split() == ["optics"]
    log = (gpugauge.folder / f"sweep-{job}.log").read_text()
    assert states == {"COMPLETED"}, log
    assert "The check passed: 7 of 7" in log

    merged = json.loads((gpugauge.folder / f"sweep-{job}.json").read_text())
    whole = gpugauge.run(*sweep)
    assert {it["host"] for it in merged["results"]} == set(NODES)
    assert sorted(it["case"] for it in merged["results"]) == sorted(
        it["case"] for it in whole["results"]
    )


def test_a_refused_merge_job_costs_no_shard(gpugauge, cluster):
    script(gpugauge.folder / "sbatch", "exit 1")
    flags = ["--array=0-1", "--gpus=1"]
    sweep = [*SELECTION, "--set", "n=4,8"]
    job, states = cluster.run(
        gpugauge, flags, "sweep.sbatch", *sweep, PATH=f"{gpugauge.folder}:{PATH}"
    )
    assert states == {"COMPLETED"}
    assert (
        f"gpugauge merge sweep-{job}/*.json" in (gpugauge.folder / f"sweep-{job}.log").read_text()
    )
    assert len(list(gpugauge.folder.glob(f"sweep-{job}/*.json"))) == 2
