"""A teaching lab: thirty copies at once, and real SSH over a slow link. Linux only.

The SSH part needs sshd and tmux, and as root the folder /run/sshd.
It starts a server of its own on loopback, with throwaway keys.
"""

import getpass
import os
import random
import select
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

from engine.labs import LABS
from tests.benchmarks.screen import SIZE, computing, family, knobs, line, megabytes, watch
from tests.benchmarks.timing import print_table
from tests.terminal import COMMAND, Terminal, all_end, descendants

LINK = 125_000  # bytes a second: 1 Mbit/s


def crowd(copies, seconds=40):
    """Each copy turns lambda every two to six seconds."""
    draw, effects, results = random.Random(0), [], []
    with ExitStack() as stack:
        terminals = [stack.enter_context(Terminal()) for _ in range(copies)]
        for terminal in terminals:
            terminal.wait_for("Hidden units", 300)
            terminal.type("\x1b[F")
        for terminal in terminals:
            terminal.wait_for_rest(0.1)
        now = time.perf_counter
        due = {terminal: now() + draw.uniform(0, 4) for terminal in terminals}
        pressed, unseen, end = {}, {}, now() + seconds
        while now() < end:
            ready = select.select([terminal.fd for terminal in terminals], [], [], 0.005)[0]
            for terminal in terminals:
                if terminal.fd in ready and terminal.read(0) and terminal in pressed:
                    if terminal in unseen and knobs(terminal) != unseen[terminal]:
                        effects.append(terminal.read_at - pressed[terminal])
                        del unseen[terminal]
                    if terminal not in unseen and not computing(terminal):
                        results.append(terminal.read_at - pressed.pop(terminal))
                elif terminal not in pressed and now() > due[terminal]:
                    unseen[terminal], pressed[terminal] = knobs(terminal), now()
                    terminal.type("L" if "lambda 0 " in unseen[terminal] else "l")
                    due[terminal] = now() + draw.uniform(2, 6)
        memory = megabytes([pid for terminal in terminals for pid in family(terminal)], "Pss")
    return (
        copies,
        memory,
        *(1000 * np.percentile(effects, [50, 95])),
        *np.percentile(results, [50, 95]),
    )


@contextmanager
def ssh_server():
    """Yields the server's process, and the arguments with which ssh reaches it."""
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        for name in ("host", "user"):
            subprocess.run(
                ["ssh-keygen", "-q", "-N", "", "-t", "ed25519", "-f", f"{folder}/{name}"],
                check=True,
            )
        Path(folder, "known").write_text(
            f"[127.0.0.1]:{port} {Path(folder, 'host.pub').read_text()}"
        )
        options = [
            f"Port={port}",
            "ListenAddress=127.0.0.1",
            f"HostKey={folder}/host",
            "PidFile=none",
        ]
        options += [
            f"AuthorizedKeysFile={folder}/user.pub",
            "StrictModes=no",
            "PasswordAuthentication=no",
        ]
        options += [f"SetEnv=LANG=C.UTF-8 XDG_STATE_HOME={folder} TMUX_TMPDIR={folder}"]
        server = subprocess.Popen(
            [sshd(), "-D", "-f", os.devnull, *(f"-o{each}" for each in options)]
        )
        try:
            time.sleep(1)
            known, user = f"-oUserKnownHostsFile={folder}/known", f"{getpass.getuser()}@127.0.0.1"
            yield server, ["-t", "-F", "none", "-p", port, "-i", f"{folder}/user", known, user]
        finally:
            server.terminate()


def sshd():
    return shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")


def throttled(terminal, seconds, until=lambda: False):
    """Read no faster than the link allows. Returns how long it read."""
    start = time.perf_counter()
    while time.perf_counter() - start < seconds and not until():
        began = time.perf_counter()
        size = len(terminal.read(0.002, 512))
        time.sleep(max(size / LINK - (time.perf_counter() - began), 0))
    return time.perf_counter() - start


def over_ssh(server, reach, lab, tmux):
    remote = f"{'tmux -f /dev/null new ' * tmux}{COMMAND} {lab}"
    with Terminal(*reach, remote, command="ssh", size=SIZE) as terminal:
        terminal.wait_for("╭")
        traffic, waits = watch(terminal, 3) / 3000, []

        def zoomed():
            return "unzoom" in line(terminal, SIZE[1] - 1 - tmux)

        for _ in range(6):  # z redraws every pane, and the line that says so is sent last
            terminal.type(" ")
            throttled(terminal, 0.5)
            before = zoomed()
            terminal.type("z")
            waits.append(throttled(terminal, 5, lambda before=before: zoomed() != before))
        processes = descendants(server.pid)
        if tmux:
            terminal.type("q")
            terminal.exit_code()
        terminal.process.kill()
        clean = all_end(processes)
    return lab, "yes" if tmux else "no", traffic, 1000 * max(waits), "none" if clean else "SOME"


def main():
    header = [
        "Copies",
        "Memory, MB (PSS)",
        "Key, median ms",
        "Key, p95 ms",
        "Result, median s",
        "Result, p95 s",
    ]
    print_table(
        "Copies of train at once, each turning lambda every 2 to 6 s",
        header,
        map(crowd, (1, 10, 30)),
    )
    if not (sshd() and shutil.which("tmux")):
        return print("\nThe SSH part needs sshd and tmux.")
    with ssh_server() as (server, reach):
        cases = [*((lab, False) for lab in LABS), ("train", True), ("faces", True)]
        header = [
            "Lab",
            "In tmux",
            "kB/s",
            "Whole new screen at 1 Mbit/s, worst ms",
            "Processes left",
        ]
        return print_table(
            "Over SSH at 120×40", header, (over_ssh(server, reach, *case) for case in cases)
        )


if __name__ == "__main__":
    main()
