"""A bucket on a test server, reached without the product's own storage code."""

from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import boto3

from article_md.archive.marker import MARKER
from support.proxy import proxy


class Bucket:
    def __init__(self, settings, name):
        self.settings, self.name, self.url = settings, name, f"s3://{name}"
        self._client = boto3.client(
            "s3",
            endpoint_url=settings["AWS_ENDPOINT_URL"],
            aws_access_key_id=settings["AWS_ACCESS_KEY_ID"],
            aws_secret_access_key=settings["AWS_SECRET_ACCESS_KEY"],
            region_name=settings["AWS_DEFAULT_REGION"],
        )
        self._client.create_bucket(Bucket=name)

    def upload(self, files, folder):
        def put(name):
            self._client.put_object(Bucket=self.name, Key=f"{folder}/{name}", Body=files[name])

        with ThreadPoolExecutor(4) as threads:
            list(threads.map(put, files))

    def delete(self, names, folder):
        keys = [{"Key": f"{folder}/{name}"} for name in names]
        self._client.delete_objects(Bucket=self.name, Delete={"Objects": keys})

    def proxy(self, refuse=lambda method, path: None, **options):
        return proxy(urlsplit(self.settings["AWS_ENDPOINT_URL"]).port, refuse=refuse, **options)

    def documents(self, folder="markdown"):
        return {name: data for name, data in self.read(folder).items() if name != MARKER}

    def read(self, folder):
        listing = self._client.get_paginator("list_objects_v2")
        pages = listing.paginate(Bucket=self.name, Prefix=f"{folder}/")
        keys = [item["Key"] for page in pages for item in page.get("Contents", ())]
        return {
            key[len(folder) + 1 :]: self._client.get_object(Bucket=self.name, Key=key)[
                "Body"
            ].read()
            for key in keys
        }

    def download(self, folder, target):
        for name, data in self.read(folder).items():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            (target / name).write_bytes(data)
