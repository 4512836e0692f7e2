import os

from django.core.asgi import get_asgi_application

from hrassist.system.running.gate import Gate

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "hrassist.settings")
application = Gate(get_asgi_application())
