"""What a guideline says, how it is read from a file, and the built-in sets."""
