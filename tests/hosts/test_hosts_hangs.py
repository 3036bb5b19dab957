"""The report on a hung job of several hosts. The last host has PEs 2 and 3."""

import os
import signal

import pytest

from hosts.cluster import mpirun, oshrun
from hosts.jobs import wait_for
from system.hanging import IN_BARRIER, at, build, clauses, expect_report, timeless

SLOTS = (1, 1, 2)


class Hung:
    def __init__(self, cluster, program, launch, scenario, variables=None):
        self.program, self.go_file = build(program), cluster.folder / "go"
        command = launch(SLOTS, self.program, scenario, self.go_file)
        self.job = cluster.start_job(scenario, command, variables)
        wait_for(lambda: self.job.output().count(" is ready ") == sum(SLOTS), self.job.output)

    def expect(self, *lines, ask=None, **how):
        ask = ask or (lambda: os.killpg(self.job.process.pid, signal.SIGQUIT))
        expect_report(ask, self.job.err.read_text, lines, **how)

    def status(self):
        wait_for(self.job.has_ended, self.job.output)
        return self.job.process.returncode

    def goes_on(self):
        self.go_file.touch()
        assert self.status() == 0, self.job.output()


def test_one_report_for_all_hosts(cluster, program, transport):
    job = Hung(cluster, program, oshrun, "blocked", {"SHMEM_TRANSPORT": transport})
    job.expect(*IN_BARRIER)
    job.goes_on()


def test_tagged_output_and_a_lock_whose_queue_crosses_hosts(cluster, program):
    def tagged(slots, *command):
        return oshrun(slots, "--tag-output", *command)

    job = Hung(cluster, program, tagged, "queue")
    job.expect(
        f"PE 0 polls in shmem_test_lock {at('test lock')}",
        f"PEs 1-2 wait in shmem_set_lock {at('set lock')}; PE 3 is outside the library",
        "PE 0 has waited for the lock first_lock, which PE 3 holds",
        "PEs 1-2 have waited for the lock first_lock, which PE 3 holds",
    )
    assert "<stderr>" not in job.job.output()
    job.goes_on()


def test_pe_that_has_not_called_shmem_init(cluster, program):
    job = Hung(cluster, program, oshrun, "init")
    job.expect(f"PEs 0,2-3 wait in shmem_init_thread {at('init')}; PE 1 has not called shmem_init")
    job.goes_on()


def test_host_whose_only_pe_is_stopped(cluster, program):
    job = Hung(cluster, program, oshrun, "barrier")
    job.expect(*IN_BARRIER)
    (pid,) = cluster.hosts["birch"].pids_of(job.program)
    os.kill(pid, signal.SIGSTOP)
    job.expect(
        f"PEs 0,2 wait in shmem_barrier_all {at('barrier')}",
        "PE 1 did not answer; PE 3 is outside the library",
        "PEs 0,2 have waited on SHMEM_TEAM_WORLD, where PE 3 has not arrived and PE 1 did not "
        "answer",
        "PE 1 may be stopped or cut off, have ended, or not have loaded the library",
    )
    os.kill(pid, signal.SIGCONT)
    job.goes_on()


def test_timeout(cluster, program):
    for seconds in (3, 30):  # a slow machine may still be starting the job
        command = oshrun(SLOTS, "--timeout", seconds, build(program), "barrier", "never")
        result = cluster.run(command)
        assert result.returncode == 124, result.stderr
        if clauses(timeless(result.stderr)[1:]) == clauses(IN_BARRIER):
            break
    else:
        pytest.fail(result.stderr)
    survivors = lambda: [host.pids_of(build(program)) for host in cluster.survivors()]  # noqa: E731
    wait_for(lambda: not any(survivors()), survivors)


def test_mpirun_alone_gives_a_report_for_each_host(cluster, program):
    job = Hung(cluster, program, mpirun, "barrier")
    pid = cluster.hosts["cedar"].pids_of(job.program)[0]
    job.expect(
        f"PE 2 waits in shmem_barrier_all {at('barrier')}; PE 3 is outside the library",
        "PE 2 has waited on SHMEM_TEAM_WORLD, where PE 3 has not arrived and PEs 0-1 are on other "
        "nodes",
        ask=lambda: os.kill(pid, signal.SIGQUIT),
        speaker="strata",
    )
    job.goes_on()
