"""A Ray cluster of several nodes on this machine. Ray's own autoscaler starts its workers."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tests.support import end_tree, free_port, until

REPOSITORY = Path(__file__).parent.parent
RAY = Path(sys.executable).with_name("ray")
HEAD_ID = "f" * 51 + "00000"
STEPS = "setup", "head_setup", "worker_setup", "head_start_ray", "worker_start_ray"
STORE = {"object_store_memory": 200 * 2**20}


class Nodes:
    def __init__(self, head, environment, address, dashboard):
        self.head, self.environment = head, environment
        self.address, self.dashboard = address, dashboard

    def processes(self, *words):
        """The cluster's own processes that have all these words in their command."""
        found = []
        for process in self.head.children(recursive=True):
            with suppress(psutil.Error):
                if all(word in " ".join(process.cmdline()) for word in words):
                    found.append(process)
        return found

    def workers(self):
        raylets = self.processes("raylet/raylet ")
        return [raylet for raylet in raylets if f"--node_id={HEAD_ID}" not in raylet.cmdline()]

    def job(self, *arguments):
        return subprocess.run(
            [RAY, "job", *map(str, arguments)],
            env={**self.environment, "RAY_ADDRESS": self.dashboard},
            capture_output=True,
            text=True,
            timeout=900,
        )

    def driver(self, *arguments):
        # A dead job's lease lapses in 5 s here, not 50. A slow first commit does not put off the
        # next until the encoders, which a test is waiting to kill, have finished.
        code = (
            "import lpc.cli, lpc.storage.lock as lock; lock.RENEW_SECONDS = 1; "
            "import lpc.ingestion.driver as job; job.SEGMENT_BYTES = 50_000, 50_000; "
            "import lpc.ingestion.commit.publisher as commits; commits.PAUSE_PER_WRITE = 0; "
            "raise SystemExit(lpc.cli.main())"
        )
        environment = {**self.environment, "RAY_ADDRESS": self.address}
        return psutil.Popen([sys.executable, "-c", code, *map(str, arguments)], env=environment)


@contextmanager
def autoscaling(**node_types):
    """A head with no CPUs, and for each type, (its resources, the most nodes of it)."""
    port, dashboard = free_port(), free_port()
    types = {
        name: {"resources": resources | STORE, "node_config": {}, "max_workers": most}
        for name, (resources, most) in {"ray.head.default": ({"CPU": 0}, 0), **node_types}.items()
    }
    config = {
        "cluster_name": "test",
        "provider": {
            "type": "external",
            "module": "local_nodes.Provider",
            "gcs_address": f"127.0.0.1:{port}",
            "head_node_id": HEAD_ID,
            "launch_multiple": True,
            "use_node_id_as_ip": True,
            "disable_node_updaters": True,
            "disable_launch_config_check": True,
        },
        "head_node_type": "ray.head.default",
        "available_node_types": types,
        "max_workers": sum(most for _, most in node_types.values()),
        "idle_timeout_minutes": 30,
        "upscaling_speed": 4,
        "auth": {},
        "file_mounts": {},
        "cluster_synced_files": [],
        **{f"{step}_commands": [] for step in STEPS},
    }
    with tempfile.TemporaryDirectory() as home:  # short, since it holds Unix sockets
        # Where `ray up` leaves it. Without this file, Ray also probes cloud metadata.
        launched_with = Path(home, "ray_bootstrap_config.yaml")
        launched_with.write_text(json.dumps(config))
        environment = {
            **os.environ,
            "HOME": home,
            "HF_HOME": os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface")),
            "PATH": f"{RAY.parent}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": str(REPOSITORY / "tests/provider"),
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
        }
        environment.pop("LPC_PRIVATE_CLUSTER", None)
        for_head = {
            "RAY_FAKE_CLUSTER": "1",
            "RAY_enable_autoscaler_v2": "1",
            "RAY_CLOUD_INSTANCE_ID": HEAD_ID,
            "RAY_OVERRIDE_NODE_ID_FOR_TESTING": HEAD_ID,
            "AUTOSCALER_UPDATE_INTERVAL_S": "1",
            "AUTOSCALER_METRIC_PORT": str(free_port()),
            "RAY_health_check_period_ms": "1000",
        }
        options = (
            f"--head --block --num-cpus 0 --node-ip-address 127.0.0.1 --port {port} "
            f"--dashboard-host 127.0.0.1 --dashboard-port {dashboard} --temp-dir {home} "
            f"--dashboard-agent-listen-port {free_port()} --ray-client-server-port {free_port()} "
            f"--disable-usage-stats --autoscaling-config {launched_with} "
            f"--object-store-memory {STORE['object_store_memory']}"
        )
        head = psutil.Popen([RAY, "start", *options.split()], env=environment | for_head)
        try:
            nodes = Nodes(head, environment, f"127.0.0.1:{port}", f"http://127.0.0.1:{dashboard}")
            until(lambda: head.poll() is not None or nodes.job("list").returncode == 0)
            assert head.poll() is None
            yield nodes
        finally:
            end_tree(head)
