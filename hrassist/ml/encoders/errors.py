from hrassist.errors import Refusal


class ModelUnavailable(Refusal):
    """The model is not on this machine and could not be fetched. A later attempt may work."""


class UnsupportedModel(Refusal):
    """The model's files are here but cannot be run, or not for the task asked of them."""
