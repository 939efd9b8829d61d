"""The S3 filesystem: pyarrow moves the data, and boto3 finds the settings as the AWS CLI does."""

import io
import os
from functools import cache, lru_cache
from typing import Any

from pyarrow import fs

from lpc.errors import LpcError

ATTEMPTS = 10
# pyarrow gives up on a connection that is quiet for 3 s, which a busy store often is.
TIMEOUT_SECONDS = 30
LARGEST_COPY_BYTES, COPY_PART_BYTES = 5 * 10**9, 2**29
NO_CREDENTIALS = (
    "no AWS credentials were found; set AWS_PROFILE, or AWS_ACCESS_KEY_ID and "
    "AWS_SECRET_ACCESS_KEY, or give this machine a role"
)


def s3_filesystem(bucket: str, content_type: str | None = None) -> fs.S3FileSystem:
    """It holds credentials that may expire, so it must be neither kept nor pickled."""
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        # boto3 renews temporary credentials, and each renewal gets a new filesystem.
        credentials = _aws_settings()[0]
        return _filesystem(
            credentials and credentials.get_frozen_credentials(), bucket, content_type
        )
    except (BotoCoreError, ClientError) as error:
        raise LpcError(f"cannot use s3://{bucket}: {error}") from None


def is_anonymous() -> bool:
    return _aws_settings()[0] is None


def s3_client() -> Any:
    """For what pyarrow lacks, such as conditional writes."""
    return _aws_settings()[1]


def bucket_and_key(path: str) -> dict[str, str]:
    """A file as the client's calls name it."""
    return dict(zip(("Bucket", "Key"), path.split("/", 1), strict=True))


def copy_object(source: str, target: str, content_type: str | None) -> None:
    """Within the store. pyarrow's copy is always one request, which S3 caps at 5 GB."""
    from boto3.s3.transfer import TransferConfig
    from botocore.exceptions import BotoCoreError, ClientError
    from s3transfer.exceptions import S3CopyFailedError

    try:
        client, original = s3_client(), bucket_and_key(source)
        # A copy in parts inherits no type.
        kind = content_type or client.head_object(**original).get("ContentType")
        typed = {"ContentType": kind, "MetadataDirective": "REPLACE"} if kind else {}
        # In parts only where it must be: SeaweedFS fails the ETag check of a copy in parts.
        parts = TransferConfig(
            multipart_threshold=LARGEST_COPY_BYTES, multipart_chunksize=COPY_PART_BYTES
        )
        client.copy(original, **bucket_and_key(target), ExtraArgs=typed, Config=parts)
    except (BotoCoreError, ClientError, S3CopyFailedError) as error:
        raise OSError(f"cannot copy s3://{source} to s3://{target}: {error}") from error


def presigned(path: str, seconds: int) -> str:
    """A link with which anyone can read one file, for a time."""
    return str(s3_client().generate_presigned_url("get_object", bucket_and_key(path), seconds))


@cache
def _aws_settings() -> tuple[Any, Any, str | None]:
    import boto3
    from botocore import UNSIGNED
    from botocore.config import Config
    from botocore.session import Session

    core = Session()
    session = boto3.Session(botocore_session=core)
    credentials = session.get_credentials()
    config = Config(
        signature_version="s3v4" if credentials else UNSIGNED,
        retries={"mode": "standard", "total_max_attempts": ATTEMPTS // 2},
        connect_timeout=TIMEOUT_SECONDS,
        read_timeout=TIMEOUT_SECONDS,
        request_checksum_calculation="when_required",  # many S3-compatible stores lack the rest
    )
    return credentials, session.client("s3", config=config), core.get_config_variable("ca_bundle")


@cache
def _region(bucket: str) -> str:
    """Asked of the configured endpoint. pyarrow's lookup always goes to the real AWS."""
    from botocore.exceptions import ClientError

    try:
        answer = s3_client().head_bucket(Bucket=bucket)
    except ClientError as error:  # a refusal names the region too
        answer = error.response
        if is_anonymous() and answer["ResponseMetadata"]["HTTPStatusCode"] in (401, 403):
            raise LpcError(f"s3://{bucket} is not public, and {NO_CREDENTIALS}") from None
    headers = answer["ResponseMetadata"]["HTTPHeaders"]
    return str(headers.get("x-amz-bucket-region") or s3_client().meta.region_name or "us-east-1")


@lru_cache(maxsize=8)
def _filesystem(credentials: Any, bucket: str, content_type: str | None) -> fs.S3FileSystem:
    _, client, certificates = _aws_settings()
    url = client.meta.endpoint_url
    is_default = url.startswith("https://s3.") and url.endswith(".amazonaws.com")
    keys: dict[str, Any] = {"anonymous": True}  # a public bucket needs none
    if credentials:
        keys = dict(zip(("access_key", "secret_key", "session_token"), credentials, strict=False))
    return fs.S3FileSystem(
        **keys,
        region=_region(bucket),
        endpoint_override=None if is_default else url,
        force_virtual_addressing=(client.meta.config.s3 or {}).get("addressing_style") == "virtual",
        tls_ca_file_path=certificates and os.path.expanduser(certificates),
        connect_timeout=TIMEOUT_SECONDS,
        request_timeout=TIMEOUT_SECONDS,
        default_metadata={"Content-Type": content_type} if content_type else None,
        allow_delayed_open=True,  # a small file then takes one request, not three
        retry_strategy=fs.AwsStandardS3RetryStrategy(max_attempts=ATTEMPTS),
    )


class RenewingReader(io.RawIOBase):
    """An object that may be read for hours. pyarrow's file keeps the keys it was opened with."""

    def __init__(self, path: str) -> None:
        self.path, self.position = path, 0
        self.filesystem = s3_filesystem(path.partition("/")[0])
        self.file = self.filesystem.open_input_file(path)
        self.length = int(self.file.size())

    def read(self, count: int = -1) -> bytes:
        if (current := s3_filesystem(self.path.partition("/")[0])) is not self.filesystem:
            self.filesystem, self.file = current, current.open_input_file(self.path)
        left = max(0, self.length - self.position)
        count = left if count < 0 else min(count, left)
        data = bytes(self.file.read_at(count, self.position)) if count else b""
        self.position += len(data)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if (position := offset + (0, self.position, self.length)[whence]) < 0:
            raise OSError("a seek to before the start of the file")
        self.position = position
        return position

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True
