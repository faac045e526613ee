"""Servers of the tests' own, on free loopback ports."""

import re
import subprocess
import time
from contextlib import contextmanager

import httpx
from conftest import command


@contextmanager
def serving(*flags, env=None):
    """Gives the process and a client."""
    arguments = command("-m", "vrnn_jax", "serve", "--port=0", "--model=fast", *flags)
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True, env=env) as process:
        try:
            address = re.search(r"http://\S+", process.stderr.readline())[0]
            with httpx.Client(base_url=address, timeout=300, trust_env=False) as client:
                yield process, client
        finally:
            process.kill()


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def finished(client, **order):
    task = f"/v1/tasks/{client.post('/v1/tasks', json=order).raise_for_status().json()['id']}"
    wait_until(lambda: client.get(task).json()["state"] not in ("waiting", "running"))
    return task, client.get(task).json()


def long_versions(sentences):
    return tuple(
        "\n\n".join(
            f"Crate {n} of the shipment {verb} be opened at the depot." for n in range(sentences)
        )
        for verb in ("may", "must")
    )
