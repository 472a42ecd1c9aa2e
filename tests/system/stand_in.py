"""A stand-in for tsunamid-worker on a server with cards. It has the real worker run its tasks on the CPU.

It pretends what `server.json` says whenever it looks: the `cards` that it lists, each with its `free_bytes`, and the
`faulty` one, which fails any job that uses it. Its arguments are that file's folder and the real worker.
"""

import fcntl
import json
import os
import subprocess
import sys
import threading
from pathlib import Path

FOLDER = Path(sys.argv[1])
worker = subprocess.Popen([sys.argv[2]], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
opened = []


def server():
    return json.loads((FOLDER / "server.json").read_text())


def say(report, *results):
    sys.stdout.write("\t".join([json.dumps(report), *results]) + "\n")
    sys.stdout.flush()


def fail(detail, **more):
    say({"type": "failed", "leaving": True, "problem": {"detail": detail}, **more})
    os._exit(1)


def pass_reports():
    for line in worker.stdout:
        head, *results = line.decode().rstrip("\n").split("\t")
        report = json.loads(head)
        if "devices" in report:
            card = {"backend": "cuda", "name": "Stand-in", "memory_bytes": 80e9, "ability": "sm_90"}
            cards = [{**card, **each, "index": k} for k, each in enumerate(server()["cards"])]
            report.update(devices=cards + report["devices"][-1:], no_card="system not yet initialized", has_driver=True)
        if opened and report["type"] in ("heartbeat", "ready"):
            say({"type": "memory", "free_bytes": server()["cards"][opened[0]].get("free_bytes", 77e9)})
        say(report, *results)
    os._exit(worker.wait())


threading.Thread(target=pass_reports).start()
for task in map(json.loads, sys.stdin):
    if task["task"] == "open" and task["backend"] == "cuda":
        opened.append(task["device"])
        if server()["cards"][task["device"]].get("exclusive"):
            try:
                fcntl.flock(os.open(FOLDER / f"card-{opened[0]}", os.O_CREAT), fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                fail("all CUDA-capable devices are busy or unavailable")
        task.update(backend="cpu", device=0)
    if opened and "devices" in task:
        if server().get("faulty") in task["devices"]:
            say({"type": "taken"})
            fail("an illegal memory access", card=server()["faulty"])
        task["devices"] = [0] * len(task["devices"])
    worker.stdin.write(json.dumps(task).encode() + b"\n")
    worker.stdin.flush()
worker.stdin.close()
