"""From one job to one row: the killable worker, timeouts and retries, here or on Dask."""
