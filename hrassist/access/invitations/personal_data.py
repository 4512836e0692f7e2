from django.utils.translation import gettext_lazy as _

from hrassist.access.invitations.models import Invitation
from hrassist.access.privacy.register import Holding

HOLDINGS = [Holding(Invitation, _("Invitations"), "employee", ["sent_to", "issued_at", "expires_at"])]
