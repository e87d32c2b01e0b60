"""Everything opt-in that changes an article, kept out of the faithful path."""
