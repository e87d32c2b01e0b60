"""A page's formatting as stretches of its text, so that the self-check can compare two pages."""
