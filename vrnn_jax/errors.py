"""Errors that a user can act on. The command line prints them without a traceback."""


class VrnnError(Exception):
    """Base class of every error that this package raises on purpose."""


class ConfigError(VrnnError, ValueError):
    """A setting is unknown, out of range or contradicts another."""


class InputError(VrnnError, ValueError):
    """A file or text is missing, malformed or too long."""


class UnavailableError(VrnnError):
    """A corpus, the encoder or a device can't be had."""


class ModelError(VrnnError):
    """A saved model is damaged, too new, or unfit for the job."""


class TrainingError(VrnnError):
    """The optimiser failed, so there is no result to report."""
