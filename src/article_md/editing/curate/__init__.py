"""Curating the body: one article out of three extractions."""
