"""Test hosts made of namespaces, on a bridge that has no route out.

The namespaces have no names. Each lives as long as a process that reads a pipe from this one, so
nothing outlasts the tests, however they end.
"""

import contextlib
import os
import re
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

from harness import OSHRUN, environment, run, succeeded

NAMES = ("ash", "birch", "cedar")
MPIRUN = os.environ.get("STRATA_MPIRUN") or shutil.which("mpirun.openmpi")
UNSHARE = ["unshare", "--net", "--uts", "--mount", "--ipc"]

ADDRESSES = {name: f"10.77.0.{n}" for n, name in enumerate(("head", *NAMES, "stranger"), 1)}
DEVICE = "lan"
DEAD_BRIDGE = "dead"

# What every host's login gives, the head's included. OMPI_ is for Open MPI 4, and PRTE_ for 5.
LOGIN = {
    "PATH": "/usr/sbin:/usr/bin:/sbin:/bin",
    "HOME": "/dev/shm",
    "TMPDIR": "/dev/shm",
    "UCX_NET_DEVICES": DEVICE,
    "FI_TCP_IFACE": DEVICE,
    "FI_SOCKETS_IFACE": DEVICE,
    "OMPI_MCA_oob_tcp_if_include": DEVICE,
    "OMPI_MCA_btl_tcp_if_include": DEVICE,
    "PRTE_MCA_oob_tcp_if_include": DEVICE,
}

BOOT = """set -e
hostname "$1"
mount --bind "$2" /etc/hosts
mount -t sysfs sysfs /sys
mount -t tmpfs tmpfs /dev/shm
ip link set lo up
echo up
exec cat
"""


class Host:
    """A machine with its own name, network and /dev/shm and, unless it is the head, processes."""

    def __init__(self, name, folder):
        self.name, self.address = name, ADDRESSES[name]
        self.profile = folder / f"{name}.profile"
        self.set_variables({})
        # The head must see the others' processes to start daemons among them.
        own_pids = [] if name == "head" else ["--pid", "--fork", "--kill-child", "--mount-proc"]
        self.keeper = subprocess.Popen(
            [*UNSHARE, *own_pids, "sh", "-c", BOOT, "boot", name, folder / "hosts"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert self.keeper.stdout.readline() == b"up\n", f"{name} did not start"
        spaces = f"/proc/{self.keeper.pid}/ns"
        self.enter = ["nsenter", f"--target={self.keeper.pid}", "-n", "-u", "-m", "-i"]
        self.enter += [f"--pid={spaces}/pid_for_children"] if own_pids else []

    def run(self, *command, **options):
        return succeeded(run([*self.enter, *command], **options)).stdout

    def set_variables(self, variables):
        """Sets what a login on this host alone adds to the environment."""
        settings = (LOGIN | variables).items()
        self.profile.write_text("".join(f"export {n}={shlex.quote(v)}\n" for n, v in settings))

    def hide(self, path):
        self.run("mount", "--bind", "/dev/null", path)

    def pids_of(self, program):
        """The live processes of a program on this host, as the tests' own namespace knows them."""
        network = os.readlink(f"/proc/{self.keeper.pid}/ns/net")
        pids = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if (process / "exe").samefile(program):
                    pids += [int(process.name)] * (os.readlink(process / "ns/net") == network)
        return pids

    def kill(self):
        """Ends every process on the host: the kernel does that when the first one ends."""
        self.keeper.stdin.close()
        self.keeper.stdout.close()
        self.keeper.wait(30)


class Cluster(contextlib.ExitStack):
    """A head, which has the bridge and runs the launcher, and three hosts for PEs."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder

    def start(self):
        table = {"localhost": "127.0.0.1"} | ADDRESSES
        (self.folder / "hosts").write_text("".join(f"{a} {name}\n" for name, a in table.items()))
        self.head = self.boot("head")
        # With no address of its own a bridge borrows a port's, and a cut would change it.
        self.head.run("ip", "link", "add", DEVICE, "address", "02:00:00:00:00:01", "type", "bridge")
        self.head.run("ip", "link", "add", "name", DEAD_BRIDGE, "type", "bridge")
        self.configure(self.head)
        self.hosts = {name: self.add(name) for name in NAMES}
        self.write_remote_shell()

    def boot(self, name):
        host = Host(name, self.folder)
        self.callback(host.kill)
        return host

    @staticmethod
    def configure(host):
        commands = f"address add {host.address}/24 dev {DEVICE}\nlink set {DEVICE} up\n"
        host.run("ip", "-batch", "-", stdin=f"link set {DEVICE} addrgenmode none\n{commands}")

    def add(self, name):
        host = self.boot(name)
        cable = f"link add {name} type veth peer name {DEVICE} netns {host.keeper.pid}\n"
        self.head.run("ip", "-batch", "-", stdin=f"{cable}link set {name} master {DEVICE} up\n")
        self.configure(host)
        return host

    def write_remote_shell(self):
        """Stands in for ssh. The daemon inherits no variable, and is tied to the launcher by the
        network alone, so that a cut hides each from the other."""
        lines = ["#!/bin/sh", "host=$1", "shift", "case $host in"]
        for host in self.hosts.values():
            login = f'env -i sh -c ". {shlex.quote(str(host.profile))}; $*"'
            log = shlex.quote(str(self.folder / f"{host.name}.log"))
            lines += [f"{host.name}) {shlex.join(host.enter)} setsid -f {login} >>{log} 2>&1 ;;"]
        self.remote_shell = self.folder / "remote-shell"
        self.remote_shell.write_text("\n".join([*lines, "*) exit 255 ;;", "esac", ""]))
        self.remote_shell.chmod(0o755)

    def cut(self, name):
        """The host keeps its carrier, and whatever it sends or is sent vanishes."""
        self.head.run("ip", "link", "set", name, "master", DEAD_BRIDGE)

    def survivors(self):
        return [host for host in self.hosts.values() if host.keeper.poll() is None]

    def mend(self, name):
        self.head.run("ip", "link", "set", name, "master", DEVICE)

    def launcher_variables(self):
        return LOGIN | {
            "SHMEM_LAUNCHER": MPIRUN,
            "OMPI_MCA_plm_rsh_agent": str(self.remote_shell),
            "OMPI_MCA_plm_rsh_no_tree_spawn": "1",
            "PRTE_MCA_plm_ssh_agent": str(self.remote_shell),
            "PRTE_MCA_plm_ssh_no_tree_spawn": "1",
        }

    def on_head(self, command):
        return [*self.head.enter, f"--wd={self.folder}", *map(str, command)]

    def run(self, command, env=None, **options):
        """Runs a launcher's command to its end."""
        result = run(self.on_head(command), env=self.launcher_variables() | (env or {}), **options)
        # Open MPI 5 warns of a harmless race with its own child.
        result.stderr = re.sub(r".*plm:ssh: Warning: setpgid.*\n", "", result.stderr)
        return result

    def start_job(self, name, command, env=None):
        env = self.launcher_variables() | (env or {})
        job = Job(self.on_head(command), env, self.folder / name)
        self.callback(job.kill)
        return job


class Job:
    """A launcher that runs while the test goes on."""

    def __init__(self, command, env, stem):
        self.out, self.err = stem.with_suffix(".out"), stem.with_suffix(".err")
        with self.out.open("w") as out, self.err.open("w") as err:
            self.process = subprocess.Popen(
                command,
                env=environment(env),
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                start_new_session=True,
            )

    def output(self):
        return self.out.read_text(errors="replace") + self.err.read_text(errors="replace")

    def has_ended(self):
        return self.process.poll() is not None

    def kill(self):
        if not self.has_ended():
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()


def host_list(slots):
    return ",".join(f"{name}:{count}" for name, count in zip(NAMES, slots, strict=True))


def mpirun(slots, *command, map_by="slot", variables=None):
    """The command that puts slots[n] PEs on the nth host."""
    exports = [word for item in (variables or {}).items() for word in ("-x", "=".join(item))]
    placement = ["-np", sum(slots), "--host", host_list(slots), "--map-by", map_by]
    return [MPIRUN, "--allow-run-as-root", "--bind-to", "none", *placement, *exports, *command]


def oshrun(slots, *command):
    return [OSHRUN, "--bind-to", "none", "--host", host_list(slots), *command]
