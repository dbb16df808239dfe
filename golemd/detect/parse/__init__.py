"""From a frame to widgets: rows, lists, buttons, dialogs and input fields. Nothing here knows the time."""
