"""What was fitted to known films: its file, and which parts of it are in force."""
