from django.utils.translation import gettext_lazy as _

from hrassist.access.privacy.register import Holding
from hrassist.access.sso.models import Identity

HOLDINGS = [
    Holding(Identity, _("Links to single sign-on"), "user__employee", ["issuer", "subject", "matched", "created_at"])
]
