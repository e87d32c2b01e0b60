"""Storage in S3. One PUT is atomic, so nothing is temporary.

A run retries its own articles and documents. Anything else, such as a listing, a manifest or a
report's file, is retried here.
"""

import errno
import io
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from itertools import groupby
from typing import Any, BinaryIO

from article_md.storage import fingerprint
from article_md.storage.faults import has_bad_credentials, is_transient
from article_md.storage.parallel import map_requests
from article_md.storage.s3_client import Reply, bucket_and_key, patient_request, request
from article_md.storage.s3_lock import Lease
from article_md.storage.s3_stream import ObjectStream

_MEDIA_TYPES = {"md": "text/markdown; charset=utf-8", "parquet": "application/vnd.apache.parquet"}
# A page of a listing costs about as much as a dozen HEADs, in money and in time.
_KEYS_WORTH_A_PAGE, _HEADS_BETWEEN_PAGES = 12, 500
_IMPOSSIBLE_ETAG = f'"{"0" * 32}"'


def read(address: str, limit: int | None = None) -> bytes:
    return read_dated(address, limit)[0]


def read_dated(address: str, limit: int | None = None) -> tuple[bytes, datetime]:
    if limit is None:
        send = request if address.endswith(".md") else patient_request
        reply = send("get_object", address)
    else:
        reply = _get_at_most(address, limit)
    return reply["Body"], _modified(reply)


def modified_times(addresses: list[str]) -> list[datetime | None]:
    def modified(address: str) -> datetime | None:
        try:
            return _modified(patient_request("head_object", address))
        except (FileNotFoundError, PermissionError):  # the latter, for one who may not list
            return None

    return map_requests(modified, addresses)


def _modified(reply: Reply) -> datetime:
    """S3's own time cannot be set, so one that was is in the metadata, where rclone has it too."""
    # botocore keeps the letter case of the server's header.
    metadata = {name.lower(): value for name, value in reply.get("Metadata", {}).items()}
    with suppress(KeyError, ValueError, OverflowError, OSError):
        return datetime.fromtimestamp(float(metadata["mtime"]), UTC)
    # The reply for an empty object, which has no range, is an error without its time.
    uploaded: datetime = reply.get("LastModified") or datetime.now(UTC)
    return uploaded.astimezone(UTC)


def _get_at_most(address: str, limit: int) -> Reply:
    try:
        # A range bounds the download, and no size is asked for first.
        reply = request("get_object", address, Range=f"bytes=0-{limit}")
    except OSError as error:
        if error.errno == errno.ERANGE:
            return {"Body": b""}
        raise
    if len(reply["Body"]) > limit:
        raise OSError(errno.EFBIG, "Object too large")
    return reply


def open_stream(address: str) -> BinaryIO:
    return io.BufferedReader(ObjectStream(address))


def write(
    address: str, data: bytes, root: str | None = None, temporary_in: str | None = None
) -> int:
    return _put(address, data)


def create(address: str, data: bytes) -> None:
    if modified_times([address]) != [None]:  # a server may ignore the condition, or have none
        raise OSError(errno.EEXIST, "It exists")
    try:
        _put(address, data, IfNoneMatch="*")
    except OSError as error:
        if error.errno not in (errno.ENOTSUP, errno.EINVAL):
            raise
        _put(address, data)


def write_dated(files: Mapping[str, tuple[bytes, datetime]], root: str) -> None:
    def put(address: str) -> None:
        data, modified = files[address]
        _put(address, data, Metadata={"mtime": f"{modified.timestamp():.6f}"})

    map_requests(put, files)


def _put(address: str, data: bytes, **parameters: Any) -> int:
    media_type = _MEDIA_TYPES.get(address.rpartition(".")[2], "application/octet-stream")
    send = request if address.endswith(".md") else patient_request
    try:
        reply = send("put_object", address, Body=data, ContentType=media_type, **parameters)
    except (PermissionError, FileNotFoundError) as error:
        raise OSError(errno.EROFS, error.strerror) from None
    return fingerprint.of_etag(reply.get("ETag"))


def fingerprints(addresses: list[str]) -> list[int]:
    """Each object's fingerprint, from listings that start at the next key that is wanted.

    Keys that lie far apart are asked for one by one, many at once.
    """
    found: dict[str, int] = {}
    for bucket, group in groupby(sorted(addresses), lambda address: bucket_and_key(address)[0]):
        keys = [bucket_and_key(address)[1] for address in group]
        with suppress(PermissionError, FileNotFoundError):  # then their digests decide
            found |= {f"s3://{bucket}/{key}": seen for key, seen in _listed(bucket, keys)}
    return [found.get(address, fingerprint.UNKNOWN) for address in addresses]


def _listed(bucket: str, keys: list[str]) -> Iterator[tuple[str, int]]:
    if bucket.endswith("--x-s3"):  # a directory bucket lists in no order, and has no StartAfter
        addresses = (f"s3://{bucket}/{key}" for key in keys)
        yield from zip(keys, map_requests(_fingerprint, addresses), strict=True)
        return
    prefix = keys[0]
    while not keys[-1].startswith(prefix):
        prefix = prefix[:-1]
    at, last_listed = 0, ""
    while at < len(keys):
        after = max(keys[at][:-1], last_listed)
        pages = _pages(f"s3://{bucket}", Prefix=prefix, StartAfter=after)
        page = next((page for page in pages if page.get("Contents")), {})
        etags = {item["Key"]: item.get("ETag") for item in page.get("Contents", ())}
        last_listed = max(etags, default="")
        end = bisect_right(keys, last_listed) if page.get("IsTruncated") else len(keys)
        for key in keys[at:end]:
            yield key, fingerprint.of_etag(etags[key]) if key in etags else fingerprint.ABSENT
        is_sparse = end - at < _KEYS_WORTH_A_PAGE
        at = max(at, end)
        if is_sparse and at < len(keys):
            scattered = keys[at : at + _HEADS_BETWEEN_PAGES]
            found = map_requests(_fingerprint, (f"s3://{bucket}/{key}" for key in scattered))
            yield from zip(scattered, found, strict=True)
            at += len(scattered)


def _fingerprint(address: str) -> int:
    try:
        return fingerprint.of_etag(patient_request("head_object", address).get("ETag"))
    except FileNotFoundError:
        return fingerprint.ABSENT
    except PermissionError:
        return fingerprint.UNKNOWN


def is_absent(address: str) -> bool:
    try:
        read(address, limit=0)
    except OSError as error:
        return error.errno == errno.ENOENT
    return False


def delete_together(addresses: list[str], root: str) -> dict[str, OSError]:
    """Delete objects with one request each, since Google Cloud Storage has no call for many."""
    errors: dict[str, OSError] = {}
    for done, address in enumerate(addresses):
        try:
            patient_request("delete_object", address)
        except OSError as error:
            if is_transient(error) or has_bad_credentials(error):  # the rest would wait in vain
                return errors | dict.fromkeys(addresses[done:], error)
            errors[address] = error
    return errors


def _pages(folder: str, **parameters: Any) -> Iterator[Reply]:
    bucket, key = bucket_and_key(folder)
    parameters.setdefault("Prefix", key and f"{key}/")
    while True:
        page = patient_request("list_objects_v2", f"s3://{bucket}", **parameters)
        yield page
        if not page.get("IsTruncated"):
            return
        if not page.get("NextContinuationToken"):
            raise OSError(errno.EIO, "S3 gave part of a listing, and no way to ask for the rest")
        parameters["ContinuationToken"] = page["NextContinuationToken"]


def is_readable_file(address: str) -> bool:
    try:
        read(address, limit=0)
    except OSError as error:
        return error.errno == errno.EFBIG
    return True


def is_folder(address: str) -> bool:
    try:
        # Where many keys were deleted, a page can be empty without being the last.
        return any(page.get("Contents") for page in _pages(address, MaxKeys=1))
    except PermissionError:  # one object may be readable where listing is not allowed
        return False


def walk(folder: str, unreadable: list[str] | None = None) -> Iterator[str]:
    return (address for address, _ in listing(folder))


def listing(folder: str, unreadable: list[str] | None = None) -> Iterator[tuple[str, int]]:
    """A bucket has one listing for all its depths, so no subfolder is ever `unreadable`."""
    bucket, _ = bucket_and_key(folder)
    for page in _pages(folder):
        for item in page.get("Contents", ()):
            address = f"s3://{bucket}/{item['Key']}"
            if "/." not in address[len(folder) :]:
                yield address, fingerprint.of_etag(item.get("ETag"))


def check_writable(folder: str) -> None:
    """Check that the bucket answers. A denied PUT stops the work at its first file."""
    is_folder(folder)


def probe(address: str, writing: bool) -> None:
    bucket, key = bucket_and_key(address)
    folder, slash, _ = key.rpartition("/")
    neighbour = f"s3://{bucket}/{folder}{slash}.article-md-probe"
    try:
        if writing:
            request("put_object", f"{neighbour}.md", Body=b"", IfMatch=_IMPOSSIBLE_ETAG)
            with suppress(OSError):  # the server ignored the condition
                request("delete_object", f"{neighbour}.md")
        else:
            request("get_object", f"{neighbour}.json")
    except OSError as error:
        if is_transient(error) or has_bad_credentials(error):
            raise


def lock(address: str) -> Lease:
    return Lease(address)
