"""What lasts from run to run: manifests, output names, history, and whose turn it is."""
