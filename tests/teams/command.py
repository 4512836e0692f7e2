"""The `hrassist` command, with the stand-in's two addresses, which come first, in place of Microsoft's.

The product has no setting for them. Every check stays on.
"""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).resolve().parents[2])
    from microsoft_teams.api.auth import cloud_environment

    from hrassist import cli
    from tests.teams.microsoft import cloud

    cloud_environment.PUBLIC = cloud(sys.argv.pop(1), sys.argv.pop(1))
    cli.main()
