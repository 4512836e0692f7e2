from django.urls import path

from hrassist.access.sso import views

urlpatterns = [
    path("", views.start, name="sso-start"),
    path("return/", views.come_back, name="sso-return"),
]
