"""Plain data, and the text and address helpers that every layer uses."""
