"""The layout of a document: the built-in templates, and those of the user."""
