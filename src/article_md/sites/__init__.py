"""Site rules: what the user says about the articles of a host."""
