from golemd.protocol.messages import FailureCode


class SessionError(Exception):
    """Something asked of a session cannot be done. The message names the cause and the fix."""

    def __init__(self, message: str, code: FailureCode = "failed") -> None:
        super().__init__(message)
        self.code = code
