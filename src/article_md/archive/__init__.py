"""What lasts from run to run: reports, the catalog, their lock, and what may be replaced."""
