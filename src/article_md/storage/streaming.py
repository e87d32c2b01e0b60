"""Writing a file that is too large for memory, whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from tempfile import TemporaryFile
from typing import BinaryIO

from article_md import storage
from article_md.storage import local_writes

_PART_BYTES = 64 << 20


def writing(address: str) -> AbstractContextManager[BinaryIO]:
    return _to_bucket(address) if storage.is_remote(address) else _to_disk(address)


@contextmanager
def _to_disk(address: str) -> Iterator[BinaryIO]:
    folder, name = os.path.split(address)
    local_writes.make_folder(folder)
    with local_writes.temporary(folder, name) as (path, file):
        yield file
        file.flush()
        os.fsync(file.fileno())
        os.replace(path, address)
    local_writes.sync_folder(folder)


@contextmanager
def _to_bucket(address: str) -> Iterator[BinaryIO]:
    bucket = storage.at(address)
    with TemporaryFile() as file:
        yield file
        size = file.tell()
        file.seek(0)
        if size <= _PART_BYTES:
            bucket.write(address, file.read())
        else:
            _upload_in_parts(address, file)


def _upload_in_parts(address: str, file: BinaryIO) -> None:
    from article_md.storage.s3_client import patient_request

    upload = patient_request("create_multipart_upload", address)["UploadId"]
    send = partial(patient_request, address=address, UploadId=upload)
    try:
        parts = [
            {"PartNumber": n, "ETag": send("upload_part", PartNumber=n, Body=data)["ETag"]}
            for n, data in enumerate(iter(partial(file.read, _PART_BYTES), b""), 1)
        ]
        send("complete_multipart_upload", MultipartUpload={"Parts": parts})
    except BaseException:
        with suppress(OSError):
            send("abort_multipart_upload")
        raise
