"""The live documents as one table, for a search index or a data set."""
