# An autoscaling cluster on AWS. docs/cluster.md goes from `ray up` to `ray down`.
cluster_name: lpc
max_workers: 13
upscaling_speed: 4
idle_timeout_minutes: 5
auth_mode: token

provider:
  type: aws
  region: us-east-1
  cache_stopped_nodes: false

auth:
  ssh_user: ubuntu

head_node_type: head
available_node_types:
  head:
    # No tasks run here, so losing a worker never takes the driver with it.
    resources: {CPU: 0}
    node_config: &node
      InstanceType: m6i.xlarge
      # Ubuntu with NVIDIA's driver.
      ImageId: resolve:ssm:/aws/service/deeplearning/ami/x86_64/base-oss-nvidia-driver-gpu-ubuntu-24.04/latest/ami-id
      # From cluster-access.yaml. Without a named group, Ray opens SSH to the world.
      SecurityGroupIds: [sg-REPLACE]
      IamInstanceProfile: {Name: lpc-head}
      MetadataOptions: {HttpTokens: required}
      BlockDeviceMappings:
        - DeviceName: /dev/sda1
          Ebs: {VolumeSize: 150, VolumeType: gp3, Encrypted: true}
  cpu:
    min_workers: 0
    max_workers: 10
    resources: {CPU: 16}
    node_config:
      <<: *node
      InstanceType: c6a.4xlarge
      IamInstanceProfile: {Name: lpc-worker}
      InstanceMarketOptions: {MarketType: spot}
  # The only worker that fits a new account's quotas. docs/cluster.md says which to raise.
  small:
    min_workers: 0
    max_workers: 1
    resources: {CPU: 4}
    node_config:
      <<: *node
      InstanceType: m6a.xlarge
      IamInstanceProfile: {Name: lpc-worker}
      InstanceMarketOptions: {MarketType: spot}
  gpu:
    min_workers: 0
    max_workers: 2
    resources: {CPU: 8, GPU: 1}
    node_config:
      <<: *node
      InstanceType: g6.2xlarge
      IamInstanceProfile: {Name: lpc-worker}

file_mounts:
  ~/lpc/pyproject.toml: pyproject.toml
  ~/lpc/constraints.txt: constraints.txt
  ~/lpc/README.md: README.md
  ~/lpc/lpc: lpc

# These replace Ray's defaults, which install a nightly Ray and serve the dashboard to everyone.
setup_commands:
  - sudo apt-get -o DPkg::Lock::Timeout=600 update -qq
  - sudo apt-get -o DPkg::Lock::Timeout=600 install -y -qq python3-venv
  - python3 -m venv ~/uv && ~/uv/bin/pip install --quiet uv  # to fetch a newer Python than Ubuntu's
  - test -d ~/venv || ~/uv/bin/uv venv --seed --python 3.14 ~/venv
  - ~/venv/bin/pip install --quiet --constraint ~/lpc/constraints.txt ~/lpc
  - grep -q '~/venv/bin' ~/.bashrc || echo 'export PATH=~/venv/bin:$PATH' >> ~/.bashrc
head_setup_commands: []
worker_setup_commands: []

head_start_ray_commands:
  - ray stop
  - >-
    ulimit -n 65536; ray start --head --port=6379 --dashboard-host=127.0.0.1
    --disable-usage-stats --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
  - ray stop
  - ulimit -n 65536; ray start --address=$RAY_HEAD_IP:6379
