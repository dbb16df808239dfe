"""The ordeal of kills: the daemon and the keeper die at random moments, while programs print and clients type."""
