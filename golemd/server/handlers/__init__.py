"""One handler for each request. A handler that returns None has used the connection up."""
