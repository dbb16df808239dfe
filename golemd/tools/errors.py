class ToolError(Exception):
    """A tool cannot do what was asked. Whoever called it is shown the message, without a traceback."""
