"""Starts the autoscaler's nodes on this machine, each with a folder of its own."""

import tempfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

from ray._private import parameter
from ray.autoscaler._private.fake_multi_node.node_provider import FakeMultiNodeProvider


class Provider(FakeMultiNodeProvider):
    def _create_node_with_resources_and_labels(self, *arguments):
        in_home = partial(
            parameter.RayParams, temp_dir=tempfile.mkdtemp(prefix="", dir=Path.home())
        )
        with self.lock, patch.object(parameter, "RayParams", in_home):
            super()._create_node_with_resources_and_labels(*arguments)
