import resource


def raise_open_file_limit() -> int:
    """Allow this process as many descriptors as it may have. Returns the limit it had."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    return soft
