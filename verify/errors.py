"""The errors that the toolkit raises on purpose."""


class InputError(ValueError):
    """Bad input. The message is one line that names the cause and the place."""


class CertificateRejected(Exception):
    """A well-formed certificate that does not establish its statement."""
