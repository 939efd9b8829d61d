import json
import re
import tomllib

import boto3
import pytest
import yaml

from lpc.errors import UsageError
from lpc.execution.capacity import capacity_of
from tests.nodes import REPOSITORY

HEAD = [{"Alive": True, "Resources": {"memory": 1}, "NodeManagerAddress": "10.0.0.1"}]


@pytest.fixture
def config(monkeypatch):
    from ray.autoscaler._private.util import prepare_config

    monkeypatch.chdir(REPOSITORY)
    return prepare_config(yaml.safe_load((REPOSITORY / "cluster.yaml").read_text()))


def test_ray_accepts_it_and_none_of_its_unsafe_defaults_remain(config):
    from ray.autoscaler._private.util import validate_config

    validate_config(config)
    text = json.dumps(config)
    assert "0.0.0.0" not in text and "ray-wheels" not in text and "--constraint" in text
    assert config["auth_mode"] == "token"
    assert all((REPOSITORY / path).exists() for path in config["file_mounts"].values())
    for node_type in config["available_node_types"].values():
        assert node_type["min_workers"] == 0
        assert {"SecurityGroupIds", "IamInstanceProfile"} <= node_type["node_config"].keys()


def test_every_dependency_is_pinned():
    needed = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["dependencies"]
    pins = (REPOSITORY / "constraints.txt").read_text().lower().replace("_", "-")
    names = (re.match(r"[\w-]+", requirement)[0].lower() for requirement in needed)
    assert [name for name in names if f"\n{name}==" not in pins] == []


def test_the_stack_opens_no_port_to_the_world_and_the_archive_is_read_only(config, bucket):
    given = {"Archive": "videos/in", "Output": "results/lpc/", "Operator": "203.0.113.7/32"}
    stacks = boto3.client("cloudformation")
    stacks.create_stack(
        StackName="lpc",
        TemplateBody=(REPOSITORY / "cluster-access.yaml").read_text(),
        Parameters=[{"ParameterKey": k, "ParameterValue": v} for k, v in given.items()],
        Capabilities=["CAPABILITY_NAMED_IAM"],
    )
    (output,) = stacks.describe_stacks(StackName="lpc")["Stacks"][0]["Outputs"]
    (group,) = boto3.client("ec2").describe_security_groups(GroupIds=[output["OutputValue"]])[
        "SecurityGroups"
    ]
    open_to = [each["CidrIp"] for rule in group["IpPermissions"] for each in rule["IpRanges"]]
    assert open_to == [given["Operator"]]

    iam = boto3.client("iam")
    for node_type in config["available_node_types"].values():
        name = node_type["node_config"]["IamInstanceProfile"]["Name"]
        (role,) = iam.get_instance_profile(InstanceProfileName=name)["InstanceProfile"]["Roles"]
        policy = iam.get_role_policy(RoleName=role["RoleName"], PolicyName="data")["PolicyDocument"]
        writable = [s["Resource"] for s in policy["Statement"] if "s3:PutObject" in s["Action"]]
        assert writable == ["arn:aws:s3:::results/lpc/*"]
        readable, _, keys = policy["Statement"][1:]
        assert readable["Resource"] == "arn:aws:s3:::videos/in/*"
        assert keys["Action"] == ["kms:Decrypt", "kms:GenerateDataKey"]
        assert keys["Condition"]["StringLike"]["kms:EncryptionContext:aws:s3:arn"] == [
            f"arn:aws:s3:::{name}" for name in ("videos", "videos/*", "results", "results/*")
        ]


def test_work_is_planned_for_the_nodes_that_may_come(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    with pytest.raises(UsageError, match="LPC_CLUSTER_CONFIG"):
        capacity_of(HEAD, may_grow=True)
    monkeypatch.setenv("LPC_CLUSTER_CONFIG", str(REPOSITORY / "cluster.yaml"))
    planned = capacity_of(HEAD, may_grow=True)
    assert (planned.cpus, planned.gpus, planned.cpus_per_node) == (180, 2, 16)


def test_the_head_and_one_worker_fit_a_new_accounts_quotas(config, bucket):
    def cpus(node):
        found = boto3.client("ec2").describe_instance_types(InstanceTypes=[node["InstanceType"]])
        return found["InstanceTypes"][0]["VCpuInfo"]["DefaultVCpus"]

    nodes = {name: kind["node_config"] for name, kind in config["available_node_types"].items()}
    assert cpus(nodes["head"]) <= 5 and "InstanceMarketOptions" not in nodes["head"]
    assert (
        cpus(nodes["small"]) <= 5
        and nodes["small"]["InstanceMarketOptions"]["MarketType"] == "spot"
    )
