"""What has happened over time: keys, motion on the screen, and what the program has said of itself."""
