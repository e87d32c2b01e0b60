"""One run's steps: start, plan, collect, remove and report."""
