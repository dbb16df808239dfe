"""What has changed in a git work tree since a session started. Everything here blocks, so call it on a thread."""
