"""The review app: an editor reads an archive in a browser, and decides through its rules file."""
