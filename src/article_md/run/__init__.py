"""One run: plan its files, convert them in processes that can be killed, and report each."""
