from django.urls import path

from hrassist.access.invitations import views

urlpatterns = [
    path("sign-in/code/", views.enter_code, name="sign-in-code"),
    path("invitation/<str:secret>/", views.accept, name="invitation"),
]
