from django.contrib.auth.views import LogoutView
from django.urls import path
from django.views.generic import RedirectView

from hrassist.access.logins import views

urlpatterns = [
    path("sign-in/", views.SignInView.as_view(), name="sign-in"),
    path("sign-in/demo/", views.demo_sign_in, name="demo-sign-in"),
    path("sign-out/", LogoutView.as_view(next_page="sign-in"), name="sign-out"),
    path("change-password/", views.change_password, name="change-password"),
    path("reset-password/", views.reset_password, name="reset-password"),
    path("tokens/", views.tokens, name="tokens"),
    path("set-password/<str:secret>/", views.set_password, name="set-password"),
    path("set-up/<str:secret>/", views.first_administrator, name="first-administrator"),
    # The admin's own form would be a second door, without the attempt limit or the audit entry.
    path("admin/login/", RedirectView.as_view(pattern_name="sign-in", query_string=True)),
]
