import os

import django

from hrassist.system.running.gate import Gate
from hrassist.system.running.handler import Handler

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "hrassist.settings")
django.setup(set_prefix=False)
application = Gate(Handler())
