from hrassist.language_model.models import Connection, EnvironmentServer

IMPERSONAL = [Connection, EnvironmentServer]
