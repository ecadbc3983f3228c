"""All that is trusted. It imports only python-flint, msgspec, and the plain data of `errors` and `evidence`."""
