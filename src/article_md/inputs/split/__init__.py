"""Turning a batch of articles into one file for each."""
