"""Kinds of S3 storage that answer in ways of their own."""

import pytest

from article_md.storage import fingerprint, s3, s3_client


def test_an_archived_object_is_not_blamed_on_credentials():
    reply = {"ResponseMetadata": {"HTTPStatusCode": 403}, "Error": {"Code": "InvalidObjectState"}}
    cause = s3_client._refusal(reply).strerror
    assert "Restore it" in cause and "credentials" not in cause


def test_a_directory_bucket_is_not_listed_from_a_key(monkeypatch):
    def answer(operation, address, **parameters):  # moto has no such buckets
        if operation != "head_object":
            pytest.fail(f"{operation} with {parameters}")
        if address.endswith("gone"):
            raise FileNotFoundError
        return {"ETag": '"abc"'}

    monkeypatch.setattr(s3, "patient_request", answer)
    found = s3.fingerprints([f"s3://news--usw2-az1--x-s3/{key}" for key in ("here", "gone")])
    assert found == [fingerprint.of_etag('"abc"'), fingerprint.ABSENT]
