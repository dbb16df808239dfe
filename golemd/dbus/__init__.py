"""D-Bus on trio, for the desktop and for the user manager."""
