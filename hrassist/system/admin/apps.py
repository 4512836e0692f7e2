from django.contrib.admin.apps import AdminConfig


class HrAdminConfig(AdminConfig):
    default_site = "hrassist.system.admin.site.HrAdminSite"

    def ready(self) -> None:
        super().ready()
        from django.contrib import admin
        from django.contrib.auth.models import Group

        # Roles decide access here, so a group would grant nothing.
        admin.site.unregister(Group)
