"""The S3 backend by itself, against a real server behind a faulty link."""

import errno
import io
import itertools
import json
import os
import pickle
import random
import re
import sys
import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from article_md import storage
from article_md.storage import s3, s3_client, s3_connection, s3_lock, s3_stream
from article_md.storage.s3_lock import Lease
from support.bucket import Bucket
from support.proxy import CUT, SILENCE
from support.servers import clean_env, free_port, s3_settings, wait_for

_numbers = itertools.count()
_NO_KEYS = {"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}
_CONDITION = re.compile(rb"If-(None-)?Match: .*\r\n")


@pytest.fixture
def bucket(settings):
    bucket = Bucket(settings, f"store-{next(_numbers)}")
    bucket.upload({"a.json": b"0123456789"}, "in")
    return bucket


@pytest.fixture
def connect(bucket, monkeypatch):
    """Point this process at the bucket, through a proxy."""

    def connect(refuse=lambda *_: None, rewrite=lambda head: head, **env):
        port = proxies.enter_context(bucket.proxy(refuse, rewrite=rewrite))
        wanted = clean_env(**s3_settings(port) | {"AWS_MAX_ATTEMPTS": 1} | env)
        for name in os.environ.keys() - wanted.keys():
            monkeypatch.delenv(name)
        for name, value in wanted.items():
            if value == "" and name in env:
                monkeypatch.delenv(name, raising=False)
            else:
                monkeypatch.setenv(name, value)

    monkeypatch.setattr(s3_client, "_PAUSES", (0.01, 0.01, 0.01))
    with ExitStack() as proxies:
        yield connect


def in_turn(*faults):
    """One fault for each of the first requests."""
    pending = iter(faults)
    return lambda *_: next(pending, None)


def recorded(heads):
    """A rewrite that changes nothing, and keeps each request's head."""
    return lambda head: heads.append(head) or head


def error_of(call, *arguments):
    with pytest.raises(OSError) as caught:
        call(*arguments)
    return caught.value


@pytest.mark.parametrize(
    ("address", "base", "expected"),
    [
        ("S3://b/dir/", None, "s3://b/dir"),
        ("s3://b/dir//", None, "s3://b/dir"),
        ("s3://b/a//c.json?versionId=1", None, "s3://b/a//c.json?versionId=1"),
        ("./a//c.json", "s3://b/in", "s3://b/in/a//c.json"),
        ("../x/./c.json", "s3://b/in", "s3://b/x/c.json"),
    ],
)
def test_an_address_keeps_its_key(address, base, expected):
    assert storage.absolute(address, base) == expected


@pytest.mark.parametrize(
    ("fault", "is_transient", "has_bad_credentials"),
    [
        (CUT, True, False),
        (503, True, False),
        (403, False, False),
        ((400, "ExpiredToken"), False, True),
        ((403, "InvalidAccessKeyId"), False, True),
        ((403, "SignatureDoesNotMatch"), False, True),
    ],
)
def test_faults_are_told_apart(bucket, connect, fault, is_transient, has_bad_credentials):
    connect(lambda *_: fault)
    error = error_of(s3.read, f"{bucket.url}/in/a.json", 100)
    assert storage.is_transient(error) == is_transient
    assert storage.has_bad_credentials(error) == has_bad_credentials
    assert ("run again" in storage.reason(error)) == has_bad_credentials
    assert "dummy-" not in storage.reason(error)


@pytest.mark.parametrize(
    "profile",
    [
        "",
        "credential_process = /absent/program",
        f"credential_process = {sys.executable} -c \"exit('dummy-secret')\"",
    ],
)
def test_credentials_that_cannot_be_had_are_bad_ones(bucket, connect, tmp_path, profile):
    (tmp_path / "config").write_text(f"[default]\n{profile}\n")
    connect(**_NO_KEYS, AWS_CONFIG_FILE=tmp_path / "config")
    error = error_of(s3.is_folder, f"{bucket.url}/in")
    assert storage.has_bad_credentials(error)
    assert "AWS_PROFILE" in storage.reason(error) and "dummy-" not in storage.reason(error)


def test_a_process_follows_its_credentials_file(bucket, connect, tmp_path):
    heads, file = [], tmp_path / "credentials"
    connect(rewrite=recorded(heads), **_NO_KEYS, AWS_SHARED_CREDENTIALS_FILE=file)
    for key in ("first", "rotated"):
        file.write_text(f"[default]\naws_access_key_id={key}\naws_secret_access_key=dummy\n")
        s3.read(f"{bucket.url}/in/a.json")
        assert f"Credential={key}/".encode() in heads[-1]


def issuing(folder, *answers):
    """Settings for a credential program that gives these answers in turn. None is a failure."""
    lines = [json.dumps({"Version": 1, "SecretAccessKey": "s", **a}) if a else "" for a in answers]
    (folder / "answers").write_text("\n".join(lines) + "\n")
    script = f'cd {folder}; echo >> calls; sed -n "$(($(wc -l < calls)))p" answers | grep .'
    (folder / "issue").write_text(script)
    (folder / "config").write_text(f"[default]\ncredential_process = sh {folder}/issue\n")
    return _NO_KEYS | {"AWS_CONFIG_FILE": folder / "config"}


def test_refused_credentials_are_fetched_again(bucket, connect, tmp_path):
    heads = []
    connect(
        lambda *_: (400, "ExpiredToken") if b"Credential=old/" in heads[-1] else None,
        recorded(heads),
        **issuing(tmp_path, {"AccessKeyId": "old"}, {"AccessKeyId": "new"}),
    )
    assert s3.read(f"{bucket.url}/in/a.json", 100) == b"0123456789"


def test_a_failed_refresh_is_a_passing_fault(bucket, connect, tmp_path):
    soon = (datetime.now(UTC) + timedelta(minutes=1)).isoformat()
    expiring = {"AccessKeyId": "key", "Expiration": soon}
    connect(**issuing(tmp_path, expiring, None, None, expiring))
    error = error_of(s3.read, f"{bucket.url}/in/a.json", 100)
    assert storage.is_transient(error) and "credentials" in storage.reason(error)
    assert s3.read(f"{bucket.url}/in/a.json") == b"0123456789"


def test_requests_carry_only_the_checksum_that_every_provider_takes(bucket, connect):
    heads = []
    connect(rewrite=recorded(heads))
    s3.write(f"{bucket.url}/out/a.md", b"text")
    assert s3.read(f"{bucket.url}/out/a.md") == b"text"
    assert b"content-md5: HLJR7A1WjeapKbUgxK7Y0Q==".lower() in heads[0].lower()
    assert not re.search(rb"(?i)checksum|aws-chunked", b"".join(heads))


def test_one_request_gives_content_and_time(bucket, connect):
    heads, before = [], datetime.now(UTC)
    connect(rewrite=recorded(heads))
    data, modified = s3.read_dated(f"{bucket.url}/in/a.json", 100)
    assert (data, modified.tzinfo, len(heads)) == (b"0123456789", UTC, 1)
    assert before - timedelta(hours=1) < modified <= before


@pytest.mark.parametrize(("step", "listings", "heads"), [(1, 3, 0), (25, 1, 2)])
def test_shuffled_keys_cost_few_listings(bucket, connect, monkeypatch, step, listings, heads):
    bucket.upload({f"{n:02}.json": b"%d" % n for n in range(50)}, "many")
    pages, methods = s3._pages, []
    monkeypatch.setattr(s3, "_pages", lambda *a, **options: pages(*a, **options, MaxKeys=20))
    connect(lambda method, _: methods.append(method))
    numbers = list(range(0, 51, step))
    random.Random(0).shuffle(numbers)
    found = storage.fingerprints([f"{bucket.url}/many/{n:02}.json" for n in numbers])
    assert (methods.count("GET"), methods.count("HEAD")) == (listings, heads)
    assert found[numbers.index(50)] == storage.ABSENT
    assert found[numbers.index(25)] == s3.write(f"{bucket.url}/copy.json", b"25")
    assert len(set(found)) == len(found)


def test_one_denied_deletion_leaves_the_others_to_go_on(bucket, connect):
    bucket.upload({"b.json": b"b"}, "in")
    connect(in_turn(403))
    addresses = [f"{bucket.url}/in/{name}.json" for name in "ab"]
    assert list(s3.delete_together(addresses, bucket.url)) == addresses[:1]
    assert list(bucket.read("in")) == ["a.json"]


@pytest.mark.parametrize(("setting", "tries"), [("", 2), (1, 1)])
def test_a_silent_server_is_given_up(bucket, connect, monkeypatch, setting, tries):
    monkeypatch.setattr(s3_connection, "_READ_SECONDS", 0.5)
    requests = []
    connect(lambda *request: requests.append(request) or SILENCE, AWS_MAX_ATTEMPTS=setting)
    assert storage.is_transient(error_of(s3.read, f"{bucket.url}/in/a.json", 100))
    assert len(requests) == tries


def test_a_stream_survives_faults_in_any_block(bucket, connect, monkeypatch):
    monkeypatch.setattr(s3_stream, "_BLOCK_BYTES", 9000)
    table = pa.table({"path": [random.Random(n).randbytes(20).hex() for n in range(1000)]})
    pq.write_table(table, file := io.BytesIO())
    bucket.upload({"list.parquet": file.getvalue(), "empty.txt": b""}, "in")
    connect(in_turn(CUT, None, 503, None, CUT))
    with s3.open_stream(f"{bucket.url}/in/list.parquet") as stream:
        assert pq.ParquetFile(stream, pre_buffer=False).read(use_threads=False) == table
        stream.seek(0)
        assert stream.read() == file.getvalue()
    assert s3.open_stream(f"{bucket.url}/in/empty.txt").read() == b""


def test_a_stream_never_mixes_two_versions(bucket, connect, monkeypatch):
    monkeypatch.setattr(s3_stream, "_BLOCK_BYTES", 4)
    connect()
    stream = s3.open_stream(f"{bucket.url}/in/a.json")
    bucket.upload({"a.json": b"abcdefghij"}, "in")
    assert "replaced" in storage.reason(error_of(stream.read))


def test_report_files_and_listings_are_retried(bucket, connect):
    connect(in_turn(503, None, CUT, 503, None, CUT))
    s3.write(f"{bucket.url}/r/1.parquet", b"rows")
    assert s3.read(f"{bucket.url}/r/1.parquet") == b"rows"
    assert list(s3.walk(f"{bucket.url}/r")) == [f"{bucket.url}/r/1.parquet"]


def test_an_empty_page_does_not_end_a_listing(bucket, connect):
    page = "<ListBucketResult><IsTruncated>true</IsTruncated>{}</ListBucketResult>"
    empty = (200, page.format("<NextContinuationToken>next</NextContinuationToken>"))
    connect(
        in_turn(empty, None, empty), lambda head: head.replace(b"&continuation-token=next", b"")
    )
    assert s3.is_folder(f"{bucket.url}/in")
    assert list(s3.walk(f"{bucket.url}/in")) == [f"{bucket.url}/in/a.json"]
    connect(lambda *_: (200, page.format("")))
    assert "part of a listing" in storage.reason(error_of(s3.is_folder, f"{bucket.url}/in"))


@pytest.mark.parametrize("writing", [False, True])
def test_a_probe_tells_an_outage_from_one_bad_file(bucket, connect, writing):
    address = f"{bucket.url}/in/a.json"
    for alive in (
        {"refuse": lambda _, path: 503 if path.endswith("a.json") else None},
        {"refuse": lambda *_: 403},
        {"rewrite": lambda head: _CONDITION.sub(b"", head)},
    ):
        connect(**alive)
        s3.probe(address, writing)
        assert list(bucket.read("in")) == ["a.json"]

    connect(lambda method, _: 503 if (method == "PUT") == writing else None)
    assert storage.is_transient(error_of(s3.probe, address, writing))
    s3.probe(address, not writing)
    connect(AWS_ENDPOINT_URL=f"http://127.0.0.1:{free_port()}")
    assert storage.is_transient(error_of(s3.probe, address, writing))
    connect(lambda *_: (400, "ExpiredToken"))
    assert storage.has_bad_credentials(error_of(s3.probe, address, writing))


@pytest.mark.parametrize(
    ("refused", "answer", "unconditional_writes"),
    [
        (rb"$^", None, 0),
        (rb'If-Match: "', (412, "PreconditionFailed"), 0),  # Ceph
        (_CONDITION, (501, "NotImplemented"), 4),
    ],
)
def test_a_lease_passes_from_holder_to_holder(
    bucket, connect, refused, answer, unconditional_writes
):
    heads = []

    def refuse(method, _):
        if re.search(refused, heads[-1]):
            return answer
        return 403 if method == "DELETE" else None

    connect(refuse, recorded(heads))
    first, second = s3.lock(f"{bucket.url}/r/lock"), s3.lock(f"{bucket.url}/r/lock")
    assert first.acquire() and not second.acquire()
    first.release()
    assert second.acquire() and not first.acquire()
    second.release()
    assert bucket.read("r") == {"lock": b""}
    writes = [head for head in heads if head.startswith(b"PUT")]
    assert sum(not _CONDITION.search(head) for head in writes) == unconditional_writes


def test_a_short_lease_costs_three_requests(bucket, connect):
    heads = []
    connect(rewrite=recorded(heads))
    lease = s3.lock(f"{bucket.url}/r/lock")
    for _ in ("absent", "emptied"):
        heads.clear()
        assert lease.acquire() and lease.claim().is_held()
        lease.release()
        assert [head.split()[0] for head in heads] == [b"GET", b"PUT", b"PUT"]
        assert all(map(_CONDITION.search, heads[1:]))
        assert bucket.read("r") == {"lock": b""}


def test_a_renewal_is_one_request_while_the_last_answer_is_fresh(bucket, connect, monkeypatch):
    methods = []
    connect(lambda method, _: methods.append(method))
    monkeypatch.setattr(s3_lock, "_RENEWALS_PER_LEASE", 300)
    lease = s3.lock(f"{bucket.url}/r/lock")
    assert lease.acquire()
    wait_for(lambda: methods.count("PUT") > 3, "three renewals")
    lease.release()
    assert methods.count("GET") == 1 and bucket.read("r") == {"lock": b""}


@pytest.mark.parametrize(
    ("lost_write", "error"),
    [(1, errno.EAGAIN), (2, errno.EAGAIN), (2, errno.EACCES)],
    ids=["taking", "renewing", "renewing, not retried"],
)
def test_a_write_whose_reply_is_lost_leaves_the_lease_to_be_released(
    bucket, connect, monkeypatch, lost_write, error
):
    connect()
    send, writes = s3_client._send, []
    lease = s3.lock(f"{bucket.url}/r/lock")

    def lose_a_reply(operation, parameters):
        reply = send(operation, parameters)
        if operation == "put_object":
            writes.append(reply)
            if len(writes) == 2:
                lease._released.set()  # so that no later renewal mends anything
            if len(writes) == lost_write:
                raise OSError(error, "The reply was lost")
        return reply

    monkeypatch.setattr(s3_client, "_send", lose_a_reply)
    monkeypatch.setattr(s3_lock, "_RENEWALS_PER_LEASE", 300)
    assert lease.acquire()
    wait_for(lambda: len(writes) >= 2, "a renewal")
    lease.release()
    assert bucket.read("r") == {"lock": b""}


def test_a_release_leaves_a_lease_that_another_has_just_taken(bucket, connect):
    connect()
    lease = s3.lock(f"{bucket.url}/r/lock")
    assert lease.acquire()
    bucket.upload({"lock": b"another"}, "r")
    lease.release()
    assert bucket.read("r") == {"lock": b"another"}


def test_lock_requests_are_retried(bucket, connect):
    connect(in_turn(503, None, 503, (409, "ConditionalRequestConflict"), None, CUT))
    lease = s3.lock(f"{bucket.url}/r/lock")
    assert lease.acquire()
    lease.release()


def test_a_claim_is_cheap_and_never_stale(bucket, connect, monkeypatch):
    requests, is_cut_off, now = [], False, time.time()
    connect(lambda *request: 503 if is_cut_off else requests.append(request))
    lease = Lease(f"{bucket.url}/r/lock", 3000)  # asked every 300 s, and trusted for 1,500
    assert lease.acquire()
    claim = pickle.loads(pickle.dumps(lease.claim()))
    monkeypatch.setattr(time, "time", lambda: now)
    requests.clear()
    assert all(claim.is_held() for _ in range(50)) and len(requests) == 1

    is_cut_off, now = True, now + 1000
    assert claim.is_held()
    now += 1000
    assert not claim.is_held()
    is_cut_off = False
    assert not claim.is_held() and len(requests) == 1  # no thread waits for the outage again
    now += 400
    assert claim.is_held()
    lease.release()
    assert not claim.is_held()


def test_of_two_that_saw_a_free_lease_one_gets_it(bucket, connect, monkeypatch):
    connect()
    first, second = s3.lock(f"{bucket.url}/r/lock"), s3.lock(f"{bucket.url}/r/lock")
    replace = second._replace
    monkeypatch.setattr(second, "_replace", lambda *what: first.acquire() and replace(*what))
    for _ in ("absent", "emptied"):
        assert not second.acquire() and first.claim().is_held()
        first.release()


def test_a_lease_is_kept_while_renewed_and_taken_over_when_not(bucket, connect):
    is_cut_off = False
    connect(lambda *_: 503 if is_cut_off else None)
    holder, waiter = Lease(f"{bucket.url}/r/lock", 0.5), Lease(f"{bucket.url}/r/lock", 1)
    assert holder.acquire()
    end = time.monotonic() + 1.7
    while time.monotonic() < end:
        assert not waiter.acquire()
        time.sleep(0.1)

    is_cut_off = True
    holder.release()
    is_cut_off = False
    assert bucket.read("r")["lock"]
    wait_for(waiter.acquire, "the lease to run out")
    waiter.release()


@pytest.mark.parametrize("ignored", [rb"$^", _CONDITION], ids=["conditions", "no conditions"])
def test_a_stalled_holder_knows_of_its_loss_before_the_next_one_starts(
    bucket, connect, monkeypatch, ignored
):
    connect(rewrite=lambda head: re.sub(ignored, b"", head))
    stalled, waiter = Lease(f"{bucket.url}/r/lock", 0.6), Lease(f"{bucket.url}/r/lock", 0.6)
    monkeypatch.setattr(stalled, "_renew", lambda *_: None)
    assert stalled.acquire()
    claim = stalled.claim()
    known = s3_lock._read(claim.address)
    while not waiter.acquire():
        claim.is_held()  # keeps its last answer as fresh as can be
    assert not claim.is_held()
    stalled._replace_if_held(claim, known, b"")  # as it does on release
    assert bucket.read("r")["lock"].startswith(waiter.claim().holder)
    waiter.release()
