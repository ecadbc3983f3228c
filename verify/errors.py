"""The errors that the toolkit raises on purpose."""


class InputError(ValueError):
    """Bad input. The message is one line that names the cause and the place."""


class NotPointwise(InputError):
    """An integer, a sum or an integral stands where only a formula in real variables can."""


class CertificateRejected(Exception):
    """A well-formed certificate that does not establish its statement."""
