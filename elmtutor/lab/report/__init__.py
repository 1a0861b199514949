"""What a run leaves for its reader: its figures, its charts and its page."""
