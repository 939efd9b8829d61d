"""The S3 filesystem: pyarrow moves the data, and boto3 finds the settings as the AWS CLI does."""

from functools import cache, lru_cache
from typing import Any

from pyarrow import fs

from lpc.errors import LpcError

ATTEMPTS = 10


def s3_filesystem() -> fs.S3FileSystem:
    credentials, region, client = _aws_settings()
    url = client.meta.endpoint_url
    endpoint = None if url.endswith(".amazonaws.com") else url
    # boto3 renews temporary credentials, and each renewal gets a new filesystem.
    return _filesystem(credentials.get_frozen_credentials(), region, endpoint)


def s3_client() -> Any:
    """For conditional writes, which pyarrow lacks."""
    return _aws_settings()[2]


@cache
def _aws_settings() -> tuple[Any, str, Any]:
    import boto3

    session = boto3.Session()
    credentials = session.get_credentials()
    if credentials is None:
        raise LpcError(
            "no AWS credentials found; set AWS_PROFILE, or AWS_ACCESS_KEY_ID and "
            "AWS_SECRET_ACCESS_KEY, or give this machine a role"
        )
    return credentials, session.region_name or "us-east-1", session.client("s3")


@lru_cache(maxsize=1)
def _filesystem(credentials: Any, region: str, endpoint: str | None) -> fs.S3FileSystem:
    # Built by hand because `FileSystem.from_uri` asks AWS for the region even with an endpoint set.
    return fs.S3FileSystem(
        access_key=credentials.access_key,
        secret_key=credentials.secret_key,
        session_token=credentials.token,
        region=region,
        endpoint_override=endpoint,
        retry_strategy=fs.AwsStandardS3RetryStrategy(max_attempts=ATTEMPTS),
    )
