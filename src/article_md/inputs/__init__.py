"""What a run is given: manifests, folders and batches, and each input's name."""
